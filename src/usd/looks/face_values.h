// Primvars that vary over a shape, as values on its Ptex faces.
#pragma once
#include <functional>
#include <span>

#include "usd/looks/look.h"

namespace motu::usd {

/// Which Ptex faces a mesh's polygons take.
enum class PtexFaces : std::uint8_t {
  triangles,  ///< One each, with its corners at (0,0), (1,0) and (0,1). Every polygon is a triangle.
  quads,      ///< One for a quad. Any other polygon has a subface at each corner, whose u runs towards the next.
};

/// Of a uniform primvar, which has a value for each polygon.
FaceValues uniform_face_values(std::span<const int> face_sizes, PtexFaces faces, std::span<const Rgb> values);

/// Of a vertex, varying or face-varying one. `value_at` is given an index into the corners of all polygons in turn.
FaceValues corner_face_values(std::span<const int> face_sizes, PtexFaces faces,
                              const std::function<Rgb(std::size_t corner)>& value_at);

/// Of one that has `counts[i]` values along strand i, of which the first and the last are kept.
FaceValues strand_face_values(std::span<const int> counts, std::span<const Rgb> values);

}  // namespace motu::usd
