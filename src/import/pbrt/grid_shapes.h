// The shapes that pbrt-v3 turns into a grid of triangles.
#pragma once
#include "import/pbrt/parameters.h"
#include "motu/refine.h"

namespace motu::pbrt {

/// Over the unit square, which is also its uvs. It has no normals.
OwnedMesh read_height_field(const Parameters& p);

/// 30 by 30 points with their normals, evenly spaced in the surface's parameters, which are their uvs.
OwnedMesh read_nurbs(const Parameters& p);

}  // namespace motu::pbrt
