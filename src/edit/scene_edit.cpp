#include "motu/scene_edit.h"

#include <tbb/task_arena.h>

#include "edit/assemble.h"
#include "edit/edit_calls.h"
#include "scene/instance_keys.h"
#include "shading/camera/camera_setup.h"

namespace motu {
namespace {

using Origin = ShapeChange::Origin;

/// Each place takes about a kilobyte.
constexpr double max_places_of_a_shape = 1 << 20;

std::vector<Transform> checked_keys(TransformKeys keys) {
  const std::span<const Transform> usable = usable_keys(keys);
  if (usable.empty()) throw Error("the transform is singular, NaN or beyond 1e12; expected one that can be inverted");
  return {usable.begin(), usable.end()};
}

}  // namespace

bool can_place(TransformKeys keys) {
  return !keys.empty() && keys.size() <= max_keys && mirror_alike(keys) && !usable_keys(keys).empty();
}

struct SceneEdit::State : EditState {
  using EditState::EditState;

  CallNotes notes{target};  ///< Every call that changes the scene must leave one, or a cluster's workers miss it.
};

SceneEdit::SceneEdit(Scene& scene) : state_(std::make_unique<State>(scene)) {}
SceneEdit::~SceneEdit() = default;

TextureId SceneEdit::add_texture(const Texture& texture) {
  const auto note = state_->notes.note<calls::AddTexture>(texture);
  return state_->add_texture(texture);
}

void SceneEdit::set_texture(TextureId id, const Texture& texture) { set_textures({{id, texture}}); }

void SceneEdit::set_textures(const std::map<TextureId, Texture>& textures) {
  const auto note = state_->notes.note<calls::SetTextures>(textures);
  state_->textures = state_->texture_store().with(textures);
  state_->outdated.sight |= state_->data.view.has_cut_outs;
  state_->outdated.lights |= state_->data.view.lights.has_textures || state_->data.view.lights.has_shaping;
}

MaterialId SceneEdit::add_material(const Material& material, std::string_view name) {
  const auto note = state_->notes.note<calls::AddMaterial>(material, name);
  return state_->add_material(material, name);
}

void SceneEdit::set_material(MaterialId id, const Material& material) {
  const auto note = state_->notes.note<calls::SetMaterial>(id, material);
  MaterialChange change = state_->material(id);
  change.material = material;
  state_->change_material(id, std::move(change));
}

void SceneEdit::set_shape_colors(MaterialId id, const ShapeColors& colors) {
  const auto note = state_->notes.note<calls::SetShapeColors>(id, colors);
  MaterialChange change = state_->material(id);
  change.shape_colors = colors;
  state_->change_material(id, std::move(change));
}

LightId SceneEdit::add_light(const Light& light) {
  const auto note = state_->notes.note<calls::AddLight>(light);
  return state_->add_light(light);
}

void SceneEdit::set_light(LightId id, const Light& light) {
  const auto note = state_->notes.note<calls::SetLight>(id, light);
  state_->scene().light(id);
  state_->change_light(id, &light);
}

void SceneEdit::remove(LightId id) {
  const auto note = state_->notes.note<calls::RemoveLight>(id);
  state_->scene().light(id);
  state_->change_light(id, nullptr);
}

void SceneEdit::set_camera(const Camera& camera) {
  const auto note = state_->notes.note<calls::SetCamera>(camera);
  const CameraStore checked(camera, 1, 1);
  std::vector<Camera>& cameras = state_->data.cameras;
  const auto found = std::ranges::find(cameras, camera.name, &Camera::name);
  (found == cameras.end() ? cameras.emplace_back() : *found) = camera;
}

ObjectId SceneEdit::add_object(std::string_view name, std::span<const NewShape> shapes) {
  const auto note = state_->notes.note<calls::AddObject>(name, shapes);
  const auto id = static_cast<ObjectId>(state_->scene().object_count());
  state_->edits.objects.set(id, state_->add_shapes(shapes, id, Origin::in_new_object));
  state_->data.added_object_names.set(static_cast<std::uint32_t>(id), std::string(name));
  ++state_->edits.added_objects;
  return id;
}

ObjectId SceneEdit::add_assembly(std::string_view name, const std::function<void(SceneSink&)>& fill,
                                 Diagnostics& findings) {
  const auto note = state_->notes.note<calls::BeginAssembly>(name);
  return assemble(*state_, name, state_->notes.noting(fill), findings);
}

void SceneEdit::remove(ObjectId object) {
  const auto note = state_->notes.note<calls::RemoveObject>(object);
  remove_objects(*state_, object);
}

InstancePath SceneEdit::add_instance(ObjectId object, TransformKeys world_from_object,
                                     const InstanceControls& controls) {
  const auto note = state_->notes.note<calls::AddInstance>(object, world_from_object, controls);
  const ObjectEntry& entry = state_->scene().object(object);
  if (object == ObjectId::world) throw Error("the world cannot be instanced; expected another object");
  if (!entry.is_shown) {
    throw Error("the imported scene does not show the object \"{}\", so it was not kept; expected one that it shows",
                state_->data.object_name(object));
  }
  Edits& edits = state_->edits;
  const std::uint64_t id = state_->check_instance_ids(entry.id_count), ids = static_cast<std::uint64_t>(entry.id_count);
  const InstanceStep step{object, state_->scene().copies_in_world(object)};
  state_->keep_instance({step}, {checked_keys(world_from_object), controls, id});
  const std::uint32_t* copies = edits.added_copies.find(object);
  edits.added_copies.set(object, copies ? *copies + 1 : 1);
  edits.added_by_last_id.set(id + ids - 1, step);
  edits.added_instance_ids += ids;
  return {step};
}

void SceneEdit::set_transform(const InstancePath& path, TransformKeys parent_from_object) {
  const auto note = state_->notes.note<calls::MoveInstance>(path, parent_from_object);
  state_->change_instance(path, [&](InstanceChange& instance) { instance.keys = checked_keys(parent_from_object); });
}

void SceneEdit::set_controls(const InstancePath& path, const InstanceControls& controls) {
  const auto note = state_->notes.note<calls::SetControls>(path, controls);
  state_->change_instance(path, [&](InstanceChange& instance) { instance.controls = controls; });
}

void SceneEdit::remove(const InstancePath& path) {
  const auto note = state_->notes.note<calls::RemoveInstance>(path);
  state_->remove_instance(path);
}

ShapeId SceneEdit::add_shape(const NewShape& shape) {
  const auto note = state_->notes.note<calls::AddShape>(shape);
  return ShapeId{state_->add_shapes({&shape, 1}, ObjectId::world, Origin::added)->first_shape};
}

ShapeId SceneEdit::replace(ShapeId id, const PlacedGeometry& geometry) {
  const auto note = state_->notes.note<calls::ReplaceShape>(id, geometry);
  const ShapeChange old = state_->scene().shape(id);
  if (const double places = state_->scene().count_places(old.object); places > max_places_of_a_shape) {
    throw Error("the shape is shown {:.0f} times; at most {:.0f} can be replaced", places, max_places_of_a_shape);
  }
  // The directory lacks the imported instances of such an object, so the lamp would go out.
  if (old.origin == Origin::imported && old.object != ObjectId::world &&
      state_->scene().object(old.object).packed.box.empty()) {
    throw Error("the shape is part of an object of which no ray sees anything; expected one with a surface");
  }
  const std::string name(state_->data.shape_name(static_cast<std::uint32_t>(id)));
  NewShape shape{geometry, old.appearance};
  shape.appearance.name = name;
  const ShapeId added{state_->add_shapes({&shape, 1}, old.object, Origin::added)->first_shape};
  remove(id);
  return added;
}

void SceneEdit::remove(ShapeId id) {
  const auto note = state_->notes.note<calls::RemoveShape>(id);
  ShapeChange shape = state_->scene().shape(id);
  shape.is_removed = true;
  state_->keep_shape(id, shape, true);
  if (shape.origin != Origin::added) return;
  state_->edits.shapes.erase(id);
  state_->data.added_shape_names.erase(static_cast<std::uint32_t>(id));
}

void SceneEdit::set_transform(ShapeId id, const Transform& transform) {
  const auto note = state_->notes.note<calls::MoveShape>(id, transform);
  ShapeChange shape = state_->scene().shape(id);
  if (shape.object != ObjectId::world)
    throw Error("the shape is part of an instanced object; expected one of the world, or an instance");
  shape.transform = checked_keys(transform)[0];
  if (!shape.content) shape.content = gather_shape(state_->data.packed, static_cast<std::uint32_t>(id));
  state_->keep_shape(id, std::move(shape), true);
}

void SceneEdit::set_material(ShapeId id, MaterialId material, TextureId color) {
  const auto note = state_->notes.note<calls::SetShapeMaterial>(id, material, color);
  ShapeChange shape = state_->scene().shape(id);
  shape.appearance.material = material;
  shape.appearance.color = color;
  check_appearance(shape.appearance, state_->scene().material_count(), state_->texture_store().size(),
                   state_->data.view.media.count);
  state_->keep_shape(id, std::move(shape), false);
}

void SceneEdit::set_visibility(ShapeId id, const Visibility& visibility) {
  const auto note = state_->notes.note<calls::SetVisibility>(id, visibility);
  ShapeChange shape = state_->scene().shape(id);
  if (visibility == shape.appearance.visibility) return;
  if (shape.origin == Origin::imported && shape.packed.visibility == 0)
    throw Error("the shape was imported as a light alone, and has no surface to show; expected it to stay hidden");
  shape.appearance.visibility = visibility;
  state_->keep_shape(id, std::move(shape), true);
}

void SceneEdit::set_lit_by(ShapeId id, LightChannels channels) {
  const auto note = state_->notes.note<calls::SetLitBy>(id, channels);
  ShapeChange shape = state_->scene().shape(id);
  shape.appearance.lit_by = channels;
  state_->keep_shape(id, std::move(shape), false);
}

void SceneEdit::set_emission(ShapeId id, const Emission& emission) {
  const auto note = state_->notes.note<calls::SetEmission>(id, emission);
  ShapeChange shape = state_->scene().shape(id);
  std::optional<Emission>& own = shape.appearance.emission;
  if (!own) throw Error("the shape emits no light; expected a lamp");
  if (own->texture != emission.texture) throw Error("the lamp is given another texture; expected the one that it has");
  check_texture(emission.shaping.profile, state_->texture_store().size());
  LightStore().add_emitter(emission);  // Checks it.
  own = emission;
  state_->keep_shape(id, std::move(shape), false);
  state_->outdated.lights = true;
}

std::uint64_t SceneEdit::commit() {
  // Isolated, or while it waits for its own tasks this thread might take up a frame's.
  const Scene next = tbb::this_task_arena::isolate([&] { return state_->finish(); });
  Scene& scene = state_->target = state_->notes.commit(next);
  state_ = std::make_unique<State>(scene);
  return scene.version();
}

}  // namespace motu
