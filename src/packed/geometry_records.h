// The packed form of geometry. A block is a row of objects; an object is a header, a tree and its
// attributes. Nothing holds a pointer, so a block can be moved, mapped from a file or copied to a GPU.
#pragma once
#include <bit>
#include <cstddef>
#include <cstdint>

#include "motu/shapes.h"
#include "packed/edit_records.h"
#include "packed/stand_in_records.h"

namespace motu {

constexpr std::size_t line_bytes = 64;
constexpr int max_instance_depth = 8;
/// Spaces that a ray can be in at once: the world's, one for each instance, and a far mesh's local frame.
constexpr int max_levels = max_instance_depth + 2;

enum class Kind : std::uint8_t { node, quads, instance, tagged };
/// The first byte of a `Kind::tagged` record. Still meshes and instances have none, and pay nothing for these.
enum class RecordTag : std::uint8_t { quadric, curves, moving_node, moving_instance, segments };

/// A bit for each kind of ray.
namespace ray_kind {
constexpr std::uint8_t camera = 1, shadow = 2, bounce = 4, all = 7;
}

/// The way from one line to a node or leaf after it: a number of lines, then the `Kind` in two bits. Refs add up.
/// On its own, a ref counts from its object's start.
using Ref = std::uint32_t;
constexpr std::uint32_t max_object_lines = 1u << 28;
MOTU_FN constexpr Ref make_ref(std::uint32_t line, Kind kind) { return line << 2 | static_cast<Ref>(kind); }
MOTU_FN constexpr Kind kind_of(Ref ref) { return static_cast<Kind>(ref & 3); }
MOTU_FN constexpr std::size_t byte_offset(Ref ref) { return (ref >> 2) * line_bytes; }

constexpr int node_width = 15;

/// Up to 15 children of any kinds, side by side in memory. A plane lies at `origin + step * byte`.
/// Rows are read 16 bytes at a time; the sixteenth child's place pays for the offsets.
struct alignas(line_bytes) Node {
  std::uint8_t x[2][node_width], y[2][node_width];  ///< Lower planes, then upper ones.
  std::int32_t first_child;                         ///< A `Ref` from this node, forwards or back.
  float origin[3];
  std::uint16_t step[3];  ///< The upper halves of floats.
  std::uint8_t z[2][node_width];
  std::uint8_t child[node_width];  ///< A `Ref` from the first child.
  std::uint8_t count : 4;
  std::uint8_t stand_in : 4;  ///< If it has one, the grade of its error: see `stand_in_steps`.

  /// `self` is this node's own.
  MOTU_FN Ref child_ref(Ref self, int i) const { return self + first_child + child[i]; }
};
static_assert(sizeof(Node) == 2 * line_bytes);

/// Up to 8 quads that share up to 16 vertices, in one to four lines. Quad (a, b, c, d) is the triangles
/// (a, b, c) and (a, c, d), which are the leaf's triangles `quad` and `quad + 8`; a lone triangle has d = c.
/// After this header come the corners, x[], y[] and z[], and then attribute words: as many as fit in the last line,
/// with the rest at `outside`, so that no padding is lost. One quad takes one line.
///
/// A leaf that `deforms` has its number of keys after z[]. Later keys lie just before `outside`, last first, each as
/// x[], y[], z[] and any normals.
struct QuadLeaf {
  static constexpr int max_quads = 8, max_vertices = 16;
  /// Values of `shape` for quads of several shapes. Each has a word for its own; or, if they are small, that is in its
  /// id, above the `small_shape_bits` of its triangle.
  static constexpr std::uint32_t mixed_shapes = (1u << 19) - 1, small_shapes = mixed_shapes - 1;
  static constexpr int small_shape_bits = 9;

  std::uint32_t vertex_count : 5, quad_count : 4, has_normals : 1, has_uvs : 1;
  std::uint32_t deforms : 1;
  std::uint32_t filtered : 1;  ///< Some shape here does not stop every ray.
  std::uint32_t shape : 19;    ///< In the object's table.
  std::uint32_t outside;       ///< In words from the object's start.

