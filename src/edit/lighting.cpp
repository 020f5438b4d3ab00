#include "edit/lighting.h"

#include "scene/assembly.h"

namespace motu {
namespace {

/// The sky once the light `id` is `changed`, which is null unless it is then an environment.
std::shared_ptr<const EnvironmentStore> revised_sky(const SceneLookup& before, LightId id,
                                                    const EnvironmentLight* changed, const Edits& edits,
                                                    const EnvironmentTable& table) {
  std::map<LightId, EnvironmentLight> skies;
  before.for_each_light([&](LightId other, const PlainLight& light) {
    if (other != id && std::holds_alternative<SkyLight>(light))
      skies[other] = std::get<EnvironmentLight>(full_light(light));
  });
  if (changed) skies[id] = *changed;

  std::vector<EnvironmentStore::Revision> revisions;
  for (auto& [other, sky] : skies) {
    const bool keeps_map = other != id || (sky.map && sky.map->texels.empty());
    if (keeps_map) sky.map = nullptr;
    revisions.push_back({sky, keeps_map ? before.sky_of(other, table) : -1});
  }
  return std::make_shared<const EnvironmentStore>(revisions, table, edits.sky);
}

}  // namespace

Light full_light(const PlainLight& light, const SkyRecord* sky) {
  const auto full = [&]<class Kind>(const Kind& kind) -> Light {
    if constexpr (std::same_as<Kind, SkyLight>) {
      const auto map = sky ? std::make_shared<const Image>(sky->width, sky->height) : nullptr;
      return EnvironmentLight{kind.scale,    map,          kind.encoding, kind.mapping, kind.world_from_light,
                              kind.controls, kind.nearest, kind.portal};
    } else {
      return kind;
    }
  };
  return std::visit(full, light);
}

bool change_light(SceneData& scene, LightId id, const Light* light, Edits& edits) {
  const SceneLookup before(scene, edits);
  LightTable& table = scene.view.lights;
  const PlainLight* old_light = before.find_light(id);
  const auto* old = std::get_if<SkyLight>(old_light);
  const auto* environment = std::get_if<EnvironmentLight>(light);
  if (environment && environment->map && environment->map->texels.empty() &&
      !(old && old->has_map && old->encoding == environment->encoding && old->mapping == environment->mapping)) {
    throw Error("an environment map has no texels; expected some, or the light's own map, encoding and mapping");
  }
  const bool changes_others = (old_light && !old) || (light && !environment);
  const std::optional<PlainLight> plain = light ? std::optional(plain_light(*light)) : std::nullopt;
  if (plain) LightStore().add(full_light(*plain));  // Checks it.
  if (old || environment) {
    edits.sky = revised_sky(before, id, environment, edits, table.sky);
    edits.sky->describe(table);
  }
  if (environment) table.note_controls(environment->controls);
  const bool was_imported = static_cast<std::size_t>(id) < scene.packed->directory.lights.count;
  plain || was_imported ? edits.lights.set(id, plain) : edits.lights.erase(id);
  return changes_others;
}

Lighting::Lighting(const SceneData& scene, const Edits& edits)
    : store(scene.packed->view.lights, scene.packed->light_sources),
      imported_objects_(scene.packed->directory.objects.count) {
  const PackedScene& packed = *scene.packed;
  const SceneLookup lookup(scene, edits);
  lookup.for_each_light([&](LightId, const PlainLight& light) {
    if (!std::holds_alternative<SkyLight>(light)) store.add(full_light(light));
  });

  LightHierarchy hierarchy(packed.view.lights, packed.light_sources.hierarchy);
  const auto packed_parent = [&](std::uint32_t object) {
    const std::int32_t first = packed.directory.has_object(object) ? 0 : assembled.lower_bound(object)->second.object;
    return first + lookup.object(ObjectId{object}).light_parent;
  };
  const std::int32_t world = hierarchy.open_parent();
  scene.assemblies.for_each([&](std::uint32_t last, const std::shared_ptr<const Assembly>& assembly) {
    if (assembly->lit.size() == 0) return;
    LightStore::Offsets own = store.add_shapes(assembly->light_store);
    own.object = assembly->lit.add_to(hierarchy, store, own.light, packed_parent);
    assembled[last] = own;
  });
  hierarchy.reopen(world);

  std::map<const Content*, std::int32_t> parents;
  const auto parent_of = [&](const Content& content) {
    const auto [parent, is_new] = parents.try_emplace(&content);
    if (!is_new) return parent->second;
    const Vec3d& anchor = content.object.anchor;
    if (content.lamps) {
      offsets[&content] = store.add_object(*content.lamps, anchor);
      return parent->second = hierarchy.add_leaf(offsets[&content].object);
    }
    const std::int32_t first_light = edits.shapes.find(ShapeId{content.only_shape})->packed.first_light;
    return parent->second = hierarchy.add_leaf(store.make_object(store.lights_of_shape(first_light), anchor));
  };
  edits.overlay.lamps().for_each([&](std::uint32_t link, const auto& entry) {
    hierarchy.add_instance(
        {link, entry->record.id, entry->controls.visibility.bounce, true},
        entry->content ? parent_of(*entry->content) : packed_parent(static_cast<std::uint32_t>(entry->shown)),
        entry->keys);
  });

  edits.shapes.for_each([&](ShapeId, const ShapeChange& shape) {
    const auto [emitter, first_light] = indices_of(shape);
    if (emitter < 0) return;
    Emission emission = shape.appearance.emission.value();
    if (shape.is_removed) emission.radiance = {0, 0, 0};
    store.set_textures(emitter, emission.texture, shape.appearance.alpha.texture);
    store.set_emitter(emitter, first_light, emission, shape.appearance.visibility.bounce);
  });
  const SceneView& view = scene.view;
  store.finish(view.textures, std::move(hierarchy), view.geometry.anchor, view.geometry.edits);
}

std::pair<std::int32_t, std::int32_t> Lighting::indices_of(const ShapeChange& shape) const {
  const Shape& packed = shape.packed;
  if (packed.emitter < 0) return {-1, -1};
  const auto shifted = [&](const LightStore::Offsets& by) {
    return std::pair(by.emitter + packed.emitter, by.light + packed.first_light);
  };
  if (shape.origin != ShapeChange::Origin::imported) {
    const auto found = offsets.find(shape.content.get());
    return found == offsets.end() ? std::pair(-1, -1) : shifted(found->second);
  }
  const auto object = static_cast<std::uint32_t>(shape.object);
  if (object < imported_objects_) return {packed.emitter, packed.first_light};
  return shifted(assembled.lower_bound(object)->second);
}

void Lighting::describe(LightTable& table) const {
  constexpr int environment = static_cast<int>(LightGroup::environment);
  const LightTable old = std::exchange(table, store.table());
  table.sky = old.sky;
  table.samples[environment] = old.samples[environment];
  table.has_environment = old.has_environment;
  table.has_linking |= old.has_linking;
  table.has_controls |= old.has_controls;
  table.has_styled_shadows |= old.has_styled_shadows;
  table.has_shadow_linking |= old.has_shadow_linking;
}

}  // namespace motu
