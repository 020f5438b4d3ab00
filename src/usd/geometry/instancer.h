#pragma once
#include <pxr/base/gf/quatf.h>
#include <pxr/base/gf/quath.h>
#include <pxr/base/vt/array.h>
#include <pxr/base/vt/types.h>

#include "usd/values.h"

namespace motu::usd {

/// Where a point instancer's instances are. Each array is empty, or has an entry for each instance.
struct InstancerArrays {
  VtVec3fArray positions, scales;
  VtQuatfArray orientations;
  VtQuathArray half_orientations;  ///< Read if there are no `orientations`.
  VtMatrix4dArray matrices;        ///< Hydra's. They apply first.
  /// In units and degrees a second.
  VtVec3fArray velocities, accelerations, angular_velocities;

  /// Throws `BadArrays`, without the prim's name, if an array is neither empty nor of this size.
  void check(std::size_t instances) const;
  /// The instancer's space from the prototype's parent's, `seconds` after the arrays were sampled: it scales, turns and
  /// then moves, as `UsdGeomPointInstancer` does.
  Transform at(std::size_t instance, double seconds = 0) const;
};

}  // namespace motu::usd
