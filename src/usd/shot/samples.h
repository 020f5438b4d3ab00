// Where an attribute's time samples lie, and which of them a moment sees.
#pragma once
#include <pxr/usd/usd/attribute.h>

#include <span>
#include <vector>

#include "motu/diagnostics.h"
#include "usd/shot/moment.h"
#include "usd/values.h"

namespace motu::usd {

/// A moment as one prim sees it, through the UsdGeomMotionAPI that it inherits.
struct PrimMoment : Moment {
  PrimMoment(const Moment& moment, const UsdPrim& prim);

  /// The keys that an acceleration gets.
  int nonlinear_keys() const;
  /// How long what has velocities has flown from the sample at `start` to that offset from the frame.
  double seconds_of_flight(UsdTimeCode start, double offset) const;
  /// The same prim with its shutter closed.
  PrimMoment frozen() const;
  /// `key_offsets` for samples at these time codes.
  std::vector<double> offsets_for(std::vector<double> times) const;

 private:
  UsdPrim prim_;
  double velocity_scale_;
};

/// The time of the last sample at or before `frame`, or else of the first; the default time if there are none.
UsdTimeCode held_time(const UsdAttribute& attribute, double frame);

/// The times of the samples that its values over the moment are blended from, in order.
std::vector<double> times_around(const UsdAttribute& attribute, const Moment& moment);

/// Whether it has the same value at all these times, of which there may be none.
bool holds_still(const UsdAttribute& attribute, std::span<const double> times);
/// Whether it has two values at any times. Exporters often repeat one value in every frame, so it compares them.
bool ever_changes(const UsdAttribute& attribute);

/// The velocities, accelerations or angular velocities that go with a sample of `count` values at `time`. None if they
/// are all zero; none and a finding if they are sampled at other times, or are not that many.
VtVec3fArray read_rates(const UsdAttribute& rates, UsdTimeCode time, std::size_t count, double frame,
                        Diagnostics& diagnostics);

/// Reports that the prim is drawn without blur.
void note_changing_topology(const UsdPrim& prim, Diagnostics& diagnostics);

}  // namespace motu::usd
