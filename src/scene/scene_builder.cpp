#include "motu/scene.h"
#include "scene/appearance.h"
#include "scene/area_lights.h"
#include "scene/packing_sink.h"
#include "scene/stand_ins/stand_ins.h"

namespace motu {

struct SceneBuilder::State final : PackingSink {
  State(const std::shared_ptr<PackedScene>& scene, Diagnostics& diagnostics, const BuilderOptions& options)
      : PackingSink(scene, scene->view, diagnostics, options) {}

  TextureId add_texture(const Texture& texture) override { return textures.add(texture); }

  MaterialId add_material(const Material& material, std::string_view name) override {
    check_parts(material, static_cast<MaterialId>(materials.size()));
    const MaterialId id = materials.add(material, textures.size());
    scene_->directory_store.add_material(material, scene_->name_store.keep(name));
    return id;
  }

  void add_light(const Light& light) override {
    check_texture(light, textures.size());
    scene_->light_store.add(light);
    scene_->directory_store.add_light(light);
  }

  MediumId add_medium(const Medium& medium) override {
    const MediumId id = scene_->medium_store.add(medium);
    ++scene_->view.media.count;
    return id;
  }

  void surround_cameras(MediumId medium) override {
    check_medium(medium, scene_->view.media.count);
    scene_->view.media.of_cameras = number_of(medium);
  }

  std::size_t material_count() const override { return materials.size(); }
  std::size_t texture_count() const override { return textures.size(); }
  bool passes_shadows(MaterialId material) override { return materials.passes_shadows(material); }
  std::uint32_t name_of(MaterialId material) override {
    return scene_->directory_store.name_of_material(static_cast<std::int32_t>(material));
  }
  void add_lamps(std::span<const std::uint32_t> order) override {
    add_area_lights(drafts_, order, scene_->light_store, textures.table(), diagnostics_);
  }

  Scene finish() {
    materials.finish();
    textures.set_memory_limit(0);  // The least, for weighing lamps. Each render sets its own.
    textures.finish();
    const PackedTotals totals = pack();

    PackedObject& world = drafts_[0].packed;
    if (world.box.empty()) {
      // Zeros are a header, and a root with no children.
      world.line = scene_->block.append(1 + sizeof(Node) / line_bytes);
      world.root = make_ref(1, Kind::node);
    }
    GeometryView& geometry = scene_->view.geometry;
    const StandIns stand_ins = wants_stand_ins ? add_stand_ins(drafts_, scene_->block) : StandIns{};
    scene_->block.shrink_to_fit();
    geometry.block = scene_->block.data();
    geometry.world = scene_->block.data() + world.line * line_bytes;
    geometry.root = world.root;
    geometry.anchor = drafts_[0].anchor;
    geometry.levels = world.levels;
    geometry.stack_depth = world.stack_depth + world.levels * stand_ins.stack_depth;
    geometry.stand_ins = stand_ins.table;
    geometry.has_tags = totals.has_tags;
    geometry.deforms = totals.deforms;
    geometry.moves = totals.moves;
    scene_->view.lights = scene_->light_store.table();
    scene_->light_sources = scene_->light_store.sources();

    SceneSummary& summary = scene_->summary;
    scene_->medium_store.describe(scene_->view.media);
    scene_->view.media.scene_diameter = static_cast<float>(length(summary.upper - summary.lower));
    summary.bytes.media = scene_->medium_store.bytes();
    summary.bytes.stand_ins = stand_ins.bytes;
    summary.materials = materials.size();
    summary.textures = textures.size();
    summary.bytes.textures = textures.bytes();
    return make_scene(scene_, std::move(materials), std::move(textures));
  }

  MaterialStore materials;
  TextureStore textures;
  bool wants_stand_ins = false;
};

SceneBuilder::SceneBuilder(Diagnostics& diagnostics, const BuilderOptions& options)
    : state_(std::make_unique<State>(std::make_shared<PackedScene>(), diagnostics, options)) {
  state_->wants_stand_ins = options.lod;
}
SceneBuilder::~SceneBuilder() = default;

TextureId SceneBuilder::add_texture(const Texture& texture) { return state_->add_texture(texture); }

MaterialId SceneBuilder::add_material(const Material& material, std::string_view name) {
  return state_->add_material(material, name);
}

void SceneBuilder::add_light(const Light& light) { state_->add_light(light); }
MediumId SceneBuilder::add_medium(const Medium& medium) { return state_->add_medium(medium); }
void SceneBuilder::surround_cameras(MediumId medium) { state_->surround_cameras(medium); }
ObjectId SceneBuilder::add_object(std::string_view name) { return state_->add_object(name); }
void SceneBuilder::close_object(ObjectId object) { state_->close_object(object); }
void SceneBuilder::keep_object(ObjectId object, double uses) { state_->keep_object(object, uses); }

void SceneBuilder::add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                            const Appearance& appearance) {
  state_->add_mesh(parent, mesh, parent_from_mesh, appearance);
}

void SceneBuilder::add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                              const Appearance& appearance) {
  state_->add_curves(parent, curves, parent_from_curves, appearance);
}

void SceneBuilder::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                              const Appearance& appearance) {
  state_->add_sphere(parent, radius, parent_from_sphere, appearance);
}

void SceneBuilder::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                            const Appearance& appearance) {
  state_->add_disk(parent, radius, parent_from_disk, appearance);
}

void SceneBuilder::add_revolution(ObjectId parent, const Revolution& revolution,
                                  const Transform& parent_from_revolution, const Appearance& appearance) {
  state_->add_revolution(parent, revolution, parent_from_revolution, appearance);
}

void SceneBuilder::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                                const InstanceControls& controls) {
  state_->add_instance(parent, object, parent_from_object, controls);
}

Scene SceneBuilder::finish() { return std::exchange(state_, nullptr)->finish(); }

}  // namespace motu
