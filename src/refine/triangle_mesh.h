#pragma once
#include <cstdint>
#include <vector>

#include "motu/scene_sink.h"

namespace motu {

/// A `Mesh` that owns its arrays.
struct TriangleMesh {
  std::vector<Vec3f> positions;
  std::vector<std::uint32_t> indices;
  std::vector<Vec3f> normals;
  std::vector<Vec2f> uvs;
  std::vector<std::uint32_t> face_ids;
  /// Each quad a b c d is held as the triangles a b c and a c d. These are the numbers of the first ones, rising.
  std::vector<std::uint32_t> quads;

  Mesh view() const { return {positions, indices, normals, uvs, face_ids}; }
};

}  // namespace motu
