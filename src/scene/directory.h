// What editors must know of a packed scene, and rays need not.
#pragma once
#include <optional>
#include <span>
#include <variant>

#include "base/array_view.h"
#include "scene/draft.h"

namespace motu {

/// An `EnvironmentLight` without its map.
struct SkyLight {
  Rgb scale;
  Encoding encoding;
  EnvironmentLight::Mapping mapping;
  Matrix3<double> world_from_light;
  LightControls controls;
  bool has_map, nearest;
  std::optional<Portal> portal;
};
/// A `Light` as plain bytes.
using PlainLight = std::variant<PointLight, SpotLight, DistantLight, SkyLight>;
PlainLight plain_light(const Light& light);

struct ObjectEntry {
  PackedObject packed;
  Vec3d anchor{0, 0, 0};
  bool is_shown = false;
  std::uint32_t shapes_line = 0, shape_count = 0;  ///< The object that has its table of shapes, and their number.
  std::uint32_t first_group = 0, group_count = 0;
  std::uint64_t id_stride = 1;
  double id_count = 1;  ///< Its own and those within it. A double, since it can pass 64 bits.
  /// If lights are sampled in it: its parent in the `LightHierarchy`, or its place among an assembly's `LitObjects`.
  std::int32_t light_parent = -1;
  // As in `DraftObject`, for the assemblies that show it.
  double light_frames = 0;
  Bounds bounds;
  SceneSummary::Counts expanded;
};

/// A parent's instances of one object.
struct GroupEntry {
  std::uint32_t object, count;
  std::uint64_t first;                    ///< In `Directory::instances`, where they are in the order of their indices.
  std::uint32_t first_index, last_index;  ///< `Instance::index`.
};

struct ShapeEntry {
  std::uint32_t object, file;
};

struct WorldShapeEntry {
  std::uint32_t id;
  Vec3f lower, upper;  ///< In world space, rounded outward.
};

/// A mesh that has `Mesh::bake_uvs`.
struct BakeUvEntry {
  std::uint32_t id, triangles;
  std::uint64_t first;  ///< In `Directory::bake_uvs`.
};

struct MaterialEntry {
  Material material;
  std::uint32_t name;  ///< In the `NameTable`.
};

struct Directory {
  ArrayView<ObjectEntry> objects;
  ArrayView<GroupEntry> groups;  ///< Those of one parent are in the order of their objects.
  ArrayView<Ref> instances;      ///< A leaf of each in its parent.
  ArrayView<ShapeEntry> shapes;
  ArrayView<WorldShapeEntry> world_shapes;
  ArrayView<Shape> lamps;  ///< Those that are shown, whether or not they are in the block.
  ArrayView<MaterialEntry> materials;
  ArrayView<PlainLight> lights;
  ArrayView<BakeUvEntry> bake_uv_shapes;
  ArrayView<Vec2f> bake_uvs;
  std::uint32_t first_object = 0, first_shape = 0;  ///< The ids at which `objects` and `shapes` start.

  bool has_object(std::uint32_t id) const { return id >= first_object && id - first_object < objects.count; }
  bool has_shape(std::uint32_t id) const { return id >= first_shape && id - first_shape < shapes.count; }
  const ObjectEntry& object(std::uint32_t id) const { return objects[id - first_object]; }
  const ShapeEntry& shape(std::uint32_t id) const { return shapes[id - first_shape]; }
  std::span<const GroupEntry> groups_of(const ObjectEntry& parent) const {
    return {groups.first + parent.first_group, parent.group_count};
  }
  /// In the order of their ids. A lamp's `first_light` is right only in `lamps`.
  static std::span<const Shape> shapes_of(const ObjectEntry& object, const std::byte* block);
  /// None if it has no part in the picture.
  std::optional<Shape> find_shape(std::uint32_t id, const std::byte* block) const;
  std::optional<Bounds> bounds_of_world_shape(std::uint32_t id) const;
  std::span<const Vec2f> bake_uvs_of(std::uint32_t shape) const;
};

/// Owns what a `Directory` views.
class DirectoryStore {
 public:
  void add_material(const Material& material, std::uint32_t name) { materials_.push_back({material, name}); }
  std::uint32_t name_of_material(std::int32_t material) const { return materials_[material].name; }
  void add_light(const Light& light) { lights_.push_back(plain_light(light)); }
  /// `bounds` count only for a shape of the world.
  void add_shape(const ShapeEntry& shape, const Bounds& bounds);
  void add_bake_uvs(std::uint32_t shape, std::span<const Vec2f> uvs);

  /// Once the objects have their lights, and before they are packed.
  void add_lamps(const Drafts& drafts, std::span<const std::uint32_t> order);
  /// Once they are packed: the drafts at `own`, whose ids rise in steps of one. It reads every instance of theirs. Each
  /// entry gets the flags of `totals`, so that they hold for all that it shows.
  void add_objects(const Drafts& drafts, std::span<const std::uint32_t> own, const PackedTotals& totals,
                   const std::byte* block);

  Directory table() const {
    return {objects_, groups_,    instances_, shapes_,         world_shapes_,
            lamps_,   materials_, lights_,    bake_uv_shapes_, bake_uvs_};
  }
  std::size_t bytes() const;

  /// Calls `visit(pointer, vector)` for each of the table's pointers.
  void visit_arrays(Directory& table, auto& visit) const {
    visit(table.objects.first, objects_);
    visit(table.groups.first, groups_);
    visit(table.instances.first, instances_);
    visit(table.shapes.first, shapes_);
    visit(table.world_shapes.first, world_shapes_);
    visit(table.lamps.first, lamps_);
    visit(table.materials.first, materials_);
    visit(table.lights.first, lights_);
    visit(table.bake_uv_shapes.first, bake_uv_shapes_);
    visit(table.bake_uvs.first, bake_uvs_);
  }

 private:
  void add_groups(const DraftObject& parent, const std::byte* block, std::vector<std::uint64_t>& places);

  std::vector<ObjectEntry> objects_;
  std::vector<GroupEntry> groups_;
  std::vector<Ref> instances_;
  std::vector<ShapeEntry> shapes_;
  std::vector<WorldShapeEntry> world_shapes_;
  std::vector<Shape> lamps_;
  std::vector<MaterialEntry> materials_;
  std::vector<PlainLight> lights_;
  std::vector<BakeUvEntry> bake_uv_shapes_;
  std::vector<Vec2f> bake_uvs_;
};

}  // namespace motu
