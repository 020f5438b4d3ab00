#include <fmt/format.h>

#include <map>

#include "math/motion.h"
#include "motu/memory.h"
#include "motu/scene.h"
#include "scene/appearance.h"
#include "scene/area_lights.h"
#include "scene/curve_intake.h"
#include "scene/early_packer.h"
#include "scene/frames.h"
#include "scene/hierarchy.h"
#include "scene/instance_keys.h"
#include "scene/memory_ledger.h"
#include "scene/mesh_intake.h"
#include "scene/object_packing.h"
#include "scene/scene_data.h"

namespace motu {

struct SceneBuilder::State {
  Diagnostics& diagnostics;
  BuilderOptions options;
  std::shared_ptr<PackedScene> scene = std::make_shared<PackedScene>();
  MaterialStore materials;
  TextureStore textures;
  Drafts drafts{{"world", 0}};
  EarlyPacker early_packer{scene->block, options};
  MemoryLedger ledger{options.memory ? static_cast<double>(*options.memory) : free_memory()};
  std::map<float, TextureId> constant_alphas;
  std::map<std::string, std::uint32_t, std::less<>> files{{"", 0}};

  DraftObject& draft(ObjectId id) {
    const auto index = static_cast<std::size_t>(id);
    if (index >= drafts.size()) throw Error("there is no object {}", index);
    return drafts[index];
  }

  DraftObject& open_draft(ObjectId id) {
    if (draft(id).closed) throw Error("the object \"{}\" is closed", draft(id).name);
    return draft(id);
  }

  Shape make_shape(Appearance appearance) {
    check_appearance(appearance, materials.size(), textures.size());
    const std::int32_t emitter = appearance.emission ? scene->light_store.add_emitter(*appearance.emission) : -1;
    resolve_alpha(appearance, [&](const Texture& texture, float value) {
      const auto [known, is_new] = constant_alphas.try_emplace(value);
      if (is_new) known->second = textures.add(texture);
      return known->second;
    });
    note_appearance(appearance, scene->view);
    const TextureId alpha = appearance.alpha.texture;
    const bool tints = materials.passes_shadows(appearance.material);
    scene->view.has_tinted_shadows |= tints;
    return {.material = static_cast<std::int32_t>(appearance.material),
            .emitter = emitter,
            .first_light = -1,
            .id = static_cast<std::uint32_t>(scene->name_store.shapes()),
            .color_texture = static_cast<std::int32_t>(appearance.color),
            .alpha_texture = static_cast<std::int32_t>(alpha),
            .lit_by = appearance.lit_by,
            .reversed = appearance.reversed,
            .face_level = Shape::no_grid,
            .flipped = appearance.reversed,
            .visibility = ray_kinds_of(appearance.visibility),
            .see_through = alpha != TextureId::none || tints};
  }

  /// Calls `Bounds add(object, shape)` unless the shape has no effect on the picture.
  template <class Add>
  void add_shape(ObjectId parent, const Appearance& appearance, const Add& add) {
    DraftObject& object = open_draft(parent);
    const Shape shape = make_shape(appearance);
    const Bounds bounds = shape.visibility || shape.emitter >= 0 ? add(object, shape) : Bounds{};
    NameStore& names = scene->name_store;
    DirectoryStore& directory = scene->directory_store;
    names.add_shape(appearance.name.empty() ? directory.name_of_material(shape.material) : names.keep(appearance.name));
    auto file = files.find(appearance.file);
    if (file == files.end()) file = files.emplace(appearance.file, files.size()).first;
    directory.add_shape({object.id, file->second}, bounds);
    ledger.update(drafts, object);
  }

  void add_quadric(ObjectId parent, bool is_disk, double radius, const Transform& parent_from_shape,
                   const Appearance& appearance) {
    const char* kind = is_disk ? "disk" : "sphere";
    if (!(radius >= 0)) throw Error("the {}'s radius is {}; expected 0 or more", kind, radius);
    Transform transform = parent_from_shape * Transform::scale({radius, radius, radius});
    if (is_disk) {
      // Only the side that z points to matters, so a disk may be flattened along it.
      Matrix3<double>& linear = transform.linear;
      const Vec3d normal = cross(linear.x, linear.y);
      linear.z = normal * std::copysign(1 / std::sqrt(length(normal)), linear.determinant() < 0 ? -1. : 1.);
    }
    add_shape(parent, appearance, [&](DraftObject& object, const Shape& shape) {
      if (!is_placeable(transform)) {
        diagnostics.report(Finding::fallback, {},
                           fmt::format("a {} that is flat, NaN or beyond 1e12 was left out", kind));
        return Bounds{};
      }
      object.quadrics.push_back({transform, static_cast<std::uint32_t>(object.geometry.shapes.size()), is_disk});
      object.geometry.shapes.push_back(shape);
      return object.quadrics.back().bounds();
    });
  }