  /// For each quad, four vertex indices of four bits, a first.
  MOTU_FN const std::uint16_t* corners() const { return reinterpret_cast<const std::uint16_t*>(this + 1); }
  MOTU_FN int header_words() const { return 2 + (quad_count + 1) / 2; }
  MOTU_FN const float* coordinates(int axis) const {
    return reinterpret_cast<const float*>(this) + header_words() + std::size_t{vertex_count} * axis;
  }
  /// A bit for each triangle that there is room for in `quad_count` quads.
  MOTU_FN unsigned triangle_bits() const { return (0x101u << quad_count) - 0x101u; }
  MOTU_FN Vec3f vertex(int i) const { return {coordinates(0)[i], coordinates(1)[i], coordinates(2)[i]}; }
  /// The vertex at corner 0, 1 or 2 of one of the leaf's triangles.
  MOTU_FN int corner(int triangle, int k) const {
    return corners()[triangle % max_quads] >> 4 * (k ? k + triangle / max_quads : 0) & 15;
  }

  MOTU_FN int hot_words() const { return header_words() + 3 * vertex_count + deforms; }
  MOTU_FN int lines() const { return (hot_words() + 15) / 16; }
  MOTU_FN int inside_words() const { return -hot_words() & 15; }

  // Attribute words: shapes (if mixed), a `QuadId` for each quad, octahedral normals, and u and v.
  MOTU_FN int first_id() const { return shape == mixed_shapes ? quad_count : 0; }
  MOTU_FN int first_normal() const { return first_id() + quad_count; }
  MOTU_FN int first_uv() const { return first_normal() + has_normals * vertex_count; }
  MOTU_FN int attribute_words() const { return first_uv() + has_uvs * 2 * vertex_count; }
  MOTU_FN const std::uint32_t& attribute(const std::byte* object, int i) const {
    const auto* inside = reinterpret_cast<const std::uint32_t*>(this) + hot_words();
    const auto* rest = reinterpret_cast<const std::uint32_t*>(object) + outside - inside_words();
    return (i < inside_words() ? inside : rest)[i];
  }

  MOTU_FN const std::int32_t& key_count() const { return reinterpret_cast<const std::int32_t*>(this)[hot_words() - 1]; }
  MOTU_FN int key_words() const { return (3 + has_normals) * vertex_count; }
  MOTU_FN const float* key_coordinates(const std::byte* object, int key) const {
    return key == 0 ? coordinates(0)
                    : reinterpret_cast<const float*>(object) + outside - std::ptrdiff_t{key} * key_words();
  }
  MOTU_FN const std::uint32_t& normal(const std::byte* object, int key, int i) const {
    return key == 0 ? attribute(object, first_normal() + i)
                    : reinterpret_cast<const std::uint32_t*>(key_coordinates(object, key))[3 * vertex_count + i];
  }
};
static_assert(sizeof(QuadLeaf) == 8);

/// Ties a stored quad to its mesh. Stored corner k of a triangle is the mesh's corner (k + turn) % 3.
struct QuadId {
  std::uint32_t triangle : 28;  ///< Of the first half; the second half is the next one.
  std::uint32_t first_turn : 2, second_turn : 2;
};
constexpr std::uint32_t max_mesh_triangles = 1u << 28;

/// Where an instance or quadric stands. A point p of the parent is `inverse * (p - position())` inside it:
/// subtracting first keeps the detail that a matrix with a large translation would round away.
struct Placement {
  Matrix3<float> inverse;
  Vec3f coarse;
  std::int8_t fine[3];  ///< In 256ths of the last place of `coarse`.
  // The rest are an instance's.
  std::uint8_t visibility : 3;  ///< By `ray_kind`.
  std::uint8_t moves : 1;       ///< It is part of a `MovingInstance`.
  std::uint8_t relinks : 1;     ///< Its parent has light channels for it.
  std::uint8_t edited : 1;      ///< It has an `EditRecord`, and is in the world.
  std::uint8_t unused : 2;

  MOTU_FN static float fine_unit(float coarse) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(coarse) & 0x7f800000u) * 0x1p-31f;
  }
  MOTU_FN Vec3d position() const {
    const auto axis = [&](int a) { return double{coarse[a]} + static_cast<float>(fine[a]) * fine_unit(coarse[a]); };
    return {axis(0), axis(1), axis(2)};
  }
};

struct alignas(line_bytes) Instance {
  /// The `index` of an instance that only gives some of its parent's meshes a local frame.
  static constexpr std::uint32_t local_frame = ~0u;

  Placement placement;
  std::uint32_t object_line;  ///< From the block's start.
  Ref start;                  ///< The object's root, or a subtree if the instance was opened into its parent's tree.
  std::uint32_t index;        ///< Among the parent's instances. If it is `edited`, the bytes from here to its record.

  MOTU_FN const EditRecord& edit() const {
    return *reinterpret_cast<const EditRecord*>(reinterpret_cast<const std::byte*>(this) + index);
  }
};
static_assert(sizeof(Instance) == line_bytes);

