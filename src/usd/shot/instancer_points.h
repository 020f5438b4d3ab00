// A point instancer's arrays over time.
#pragma once
#include <optional>

#include "usd/geometry/instancer.h"
#include "usd/shot/samples.h"
#include "usd/stage/authored.h"

namespace motu::usd {

/// Some points' numbers, in order; or, with none, all points.
using PointChoice = std::optional<std::vector<std::uint32_t>>;

/// An instancer's points over a moment, moved as `UsdGeomPointInstancer` says: by their velocities, accelerations and
/// angular velocities from the last sample if they have any, and else between samples.
class InstancerPoints {
 public:
  /// It works out the keys of `only`, which may be few of many. Throws `BadArrays`.
  InstancerPoints(const Authored& instancer, const Moment& moment, Diagnostics& diagnostics,
                  const PointChoice& only = {});

  // These are of all the points.
  VtIntArray choices;      ///< `protoIndices`, unchecked.
  std::vector<bool> mask;  ///< Empty if all are visible.

  /// Sets the keys of `outer * point * inner` for the point at that place in `only`. False if its scale hides it.
  bool place(std::size_t point, const std::optional<Transform>& outer, const std::optional<Transform>& inner,
             std::vector<Transform>& keys) const;

 private:
  void fly(std::size_t point, std::vector<Transform>& keys) const;

  std::vector<InstancerArrays> keys_;  ///< If the points fly, one: their sample.
  bool flies_ = false;
  int nonlinear_keys_ = 2;
  /// In seconds since the samples of the positions and of the orientations.
  Shutter flight_, spin_;
};

/// What differs between any two times.
struct InstancerChanges {
  PointChoice points{std::in_place};
  bool choices = false;  ///< `protoIndices`.

  /// Reads every time sample, unless most points turn out to change: then all count. Throws `BadArrays`.
  explicit InstancerChanges(const Authored& instancer);

  bool any() const { return !points || !points->empty(); }
};

}  // namespace motu::usd
