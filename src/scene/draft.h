// An object between the builder's calls and the block.
#pragma once
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/revolution.h"
#include "bvh/box.h"
#include "bvh/curve_set.h"
#include "bvh/quad_mesh.h"
#include "math/bounds.h"
#include "motu/scene.h"
#include "scene/paged_vectors.h"

namespace motu {

/// Geometry beyond this, in any object's coordinates, is left out: products of coordinates must fit in a float.
constexpr double max_coordinate = 1e12;

/// False for NaN too.
inline bool in_range(const Vec3d& p) {
  return std::abs(p.x) <= max_coordinate && std::abs(p.y) <= max_coordinate && std::abs(p.z) <= max_coordinate;
}

inline Bounds bounds_of(const Box& box) { return {to_vec3(box.lower).as<double>(), to_vec3(box.upper).as<double>()}; }

constexpr std::uint64_t lines_for_words(std::uint64_t words) { return (4 * words + line_bytes - 1) / line_bytes; }

/// A mesh's part of its object's `QuadMesh`. Its positions stay in the mesh's own coordinates until they are baked.
struct DraftMesh {
  Transform transform;
  Bounds bounds;     ///< In the object's coordinates, over all keys.
  double mean_edge;  ///< Likewise.
  std::uint32_t shape;
  std::uint32_t first_vertex, vertex_count, first_quad, quad_count;
  std::uint32_t tangent_words, face_count;  ///< In `face_ids`, before and after its shape's `faces`.
};

struct DraftQuadric {
  static constexpr std::uint32_t whole = ~0u >> 1;

  Transform transform;
  std::uint32_t shape;
  std::uint32_t revolution : 31;  ///< In its object's `revolutions`, or `whole`.
  std::uint32_t is_disk : 1;
};

/// Most need only this one line. Floats do for the linear part, as they must in the block, unless it has an anchor to
/// move.
struct DraftInstance {
  static constexpr std::uint32_t plain = ~0u, gone = ~0u >> 1;

  Matrix3<float> linear;       ///< Of a plain one. In any other, its first word is `extra()`.
  std::uint32_t content : 31;  ///< In its parent's `contents`; or `gone`, if it only keeps its number.
  std::uint32_t has_extra : 1;
  Vec3d position;

  /// In its parent's `extras`.
  std::uint32_t extra() const { return has_extra ? std::bit_cast<std::uint32_t>(linear.x.x) : plain; }
};
static_assert(sizeof(DraftInstance) == line_bytes);

/// An object that another one shows.
struct DraftContent {
  std::uint32_t object;
  std::uint64_t instances = 0;
};

/// What few instances have, or all in few scenes.
struct InstanceExtra {
  InstanceControls controls;
  std::size_t first_key = 0;  ///< In the parent's `keys`.
  int keys = 1;
};

inline std::uint8_t ray_kinds_of(const Visibility& visibility) {
  return visibility.camera * ray_kind::camera | visibility.shadow * ray_kind::shadow |
         visibility.bounce * ray_kind::bounce;
}

inline Visibility visibility_of(std::uint8_t kinds) {
  return {(kinds & ray_kind::camera) != 0, (kinds & ray_kind::shadow) != 0, (kinds & ray_kind::bounce) != 0};
}

/// What some objects add to the block.
struct PackedTotals {
  SceneSummary::Bytes bytes;
  bool has_tags = false, deforms = false, moves = false;  ///< As in `GeometryView`.

  void add(const PackedTotals& other);
};

void add_counts(const SceneSummary::Counts& own, double times, SceneSummary::Counts& counts);

/// An object as its parents need to know it once it is in the block.
struct PackedObject {
  std::uint32_t line = 0, lines = 0;
  Ref root = 0;   ///< A still node.
  Ref start = 0;  ///< The root, or its only child.
  /// Relative to the anchor, over all time. Empty if no ray sees anything here, and then it is not in the block.
  Box box;
  int levels = 1, stack_depth = 0;
  PackedTotals totals;
};

/// What an object needs only until it is packed.
struct DraftParts {
  QuadMesh geometry;
  std::vector<DraftMesh> meshes;
  std::vector<std::uint32_t> face_ids;  ///< And tangents. Until packing, `Shape::faces` counts from the start of these.
  CurveSet curves;
  std::vector<DraftQuadric> quadrics;
  std::vector<UnitRevolution> revolutions;
  ChunkedVector<DraftInstance> instances;
  std::vector<DraftContent> contents;
  std::unordered_map<std::uint32_t, std::uint32_t> content_places;
  std::vector<InstanceExtra> extras;
  ChunkedVector<Transform> keys;

  /// `may_round` allows floats for the linear part.
  void add_instance(std::uint32_t object, bool may_round, std::span<const Transform> instance_keys,
                    const InstanceControls& controls = {});

  InstanceExtra extra_of(std::uint32_t extra) const {
    return extra == DraftInstance::plain ? InstanceExtra{} : extras[extra];
  }
  Transform key_of(const DraftInstance& instance, int key = 0) const {
    if (instance.has_extra) return keys[extras[instance.extra()].first_key + key];
    return {instance.linear.as<double>(), instance.position};
  }
  /// In its own coordinates.
  Bounds unit_bounds(const DraftQuadric& quadric) const;
  std::size_t primitives() const { return geometry.quads.size() + curves.size() + quadrics.size() + instances.size(); }
};

struct DraftObject : DraftParts {
  DraftObject() = default;
  DraftObject(std::string name, std::uint32_t id) : name(std::move(name)), id(id) {}

  std::string name;
  std::uint32_t id = 0;  ///< The `ObjectId`; a local frame has its parent's.
  bool closed = false, local_frame = false;
  bool is_world = false;    ///< Or what stands for it in an assembly.
  bool is_foreign = false;  ///< It stands for an object that was packed before the assembly, and has no parts.
  bool pivots = false;      ///< An instance turns or stretches it about its origin, which must stay its anchor.
  bool packed_early = false;
  bool is_centred = false;  ///< It is closed, and will get no anchor.

  SceneSummary::Counts counts;    ///< Its own.
  SceneSummary::Counts expanded;  ///< With all that its instances show.
  Bounds curve_bounds;
  Bounds bounds;                  ///< Loose, and with lamps that no ray sees.
  Bounds seen_bounds;             ///< Without them.
  Vec3d anchor{0, 0, 0};          ///< The origin of its stored coordinates.
  double uses = 0;                ///< How many times the world shows it, or is expected to.
  double later_uses = 0;          ///< From `SceneSink::keep_object`.
  std::size_t spare_quads = 0;    ///< For `QuadLeaves`.
  double spare_curve_pieces = 0;  ///< For `CurveLeaves`.
  /// Instance i, and all within it, have ids from 1 + i * `id_stride` after this object's own.
  std::uint64_t id_stride = 1;
  double id_count = 1;                 ///< Its own and all within it.
  std::size_t numbered_instances = 0;  ///< All but its local frames.
  std::int32_t light_parent = -1;      ///< In the `LightHierarchy`.
  double light_frames = 0;             ///< What one instance of it adds to those of the `LightHierarchy`.
  PackedObject packed;
  std::optional<std::uint32_t> shapes_line;  ///< Of the local frame that has its table of shapes, if one has.

  /// Sets the counts and bounds of all but its instances.
  void close();
  void free_parts() { static_cast<DraftParts&>(*this) = DraftParts(); }
};

using Drafts = std::deque<DraftObject>;

/// Appends an empty local frame, shown once by `parent`, and returns its place.
std::uint32_t add_local_frame(Drafts& drafts, DraftObject& parent, const Transform& placement = {});

}  // namespace motu