  /// An object that was packed about an anchor, and then given an instance that turns it about its origin, becomes the
  /// local frame of a new one.
  void restore_origin(std::uint32_t id, std::vector<std::uint32_t>& order) {
    DraftObject& object = drafts[id];
    if (!object.pivots || object.anchor == Vec3d{0, 0, 0}) return;
    DraftObject& frame = drafts[add_local_frame(drafts, object)];
    std::swap(frame.anchor, object.anchor);
    std::swap(frame.packed, object.packed);
    object.shapes_line = frame.packed.line;
    order.push_back(id);
  }

  void pack() {
    const std::vector<std::uint32_t> shown = resolve_hierarchy(drafts, diagnostics, scene->summary);
    number_instances(drafts, shown);
    early_packer.finish(drafts);
    std::vector<std::uint32_t> order;
    for (const std::uint32_t id : shown) {
      drafts[id].packed_early ? restore_origin(id, order) : settle_frames(drafts, id, order);
    }
    for (DraftObject& object : drafts) {
      if (object.uses == 0) object.free_parts();
    }
    add_area_lights(drafts, order, scene->light_store, textures.table(), diagnostics);
    scene->directory_store.add_lamps(drafts, order);
    allow_cuts(drafts, order);
    pack_objects(drafts, order, scene->block, options.piece_primitives);
    if (drafts[0].packed.levels > max_levels) {
      throw Error("instances are nested {} deep and turn an object that is far from its origin; expected at most {}",
                  max_instance_depth, max_instance_depth - 1);
    }
  }
};

SceneBuilder::SceneBuilder(Diagnostics& diagnostics, const BuilderOptions& options)
    : state_(std::make_unique<State>(diagnostics, options)) {}
SceneBuilder::~SceneBuilder() = default;

TextureId SceneBuilder::add_texture(const Texture& texture) { return state_->textures.add(texture); }

MaterialId SceneBuilder::add_material(const Material& material, std::string_view name) {
  const MaterialId id = state_->materials.add(material, state_->textures.size());
  state_->scene->directory_store.add_material(material, state_->scene->name_store.keep(name));
  return id;
}

void SceneBuilder::add_light(const Light& light) {
  check_texture(light, state_->textures.size());
  state_->scene->light_store.add(light);
  state_->scene->directory_store.add_light(light);
}

ObjectId SceneBuilder::add_object(std::string_view name) {
  state_->scene->summary.object_names.emplace_back(name);
  state_->drafts.emplace_back(std::string(name), state_->drafts.size());
  return static_cast<ObjectId>(state_->drafts.size() - 1);
}

void SceneBuilder::close_object(ObjectId object) {
  DraftObject& draft = state_->draft(object);
  if (draft.closed) return;
  draft.close();
  state_->early_packer.offer(draft);
  draft.geometry.positions.shrink_to_fit();
  draft.geometry.normals.shrink_to_fit();
  draft.geometry.uvs.shrink_to_fit();
  draft.geometry.quads.shrink_to_fit();
  draft.geometry.later.shrink_to_fit();
}

void SceneBuilder::keep_object(ObjectId object, double) { state_->draft(object); }

void SceneBuilder::add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                            const Appearance& appearance) {
  check_mesh(mesh);
  state_->add_shape(parent, appearance, [&](DraftObject& object, const Shape& shape) {
    if (const std::uint64_t left_out = take_mesh(object, mesh, parent_from_mesh, shape)) {
      state_->diagnostics.report(Finding::fallback, {},
                                 "a triangle with a corner that is NaN or beyond 1e12 was left out", left_out);
    }
    const bool is_kept = !object.meshes.empty() && object.geometry.shapes[object.meshes.back().shape].id == shape.id;
    return is_kept ? object.meshes.back().bounds : Bounds{};
  });
}

