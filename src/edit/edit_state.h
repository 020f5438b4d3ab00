#pragma once
#include "edit/lighting.h"
#include "edit/next_version.h"
#include "scene/appearance.h"

namespace motu {

/// The steps that the calls of a `SceneEdit` share.
struct EditState : NextVersion {
  using Origin = ShapeChange::Origin;

  /// Doubles count ids exactly up to here.
  static constexpr double max_instance_ids = 0x1p53;

  Scene& target;

  explicit EditState(Scene& scene) : NextVersion(scene), target(scene) {}

  TextureId add_texture(const Texture& texture) {
    if (!textures) textures = data.textures->reopened();
    return textures->add(texture);
  }

  void change_material(MaterialId id, MaterialChange change) {
    check_parts(change.material, id);
    MaterialStore alone;  // Checks the rest.
    const bool passes = alone.passes_shadows(alone.add(change.material, texture_store().size(), change.shape_colors));
    if (passes && data.assemblies.size() > 0 && static_cast<std::size_t>(id) < scene().material_count())
      edits.outdates_leaves |= !passes_shadows(id);
    edits.materials.set(id, std::move(change));
    outdated.materials = true;
  }

  bool passes_shadows(MaterialId id) const {
    MaterialStore alone;
    return alone.passes_shadows(alone.add(scene().material(id), texture_store().size()));
  }

  MaterialId add_material(const Material& material, std::string_view name) {
    const auto id = static_cast<MaterialId>(scene().material_count());
    change_material(id, {material, {}, std::string(name)});
    ++edits.added_materials;
    return id;
  }

  MaterialChange material(MaterialId id) const {
    const MaterialChange* change = edits.materials.find(id);
    return change ? *change : MaterialChange{scene().material(id)};
  }

  void change_light(LightId id, const Light* light) {
    if (light) check_texture(*light, texture_store().size());
    outdated.lights |= motu::change_light(data, id, light, edits);
  }

  LightId add_light(const Light& light) {
    const auto id = static_cast<LightId>(data.packed->directory.lights.count + edits.added_lights);
    change_light(id, &light);
    ++edits.added_lights;
    return id;
  }

  /// Returns the first id that is free.
  std::uint64_t check_instance_ids(double more = 0) const {
    const double ids = scene().object(ObjectId::world).id_count + static_cast<double>(edits.added_instance_ids);
    if (ids + more > max_instance_ids)
      throw Error("the expanded hierarchy has room for {:.3g} instances; at most 2^53 can be edited", ids + more);
    return static_cast<std::uint64_t>(ids);
  }

  /// `change` gets the instance as it is.
  template <class Change>
  void change_instance(const InstancePath& path, const Change& change) {
    if (path.empty()) throw Error("the path is empty; expected that of an instance");
    check_instance_ids();
    InstancePlace place = scene().place(path);
    change(place.own);
    if (!edits.instances.find(path)) newly_hidden.push_back({place.id, place.index});
    outdated.lights |= scene().object(place.object).light_parent >= 0;
    keep_instance(path, std::move(place.own));
  }

  void keep_instance(const InstancePath& path, InstanceChange instance) {
    data.view.note_controls(instance.controls.visibility, instance.controls.lit_by.value_or(default_channels));
    edits.instances.set(path, std::move(instance));
    moved_instances.insert(path);
  }

  void remove_instance(const InstancePath& path) {
    change_instance(path, [](InstanceChange& instance) { instance.keys.clear(); });
    const std::uint64_t added_id = edits.instances.find(path)->added_id;
    if (added_id == 0) return;
    // An added one leaves no trace.
    edits.added_by_last_id.erase(added_id + static_cast<std::uint64_t>(scene().object(path[0].object).id_count) - 1);
    std::vector<InstancePath> within;
    edits.instances.visit_from(path, [&](const InstancePath& inner, const InstanceChange&) {
      if (is_within(inner, path)) within.push_back(inner);
      return is_within(inner, path);
    });
    for (const InstancePath& inner : within) edits.instances.erase(inner);
  }

  /// `is_moved` says that rays will find it elsewhere, or that other rays will.
  void keep_shape(ShapeId id, ShapeChange shape, bool is_moved) {
    note_appearance(shape.appearance, data.view);
    outdated.patches = true;
    outdated.sight |= is_moved;
    outdated.lights |= is_moved && shape.appearance.emission;
    if (is_moved && shape.has_entries()) moved_shapes[id] = shape.object;
    edits.shapes.set(id, std::move(shape));
  }

  /// Returns their content. Their ids start at its `first_shape`.
  std::shared_ptr<const Content> add_shapes(std::span<const NewShape> given, ObjectId object, Origin origin) {
    std::vector<NewShape> shapes(given.begin(), given.end());
    for (const NewShape& shape : shapes)
      check_appearance(shape.appearance, scene().material_count(), texture_store().size(), data.view.media.count);
    // Textures are added only once nothing can fail, so at first any id stands in.
    for (NewShape& shape : shapes) resolve_alpha(shape.appearance, [](const Texture&, float) { return TextureId{0}; });
    const auto first = static_cast<std::uint32_t>(scene().shape_count());
    const PackedShapes packed = pack_shapes(data.packed, shapes, object, first);

    for (std::uint32_t i = 0; i < shapes.size(); ++i) {
      Appearance appearance = given[i].appearance;
      resolve_alpha(appearance, [&](const Texture& texture, float) { return add_texture(texture); });
      const std::string_view name = std::exchange(appearance.name, {}), file = std::exchange(appearance.file, {});
      appearance.material_name = {};
      data.added_shape_names.set(first + i, std::string(name.empty() ? scene().name_of(appearance.material) : name));
      keep_shape(
          ShapeId{first + i},
          {origin, object, appearance, packed.shapes[i], packed.bounds[i], {}, packed.content, std::string(file)},
          origin == Origin::added);
    }
    edits.added_shapes += shapes.size();
    return packed.content;
  }
};

}  // namespace motu
