#pragma once
#include "motu/shapes.h"
#include "packed/curve_records.h"
#include "packed/face_coordinates.h"
#include "packed/motion_records.h"
#include "packed/revolution_records.h"

namespace motu {

/// What a ray hit, and how to read the rest from the block.
struct alignas(line_bytes) Hit {
  enum class Form : std::uint8_t { triangle, quadric, curve };

  const std::byte* leaf;  ///< Null on a miss, and then nothing else is set.
  const std::byte* object;
  Vec3d at;  ///< The weights of a triangle's corners, a point of a unit quadric, or what a curve's test found.
  float distance;
  Form form;
  std::uint8_t element;  ///< Which of the leaf's triangles or curve segments.
  std::int16_t depth;
  const Instance* path[max_levels - 1];  ///< Outermost first; `depth` of them.
  float time;                            ///< Set only if something in the scene moves.

  MOTU_FN const QuadLeaf& quads() const { return *reinterpret_cast<const QuadLeaf*>(leaf); }
  MOTU_FN const Quadric& quadric() const { return *reinterpret_cast<const Quadric*>(leaf); }
  MOTU_FN const RevolutionRecord& revolution() const { return *reinterpret_cast<const RevolutionRecord*>(leaf); }
  MOTU_FN const CurveLeaf& curves() const { return *reinterpret_cast<const CurveLeaf*>(leaf); }

  /// As it was packed.
  MOTU_FN const Shape& packed_shape() const {
    std::uint32_t index = 0;
    if (form == Form::triangle) {
      index = quads().shape;
      if (index >= QuadLeaf::small_shapes) {
        const std::uint32_t word = quads().attribute(object, element % QuadLeaf::max_quads);
        index = index == QuadLeaf::mixed_shapes ? word : word % max_mesh_triangles >> QuadLeaf::small_shape_bits;
      }
    } else {
      index = form == Form::quadric ? quadric().shape : curves().shape(object, element);
    }
    return reinterpret_cast<const Shape*>(words_of(object) + header_of(object).shapes)[index];
  }

  /// As edits have left it, and as it is seen by this way to it.
  MOTU_FN Shape shape(const GeometryView& geometry) const {
    Shape shape = packed_shape();
    const EditView& edits = geometry.edits;
    if (!edits.changes_shapes()) return shape;
    const bool is_edited = depth > 0 && path[0]->placement.edited;
    const std::uint32_t only_shape = is_edited ? path[0]->edit().only_shape : EditRecord::every_shape;
    if (is_edited) shape.id += path[0]->edit().first_shape;
    const ShapePatch* patch = edits.patch_of(shape.id);
    if (patch) {
      shape.material = patch->material;
      shape.emitter = patch->emitter;
      shape.first_light = patch->first_light;
      shape.color_texture = patch->color_texture;
      shape.alpha_texture = patch->alpha_texture;
      shape.lit_by = patch->lit_by;
      shape.visibility = patch->visibility;
      shape.see_through = patch->see_through;
      shape.hollow = patch->hollow;
      shape.front_medium = patch->front_medium;
      shape.back_medium = patch->back_medium;
    }
    if (edits.passes_shadows) shape.see_through |= edits.passes_shadows[shape.material];
    if (only_shape == EditRecord::every_shape ? patch && patch->moved : shape.id != only_shape) shape.visibility = 0;
    return shape;
  }

  struct MeshTriangle {
    std::uint32_t index, turn;
  };
  MOTU_FN MeshTriangle mesh_triangle() const {
    const int word = quads().first_id() + element % QuadLeaf::max_quads;
    const auto id = std::bit_cast<QuadId>(quads().attribute(object, word));
    const std::uint32_t half = element / QuadLeaf::max_quads;
    const std::uint32_t mask = quads().shape == QuadLeaf::small_shapes ? (1u << QuadLeaf::small_shape_bits) - 1 : ~0u;
    return {(id.triangle & mask) + half, half ? std::uint32_t{id.second_turn} : std::uint32_t{id.first_turn}};
  }

