// UsdSkel's joints and blend shapes.
#pragma once
#include <pxr/usd/usdSkel/cache.h>

#include "usd/geometry/gprims.h"
#include "usd/shot/moment.h"

namespace motu::usd {

/// Poses a gprim over `moment`, in its own space, if `skeletons` binds it. Throws `BadArrays` if the binding is
/// malformed.
void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, MeshData& mesh);
void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, CurveData& curves);
void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, PointData& points);
/// Of a gprim that has no points, and so moves as a whole. `keys` are its parent's space from its own.
void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, std::vector<Transform>& keys);

}  // namespace motu::usd
