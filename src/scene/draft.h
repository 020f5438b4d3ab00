// An object between the builder's calls and the block.
#pragma once
#include <deque>
#include <string>
#include <vector>

#include "bvh/box.h"
#include "bvh/quad_mesh.h"
#include "math/bounds.h"

namespace motu {

/// Geometry beyond this, in any object's coordinates, is left out: products of coordinates must fit in a float.
constexpr double max_coordinate = 1e12;

/// False for NaN too.
inline bool in_range(const Vec3d& p) {
  return std::abs(p.x) <= max_coordinate && std::abs(p.y) <= max_coordinate && std::abs(p.z) <= max_coordinate;
}

/// A mesh's part of its object's `QuadMesh`. Its positions stay in the mesh's own coordinates until they are baked.
struct DraftMesh {
  Transform transform;
  Bounds bounds;     ///< In the object's coordinates.
  double mean_edge;  ///< Likewise.
  std::uint32_t shape;
  std::uint32_t first_vertex, vertex_count, first_quad, quad_count, face_count;
};

/// An instance, or a unit sphere.
struct DraftPlacement {
  Transform transform;
  std::uint32_t content;  ///< An object, or a sphere's shape.
};

/// An object as its parents need to know it once it is in the block.
struct PackedObject {
  std::uint32_t line = 0;
  Ref start = 0;
  Box box;  ///< Relative to the anchor.
  int levels = 1, stack_depth = 0;
  std::uint64_t id_count = 1;  ///< Its own, and those of all instances within it.
};

struct DraftObject {
  std::string name;
  bool closed = false, local_frame = false;

  QuadMesh geometry;
  std::vector<DraftMesh> meshes;
  std::vector<std::uint32_t> face_ids;  ///< Until packing, `Shape::faces` counts from the start of these.
  std::vector<DraftPlacement> spheres;
  std::deque<DraftPlacement> instances;

  Bounds bounds;                ///< Loose.
  Vec3d anchor{0, 0, 0};        ///< The origin of its stored coordinates.
  double uses = 0;              ///< How many times the world shows it.
  std::size_t spare_quads = 0;  ///< For `QuadLeaves`.
  PackedObject packed;
};

using Drafts = std::deque<DraftObject>;

}  // namespace motu
