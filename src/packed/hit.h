#pragma once
#include "packed/geometry_records.h"

namespace motu {

/// What a ray hit, and how to read the rest from the block.
struct alignas(line_bytes) Hit {
  static constexpr int sphere = -1;

  const std::byte* leaf;  ///< Null on a miss, and then nothing else is set.
  const std::byte* object;
  Vec3d at;  ///< The weights of a triangle's corners, or a point of the unit sphere.
  float distance;
  std::int16_t leaf_triangle;  ///< Or `sphere`.
  std::int16_t depth;
  const Instance* path[max_levels - 1];  ///< Outermost first; `depth` of them.

  MOTU_FN const QuadLeaf& quads() const { return *reinterpret_cast<const QuadLeaf*>(leaf); }
  MOTU_FN const Sphere& as_sphere() const { return *reinterpret_cast<const Sphere*>(leaf); }

  MOTU_FN const Shape& shape() const {
    std::uint32_t index = leaf_triangle == sphere ? as_sphere().shape : quads().shape;
    if (leaf_triangle != sphere && index == QuadLeaf::mixed_shapes) {
      index = quads().attribute(object, leaf_triangle % QuadLeaf::max_quads);
    }
    return reinterpret_cast<const Shape*>(words() + reinterpret_cast<const ObjectHeader*>(object)->shapes)[index];
  }

  struct MeshTriangle {
    std::uint32_t index, turn;
  };
  MOTU_FN MeshTriangle mesh_triangle() const {
    if (leaf_triangle == sphere) return {0, 0};
    const int word = quads().first_id() + leaf_triangle % QuadLeaf::max_quads;
    const auto id = std::bit_cast<QuadId>(quads().attribute(object, word));
    const std::uint32_t half = leaf_triangle / QuadLeaf::max_quads;
    return {id.triangle + half, half ? std::uint32_t{id.second_turn} : std::uint32_t{id.first_turn}};
  }

  MOTU_FN std::uint32_t face(const Shape& of, std::uint32_t triangle) const {
    if (of.face_ids == Shape::Faces::none) return 0;
    const std::uint32_t place = of.faces + (triangle >> of.face_shift);
    return of.face_ids == Shape::Faces::counted ? place : words()[place];
  }

  /// 0 in the world itself. Unique unless the expanded hierarchy needs more than 64 bits.
  MOTU_FN std::uint64_t instance_id(const GeometryView& geometry) const {
    std::uint64_t id = 0;
    const std::byte* parent = geometry.world;
    for (int level = 0; level < depth && path[level]->index != Instance::local_frame; ++level) {
      id += 1 + path[level]->index * reinterpret_cast<const ObjectHeader*>(parent)->id_stride;
      parent = geometry.object(*path[level]);
    }
    return id;
  }

 private:
  MOTU_FN const std::uint32_t* words() const { return reinterpret_cast<const std::uint32_t*>(object); }
};

}  // namespace motu