/// The unit sphere, the unit disk in the plane z = 0, or the first line of a `RevolutionRecord`.
struct alignas(line_bytes) Quadric {
  RecordTag tag;
  bool is_disk;
  bool filtered;  ///< Its shape does not stop every ray.
  bool is_revolution;
  std::uint32_t shape;
  Placement placement;
};
static_assert(sizeof(Quadric) == line_bytes);

struct Shape {
  enum class Uvs : std::uint8_t {
    per_triangle,  ///< (0,0), (1,0), (1,1).
    per_quad,      ///< The same for even triangles, and (0,0), (1,1), (0,1) for odd ones.
    stored,
    of_face,  ///< The same as the coordinates within a Ptex face.
  };
  static constexpr std::uint8_t no_grid = 0xff;
  static constexpr std::uint32_t tangent_words = 9;  ///< For each triangle.
  enum class Faces : std::uint8_t { none, counted /* from `faces` up */, stored /* at word `faces` of the object */ };

  std::int32_t material;
  std::int32_t emitter;      ///< -1 if it does not emit.
  std::int32_t first_light;  ///< Of triangle 0; -1 if light sampling does not know the shape.
  std::uint32_t id;          ///< In the whole scene.
  std::uint32_t faces;
  std::int32_t color_texture;  ///< Replaces the material's main colour; or -1.
  std::int32_t alpha_texture;  ///< Or -1.
  std::uint32_t lit_by;
  std::uint16_t front_medium, back_medium;  ///< Numbers, as in medium_records.h.
  Faces face_ids : 2;
  Uvs uvs : 2;
  std::uint8_t reversed : 1;  ///< As in `Appearance`. Rays go by `flipped`.
  TangentRule tangent_rule : 2;
  /// Triangle t has one for each corner, in the 9 floats that end 9 t words before `faces`, which is then a place.
  std::uint8_t has_tangents : 1;
  std::uint8_t face_shift;  ///< Runs of 2^`face_shift` triangles share a face id.
  std::uint8_t face_level;  ///< As in `Mesh`, or `no_grid`.
  std::uint8_t has_normals : 1;
  std::uint8_t flipped : 1;      ///< The front is opposite to cross(b - a, c - a), inside a sphere, or under a disk.
  std::uint8_t visibility : 3;   ///< By `ray_kind`.
  std::uint8_t see_through : 1;  ///< A shadow ray may pass: it is hollow or has alpha, or its material lets it.
  std::uint8_t hollow : 1;       ///< As in `MediumBoundary`.
  std::uint8_t also_unused : 1;

  /// With its `Mesh::subface` bit. `faces` counts from `words` if the ids are stored.
  MOTU_FN std::uint32_t face_of(std::uint32_t triangle, const std::uint32_t* words) const {
    if (face_ids == Faces::none) return 0;
    const std::uint32_t place = faces + (triangle >> face_shift);
    return face_ids == Faces::counted ? place : words[place];
  }
  MOTU_FN bool parts_media() const { return front_medium != back_medium; }
  /// `faces` is a place among its object's words.
  MOTU_FN bool has_words() const { return face_ids == Faces::stored || has_tangents; }
  MOTU_FN bool stops_every_ray() const { return visibility == ray_kind::all && !see_through; }
};
static_assert(sizeof(Shape) == 40);

/// An object's first line.
struct alignas(line_bytes) ObjectHeader {
  std::uint64_t id_stride;  ///< Instance i and all within it have ids from 1 + i * id_stride, after the parent's own.
  std::uint32_t shapes;     ///< The `Shape` table, in words from the object's start.
  std::uint32_t instance_channels;  ///< Likewise, a word for each instance, if any `relinks`.
  std::uint32_t id;                 ///< The `ObjectId`; a local frame has its parent's.
  Vec3d anchor;  ///< The origin of its stored coordinates, in the space that its shapes were given in.
};

/// What a tracer needs to know of a block, and of the lines that edits have put after it.
struct GeometryView {
  const std::byte* block = nullptr;
  const std::byte* world = nullptr;
  Ref root = 0;
  Vec3d anchor{0, 0, 0};  ///< The world position of the world object's origin.
  int levels = 1;
  int stack_depth = 0;    ///< No ray has more children waiting.
  bool has_tags = false;  ///< Some record is `Kind::tagged`.
  bool deforms = false;   ///< Some `QuadLeaf` does.
  bool moves = false;     ///< Anything does.
  EditView edits;
  StandInTable stand_ins;

  MOTU_FN const std::byte* object(const Instance& instance) const { return block + instance.object_line * line_bytes; }
};

}  // namespace motu
