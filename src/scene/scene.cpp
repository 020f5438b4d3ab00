#include <atomic>

#include "scene/assembly.h"

namespace motu {

std::uint64_t new_scene_version() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

void set_materials(const MaterialStore& materials, SceneView& view) {
  view.materials = materials.table();
  view.has_media =
      std::ranges::any_of(std::span(view.materials.shaders, view.materials.shader_count), &ShaderRecord::is_water);
  view.has_subsurface = std::ranges::any_of(std::span(view.materials.shaders, view.materials.shader_count),
                                            &ShaderRecord::has_subsurface);
}

Scene make_scene(std::shared_ptr<const PackedScene> packed, MaterialStore materials, TextureStore textures) {
  const auto data = std::make_shared<SceneData>();
  data->view = packed->view;
  data->packed = std::move(packed);
  data->materials = std::make_shared<MaterialStore>(std::move(materials));
  data->textures = std::make_shared<TextureStore>(std::move(textures));
  set_materials(*data->materials, data->view);
  data->view.textures = data->textures->table();
  return Scene(data);
}

const SceneSummary& Scene::summary() const {
  return data_->frame_summary ? *data_->frame_summary : data_->packed->summary;
}
std::uint64_t Scene::version() const { return data_->version; }
std::uint64_t Scene::sight_version() const { return data_->sight_version; }
std::string_view Scene::object_name(ObjectId object) const { return data_->object_name(object); }
std::string_view Scene::shape_name(std::uint32_t shape) const { return data_->shape_name(shape); }

const PackedScene* SceneData::home_of_object(std::uint32_t id) const {
  if (packed->directory.has_object(id)) return packed.get();
  const Assembly* assembly = assembly_from(assemblies, id).get();
  return assembly && assembly->directory.has_object(id) ? assembly : nullptr;
}

const PackedScene* SceneData::home_of_shape(std::uint32_t id) const {
  if (packed->directory.has_shape(id)) return packed.get();
  const Assembly* assembly = assembly_from(assemblies_by_shape, id).get();
  return assembly && assembly->directory.has_shape(id) ? assembly : nullptr;
}

std::string_view SceneData::object_name(ObjectId object) const {
  const auto id = static_cast<std::uint32_t>(object);
  if (id == 0) return "world";
  // The imported world alone has no entry.
  if (const PackedScene* home = home_of_object(id))
    return home->summary.object_names[id - std::max(home->directory.first_object, 1u)];
  if (const std::string* name = added_object_names.find(id)) return *name;
  throw Error("there is no object {}", id);
}

std::string_view SceneData::shape_name(std::uint32_t shape) const {
  if (const PackedScene* home = home_of_shape(shape)) return home->names.of_shape(shape - home->directory.first_shape);
  if (const std::string* name = added_shape_names.find(shape)) return *name;
  throw Error("there is no shape {}", shape);
}

}  // namespace motu