  /// Within its shape: a triangle's or a curve segment's number.
  MOTU_FN std::uint32_t primitive() const {
    if (form == Form::triangle) return mesh_triangle().index;
    return form == Form::curve ? curves().segment(object, element) : 0;
  }

  /// With its `Mesh::subface` bit.
  MOTU_FN std::uint32_t face(const Shape& of, std::uint32_t primitive) const {
    if (form == Form::curve && of.face_ids != Shape::Faces::none) return curves().strand(object, element);
    return of.face_of(primitive, words_of(object));
  }

  /// At stored corner `k` of a triangle. `face` counts only if the shape has a `face_level`.
  MOTU_FN Vec2f corner_uv(const Shape& of, std::uint32_t face, int k) const {
    if (of.uvs != Shape::Uvs::stored) {
      const MeshTriangle triangle = mesh_triangle();
      return implied_uv(of, triangle.index, face, (k + triangle.turn) % 3);
    }
    const int word = quads().first_uv() + 2 * quads().corner(element, k);
    return {std::bit_cast<float>(quads().attribute(object, word)),
            std::bit_cast<float>(quads().attribute(object, word + 1))};
  }

  /// Of a mesh that has them, at the corners of one of its triangles, in the order that it gave.
  MOTU_FN const Vec3f* tangents(const Shape& of, std::uint32_t triangle) const {
    return reinterpret_cast<const Vec3f*>(words_of(object) + of.faces -
                                          (triangle + std::size_t{1}) * Shape::tangent_words);
  }

  /// Of the instance at `level`.
  MOTU_FN Pose pose(int level) const {
    Pose pose(path[level]->placement);
    if (path[level]->placement.moves) {
      const MovingInstance& moving = MovingInstance::around(*path[level]);
      pose.advance(moving, SegmentTime(time, moving.segments).s);
    }
    return pose;
  }

  /// 0 in the world itself. Unique unless the expanded hierarchy needs more than 64 bits.
  MOTU_FN std::uint64_t instance_id(const GeometryView& geometry) const {
    std::uint64_t id = 0;
    const std::byte* parent = geometry.world;
    for (int level = 0; level < depth && path[level]->index != Instance::local_frame; ++level) {
      const Instance& instance = *path[level];
      id += instance.placement.edited ? instance.edit().id : 1 + instance.index * header_of(parent).id_stride;
      parent = geometry.object(instance);
    }
    return id;
  }

  MOTU_FN std::uint32_t object_id() const { return header_of(object).id; }
  MOTU_FN const Vec3d& object_anchor() const { return header_of(object).anchor; }

  /// The kinds of ray that see the shape here.
  MOTU_FN std::uint8_t visibility(const Shape& of) const {
    std::uint8_t kinds = of.visibility;
    for (int level = 0; level < depth; ++level) kinds &= path[level]->placement.visibility;
    return kinds;
  }

  /// The light channels that the shape has here.
  MOTU_FN std::uint32_t lit_by(const GeometryView& geometry, const Shape& of) const {
    for (int level = depth - 1; level >= 0; --level) {
      if (!path[level]->placement.relinks) continue;
      if (path[level]->placement.edited) return path[level]->edit().lit_by;
      const std::byte* parent = level ? geometry.object(*path[level - 1]) : geometry.world;
      return words_of(parent)[std::size_t{header_of(parent).instance_channels} + path[level]->index];
    }
    return of.lit_by;
  }

 private:
  MOTU_FN static const std::uint32_t* words_of(const std::byte* start) {
    return reinterpret_cast<const std::uint32_t*>(start);
  }
  MOTU_FN static const ObjectHeader& header_of(const std::byte* start) {
    return *reinterpret_cast<const ObjectHeader*>(start);
  }
};
static_assert(sizeof(Hit) == 2 * line_bytes);

}  // namespace motu
