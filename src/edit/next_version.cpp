#include "edit/next_version.h"

#include <tbb/parallel_for_each.h>

#include "edit/hit_tables.h"
#include "edit/keys.h"
#include "edit/lighting.h"

namespace motu {
namespace {

OverlayKey key_of(const InstancePath& path, ShapeId shape) { return {path, 1 + static_cast<std::uint64_t>(shape)}; }

/// The entries that may have come, gone or changed.
std::vector<OverlayKey> outdated_keys(const NextVersion& next) {
  std::vector<OverlayKey> keys;
  const auto list_places = [&](ShapeId shape, ObjectId object, const InstancePath& within) {
    next.scene().for_each_place(object, within, [&](const InstancePath& path) { keys.push_back(key_of(path, shape)); });
  };
  std::vector<const InstancePath*> added;
  for (const InstancePath& path : next.moved_instances) {
    keys.emplace_back(path, 0);
    const std::size_t listed = keys.size();
    next.edits.overlay.list_keys(path, keys);
    const InstanceChange* change = next.edits.instances.find(path);
    if (keys.size() == listed && change && change->added_id != 0) added.push_back(&path);
  }
  for (const auto& [shape, object] : next.moved_shapes) list_places(shape, object, {});
  if (added.empty()) return keys;
  next.edits.shapes.for_each([&](ShapeId id, const ShapeChange& shape) {
    if (!shape.has_entries() || shape.object == ObjectId::world) return;
    for (const InstancePath* path : added) list_places(id, shape.object, *path);
  });
  return keys;
}

std::optional<OverlayEntry> entry_for(const NextVersion& next, const OverlayKey& key) {
  const SceneLookup scene = next.scene();
  const auto& [path, shape_key] = key;
  const ShapeChange* shape = shape_key ? next.edits.shapes.find(static_cast<ShapeId>(shape_key - 1)) : nullptr;
  const std::optional<InstancePlace> place = scene.find_place(path);
  if (!place || (shape_key && (!shape || shape->is_removed))) return {};

  OverlayEntry entry{.shown = place->object, .controls = place->controls};
  if (shape) entry.content = shape->content;
  if (const auto* object = shape ? nullptr : next.edits.objects.find(place->object)) entry.content = *object;
  const Content* content = entry.content.get();
  entry.object = content ? &content->object : &scene.object(place->object);
  const Transform from_stored = (shape ? shape->transform : Transform{}) * Transform::translate(entry.object->anchor);
  entry.keys =
      composed(Transform::translate(-next.data.view.geometry.anchor), composed(place->world_from_object, from_stored));
  entry.record = {place->id, content ? content->first_shape : 0,
                  content ? content->only_shape : EditRecord::every_shape, place->controls.lit_by.value_or(0)};
  entry.emits = shape     ? shape->packed.first_light >= 0
                : content ? content->lamps.has_value()
                          : entry.object->light_parent >= 0;
  entry.is_seen = !entry.object->packed.box.empty() && place->controls.visibility.any() &&
                  (!shape || shape->appearance.visibility.any());
  entry.bound(next.data.packed->block.data());
  return entry;
}

std::shared_ptr<const MaterialStore> build_materials(const NextVersion& next) {
  const auto store = std::make_shared<MaterialStore>();
  const SceneLookup scene = next.scene();
  while (store->size() < scene.material_count()) {
    const auto id = static_cast<MaterialId>(store->size());
    const MaterialChange* change = next.edits.materials.find(id);
    store->add(scene.material(id), next.texture_store().size(), change ? change->shape_colors : ShapeColors{});
  }
  store->finish();
  return store;
}

}  // namespace

Scene NextVersion::finish() const {
  const auto next = std::make_shared<SceneData>(data);
  const auto built = std::make_shared<Edits>(edits);
  const PackedScene& packed = *data.packed;
  SceneView& view = next->view;
  next->edits = built;
  next->version = new_scene_version();
  if (outdated.sight) next->sight_version = next->version;

  if (textures) {
    const auto store = std::make_shared<TextureStore>(textures->reopened());
    store->finish();
    next->textures = store;
    view.textures = store->table();
  }
  if (outdated.materials) {
    next->materials = build_materials(*this);
    set_materials(*next->materials, view);
    view.has_tinted_shadows |= std::ranges::any_of(std::span(view.materials.shaders, view.materials.shader_count),
                                                   &ShaderRecord::passes_shadows);
  }

  bool relights = outdated.lights;
  if (!moved_instances.empty() || !moved_shapes.empty()) {
    Overlay::Entries entries;
    for (OverlayKey& key : outdated_keys(*this)) entries.try_emplace(std::move(key));
    tbb::parallel_for_each(entries, [&](auto& entry) { entry.second = entry_for(*this, entry.first); });
    relights |= built->overlay.update(data.packed, std::move(entries));
    built->overlay.describe(packed, view.geometry);
    next->sight_version = next->version;
  }
  if (!newly_hidden.empty()) {
    built->hidden = std::make_shared<const HiddenInstances>(view.geometry.edits, newly_hidden);
    built->hidden->describe(view.geometry.edits);
  }
  if (relights) {
    const auto lock = next->textures->keep_memory_limit();  // Textured lamps are weighed by lookups.
    built->lighting = std::make_shared<const Lighting>(*next, *built);
    built->lighting->describe(view.lights);
  }
  if (relights || outdated.patches || outdated.materials) {
    built->patches = std::make_shared<const ShapePatches>(packed, *built, *next->materials);
    built->patches->describe(view.geometry.edits);
    for (const ShapePatch& patch : built->patches->patches)
      view.has_tinted_shadows |= next->materials->passes_shadows(MaterialId{patch.material});
  }
  return Scene(next);
}

}  // namespace motu
