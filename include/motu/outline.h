// What a scene holds, for outliners, inspectors and editors.
#pragma once
#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "motu/scene.h"
#include "motu/settings.h"

namespace motu {

/// Count the calls that added a shape, or a light that is no shape. Edits go on counting, and reuse no id.
enum class ShapeId : std::uint32_t {};
enum class LightId : std::uint32_t {};

/// One of an object's instances. `copy` counts that parent's instances of `object` in the order in which they were
/// added, leaving out those that were imported with nothing for a ray to see.
struct InstanceStep {
  ObjectId object;
  std::uint32_t copy;

  friend auto operator<=>(const InstanceStep&, const InstanceStep&) = default;
};
/// One instance in the expanded hierarchy, from the world inward. Empty for the world itself.
using InstancePath = std::vector<InstanceStep>;

/// Whether `path` is `outer`, or leads through it.
inline bool is_within(const InstancePath& path, const InstancePath& outer) {
  return path.size() >= outer.size() && std::equal(outer.begin(), outer.end(), path.begin());
}

/// In world space.
struct WorldBox {
  Vec3d lower, upper;
};

/// A parent's instances of one object. Their copies count from 0 to `count` - 1, though edits may have removed some.
struct InstanceGroup {
  ObjectId object;
  std::uint32_t count;
};

struct InstanceFacts {
  std::vector<Transform> keys;  ///< Parent from object; several if it moves.
  Transform world_from_parent;  ///< At mid-shutter.
  InstanceControls controls;
  std::optional<WorldBox> bounds;  ///< Over all time, without the edits within it.
  /// It has the first of these `RayHit::instance` ids, and what is within it has the rest.
  std::uint64_t first_id = 0, id_count = 1;
};

struct ShapeFacts {
  ObjectId object;
  Appearance appearance;  ///< Its texts last as long as the `Outline`.
  /// These two are for shapes of the world itself. The first takes the shape from where it was added to where it is.
  Transform transform;
  std::optional<WorldBox> bounds;
};

/// Reads one version of a scene, and keeps it alive. Any thread may call it. No call takes longer than its answer is
/// long, unless it says so. An id or path that the scene lacks throws `Error`.
class Outline {
 public:
  explicit Outline(Scene scene) : scene_(std::move(scene)) {}

  /// Ids count from 0, which is the world. Those of objects that edits have removed name nothing.
  std::size_t object_count() const;
  std::string_view name(ObjectId object) const;
  /// In the order of the objects' ids.
  std::vector<InstanceGroup> contents(ObjectId parent) const;
  /// The object's own shapes, in the order of their ids. It costs a few nanoseconds for each.
  std::vector<ShapeId> shapes(ObjectId object) const;

  /// False if it, or an instance around it, was removed or never was.
  bool has(const InstancePath& path) const;
  InstanceFacts instance(const InstancePath& path) const;
  /// Of a `RayHit::instance`.
  InstancePath path_of(std::uint64_t instance_id) const;

  /// All ids are below this, but those of shapes that were removed, or that nothing shows, name nothing.
  std::size_t shape_count() const;
  bool has(ShapeId shape) const;
  ShapeFacts shape(ShapeId shape) const;
  /// The shapes that emit.
  std::vector<ShapeId> lamps() const;

  std::vector<LightId> lights() const;
  /// An environment's map has its size but no texels, which in an edit stands for the map that the light has.
  Light light(LightId light) const;

  std::size_t material_count() const;
  std::string_view name(MaterialId material) const;
  const Material& material(MaterialId material) const;

  std::size_t texture_count() const;
  /// An image that was given in memory has neither `image` nor `source`, which in an edit stands for its texels.
  const Texture& texture(TextureId texture) const;

  /// Those of the scene's files, if it came from `load_scene`, and of its edits.
  std::span<const Camera> cameras() const;

 private:
  Scene scene_;
};

}  // namespace motu
