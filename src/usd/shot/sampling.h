// Reads what changes over a `Moment` from prims. UsdGeomMotionAPI's controls are applied here.
#pragma once
#include <pxr/usd/usd/prim.h>
#include <pxr/usd/usdGeom/pointBased.h>

#include <memory>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/transform.h"
#include "usd/shot/moment.h"

namespace motu::usd {

/// The stage's `startTimeCode` if it has one, else 0.
double default_frame(const pxr::UsdStage& stage);

/// Whether the prim's own transform differs between any two times.
bool transform_varies(const pxr::UsdPrim& prim);

/// The transforms from an object down to a prim in it, which a walk hands down. Copies are cheap.
class Placing {
 public:
  explicit Placing(const Transform& start = {}) : start_(start), fixed_(start) {}
  /// Of any prim, through all its ancestors. `world_from_stage` comes last.
  static Placing of(const pxr::UsdPrim& prim, const Transform& world_from_stage = {});

  /// That of a child, which need not be transformable. One that resets the stack starts again from the first.
  Placing then(const pxr::UsdPrim& child) const;
  Placing then(const Transform& inner) const;

  /// Whether it differs between any two times.
  bool varies() const { return animated_ != nullptr; }
  Transform at(double time_code) const;
  /// Parent from prim over the moment: one key if it stands still, else enough to follow its arcs. `prim` gives the
  /// blur scale.
  std::vector<Transform> keys(const Moment& moment, const pxr::UsdPrim& prim) const;
  /// Of its samples while the shutter is open, in no order.
  std::vector<double> times_within(const Moment& moment) const;

 private:
  struct Link;

  Transform start_, fixed_;               ///< What the constructor was given; all that comes after `animated_`.
  std::shared_ptr<const Link> animated_;  ///< The innermost prim whose own transform varies.
};

/// The points of a mesh, curves or points over a moment.
struct PointKeys {
  pxr::VtVec3fArray positions;  ///< Every point at the first key, then at the second, and so on.
  int keys = 1;
  /// When to read the topology, widths and primvars that go with them. With velocities it is that of their sample.
  pxr::UsdTimeCode time;
  /// When to read the normals of each key. Empty if those at `time` must do for all.
  std::vector<double> key_times;
};

/// From velocities and accelerations where they fit the points, else from time samples. Points whose topology changes
/// within the shutter and that have no velocities get one key, and are reported.
PointKeys sample_points(const pxr::UsdGeomPointBased& shape, const Moment& moment, Diagnostics& diagnostics);

}  // namespace motu::usd
