// USD's small values as motu's. Within `motu::usd`, USD's names need no `pxr::`.
#pragma once
#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec3d.h>
#include <pxr/base/gf/vec3f.h>

#include "motu/transform.h"

namespace motu::usd {

using namespace pxr;

inline Vec2f from_usd(const GfVec2f& v) { return {v[0], v[1]}; }
inline Vec3f from_usd(const GfVec3f& v) { return {v[0], v[1], v[2]}; }
inline Vec3d from_usd(const GfVec3d& v) { return {v[0], v[1], v[2]}; }
/// USD's vectors are rows, so its rows are the images of the axes. The last column is taken for (0, 0, 0, 1).
inline Transform from_usd(const GfMatrix4d& m) {
  return {{from_usd(m.GetRow3(0)), from_usd(m.GetRow3(1)), from_usd(m.GetRow3(2))}, from_usd(m.GetRow3(3))};
}

}  // namespace motu::usd