void SceneBuilder::add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                              const Appearance& appearance) {
  check_curves(curves);
  if (appearance.emission) throw Error("curves cannot emit light; expected a mesh, a sphere or a disk");
  state_->add_shape(parent, appearance, [&](DraftObject& object, const Shape& shape) {
    return take_curves(object, curves, parent_from_curves, shape, state_->diagnostics);
  });
}

void SceneBuilder::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                              const Appearance& appearance) {
  state_->add_quadric(parent, false, radius, parent_from_sphere, appearance);
}

void SceneBuilder::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                            const Appearance& appearance) {
  state_->add_quadric(parent, true, radius, parent_from_disk, appearance);
}

void SceneBuilder::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                                const InstanceControls& controls) {
  DraftObject& draft = state_->open_draft(parent);
  DraftObject& shown = state_->draft(object);
  const std::span<const Transform> keys = usable_keys(parent_from_object);
  if (keys.empty()) {
    state_->diagnostics.report(Finding::fallback, {},
                               "an instance whose transform is singular, NaN or beyond 1e12 was left out");
    return;
  }

  // Rounding would make a nearly singular map another one.
  const Matrix3<double>& linear = keys[0].linear;
  const double squares = dot(linear.x, linear.x) * dot(linear.y, linear.y) * dot(linear.z, linear.z);
  const bool may_round = shown.is_centred && linear.determinant() * linear.determinant() > 0.01 * squares;
  draft.add_instance(static_cast<std::uint32_t>(object), may_round, keys, controls);
  for (const Transform& key : keys.subspan(1)) shown.pivots |= key.linear != keys[0].linear;
  state_->scene->view.note_controls(controls.visibility, controls.lit_by.value_or(default_channels));
  state_->ledger.update(state_->drafts, draft);
}

Scene SceneBuilder::finish() {
  const std::unique_ptr<State> state = std::move(state_);
  PackedScene& scene = *state->scene;
  Drafts& drafts = state->drafts;
  state->materials.finish();
  state->textures.set_memory_limit(0);  // The least, for weighing lamps. Each render sets its own.
  state->textures.finish();

  state->pack();
  scene.directory_store.add_objects(drafts, 1 + scene.summary.object_names.size(), scene.block.data());

  DraftObject& world = drafts[0];
  if (world.packed.box.empty()) {
    // Zeros are a header, and a root with no children.
    world.packed.line = scene.block.append(1 + sizeof(Node) / line_bytes);
    world.packed.root = make_ref(1, Kind::node);
  }
  PackedTotals totals;
  for (const DraftObject& object : drafts) totals.add(object.packed.totals);
  scene.block.shrink_to_fit();
  GeometryView& geometry = scene.view.geometry;
  geometry.block = scene.block.data();
  geometry.world = scene.block.data() + world.packed.line * line_bytes;
  geometry.root = world.packed.root;
  geometry.anchor = world.anchor;
  geometry.levels = world.packed.levels;
  geometry.stack_depth = world.packed.stack_depth;
  geometry.has_tags = totals.has_tags;
  geometry.deforms = totals.deforms;
  geometry.moves = scene.summary.moves = totals.moves;
  scene.view.lights = scene.light_store.table();
  scene.light_sources = scene.light_store.sources();
  scene.names = scene.name_store.table();
  scene.directory = scene.directory_store.table();
  scene.files.resize(state->files.size());
  for (const auto& [file, index] : state->files) scene.files[index] = file;

  SceneSummary& summary = scene.summary;
  summary.bytes = totals.bytes;
  summary.materials = state->materials.size();
  summary.textures = state->textures.size();
  summary.lights = scene.light_store.size();
  summary.bytes.textures = state->textures.bytes();
  summary.bytes.lights = scene.light_store.bytes();
  summary.bytes.directory = scene.name_store.bytes() + scene.directory_store.bytes() + scene.light_store.source_bytes();
  if (!world.packed.box.empty()) {
    summary.lower = world.anchor + to_vec3(world.packed.box.lower).as<double>();
    summary.upper = world.anchor + to_vec3(world.packed.box.upper).as<double>();
  }
  return make_scene(state->scene, std::move(state->materials), std::move(state->textures));
}

}  // namespace motu
