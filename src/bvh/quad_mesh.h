#pragma once
#include <array>
#include <vector>

#include "packed/geometry_records.h"

namespace motu {

struct Quad {
  std::array<std::uint32_t, 4> vertices;  ///< The last two are the same in a lone triangle.
  QuadId id;
  std::uint32_t shape;
};

/// All the meshes of one object, on their way to its leaves.
struct QuadMesh {
  std::vector<Vec3f> positions;
  std::vector<std::uint32_t> normals;  ///< Octahedral. These two reach as far as the last shape that has them.
  std::vector<Vec2f> uvs;
  std::vector<Quad> quads;
  std::vector<Shape> shapes;
};

}  // namespace motu
