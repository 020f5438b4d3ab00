#include "motu/outline.h"

#include "edit/lighting.h"
#include "scene/assembly.h"

namespace motu {
namespace {

std::optional<WorldBox> world_box(const Bounds& bounds, TransformKeys keys) {
  if (bounds.empty()) return {};
  Bounds all;
  for (const Transform& key : keys) all.grow(bounds.under(key));
  return WorldBox{all.lower, all.upper};
}

/// Adds the shapes that edits have added, where `wanted` says so, and takes out those that they have removed.
template <class Wanted>
std::vector<ShapeId> with_edited_shapes(std::vector<ShapeId> shapes, const SceneData& scene, const Wanted& wanted) {
  if (!scene.edits) return shapes;
  std::vector<ShapeId> removed;
  scene.edits->shapes.for_each([&](ShapeId id, const ShapeChange& shape) {
    if (shape.is_removed) removed.push_back(id);
    if (shape.origin != ShapeChange::Origin::imported && wanted(shape)) shapes.push_back(id);
  });
  if (!removed.empty()) std::erase_if(shapes, [&](ShapeId id) { return std::ranges::binary_search(removed, id); });
  return shapes;
}

}  // namespace

std::size_t Outline::object_count() const { return SceneLookup(scene_.data()).object_count(); }
std::string_view Outline::name(ObjectId object) const { return scene_.object_name(object); }

std::vector<InstanceGroup> Outline::contents(ObjectId parent) const {
  return SceneLookup(scene_.data()).contents(parent);
}

std::vector<ShapeId> Outline::shapes(ObjectId object) const {
  const PackedScene* home = scene_.data().home_of_object(static_cast<std::uint32_t>(object));
  const PackedScene& packed = home ? *home : *scene_.data().packed;
  const Directory& directory = packed.directory;
  const ObjectEntry& entry = SceneLookup(scene_.data()).object(object);
  std::vector<ShapeId> shapes;
  shapes.reserve(entry.shape_count);
  for (const Shape& shape : Directory::shapes_of(entry, packed.block.data())) shapes.push_back(ShapeId{shape.id});
  if (entry.is_shown && entry.packed.box.empty()) {  // It is not in the block, but may have hidden lamps.
    for (const Shape& lamp : directory.lamps)
      if (ObjectId{directory.shape(lamp.id).object} == object) shapes.push_back(ShapeId{lamp.id});
  }
  return with_edited_shapes(std::move(shapes), scene_.data(),
                            [&](const ShapeChange& shape) { return shape.object == object; });
}

bool Outline::has(const InstancePath& path) const { return SceneLookup(scene_.data()).find_place(path).has_value(); }

InstanceFacts Outline::instance(const InstancePath& path) const {
  const SceneLookup scene(scene_.data());
  const InstancePlace place = scene.place(path);
  const ObjectEntry& object = scene.object(place.object);
  const Box& box = object.packed.box;
  const Bounds bounds = box.empty() ? Bounds{} : bounds_of(box).under(Transform::translate(object.anchor));
  return {place.own.keys,
          TransformKeys(place.world_from_parent).at(0.5),
          place.own.controls,
          world_box(bounds, place.world_from_object),
          place.id,
          path.empty() || object.id_count >= 0x1p64 ? UINT64_MAX : static_cast<std::uint64_t>(object.id_count)};
}

InstancePath Outline::path_of(std::uint64_t instance_id) const {
  return SceneLookup(scene_.data()).path_of(instance_id);
}

std::size_t Outline::shape_count() const { return SceneLookup(scene_.data()).shape_count(); }
bool Outline::has(ShapeId shape) const { return SceneLookup(scene_.data()).find_shape(shape).has_value(); }

ShapeFacts Outline::shape(ShapeId id) const {
  const SceneData& data = scene_.data();
  const ShapeChange shape = SceneLookup(data).shape(id);
  const auto number = static_cast<std::uint32_t>(id);
  ShapeFacts facts{shape.object, shape.appearance, shape.transform};
  if (shape.object == ObjectId::world) facts.bounds = world_box(shape.bounds, shape.transform);
  facts.appearance.name = scene_.shape_name(number);
  const PackedScene* home = data.home_of_shape(number);
  facts.appearance.file = home ? home->files[home->directory.shape(number).file] : data.edits->shapes.find(id)->file;
  return facts;
}

std::vector<ShapeId> Outline::lamps() const {
  std::vector<ShapeId> lamps;
  const auto add = [&](std::uint32_t, const auto& home) {
    for (const Shape& lamp : home->directory.lamps) lamps.push_back(ShapeId{lamp.id});
  };
  add(0, scene_.data().packed);
  scene_.data().assemblies.for_each(add);
  return with_edited_shapes(std::move(lamps), scene_.data(),
                            [](const ShapeChange& shape) { return shape.appearance.emission.has_value(); });
}

std::vector<LightId> Outline::lights() const {
  std::vector<LightId> lights;
  SceneLookup(scene_.data()).for_each_light([&](LightId id, const PlainLight&) { lights.push_back(id); });
  return lights;
}

Light Outline::light(LightId id) const {
  const SceneLookup scene(scene_.data());
  const PlainLight light = scene.light(id);
  const EnvironmentTable& table = scene_.data().view.lights.sky;
  const int sky = std::holds_alternative<SkyLight>(light) ? scene.sky_of(id, table) : -1;
  return full_light(light, sky < 0 ? nullptr : table.skies + sky);
}

std::size_t Outline::material_count() const { return SceneLookup(scene_.data()).material_count(); }
std::string_view Outline::name(MaterialId material) const { return SceneLookup(scene_.data()).name_of(material); }
const Material& Outline::material(MaterialId material) const { return SceneLookup(scene_.data()).material(material); }

std::size_t Outline::texture_count() const { return scene_.data().textures->size(); }

const Texture& Outline::texture(TextureId texture) const {
  const auto index = static_cast<std::int32_t>(texture);
  if (static_cast<std::size_t>(index) >= texture_count()) throw Error("there is no texture {}", index);
  return scene_.data().textures->definitions()[index];
}

std::span<const Camera> Outline::cameras() const { return scene_.data().cameras; }

}  // namespace motu
