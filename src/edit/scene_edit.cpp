#include "motu/scene_edit.h"

#include <tbb/task_arena.h>

#include "edit/lighting.h"
#include "edit/next_version.h"
#include "scene/appearance.h"
#include "scene/instance_keys.h"
#include "shading/camera/camera_setup.h"

namespace motu {
namespace {

using Origin = ShapeChange::Origin;

/// Each place takes about a kilobyte.
constexpr double max_places_of_a_shape = 1 << 20;
/// Doubles count ids exactly up to here.
constexpr double max_instance_ids = 0x1p53;

std::vector<Transform> checked_keys(TransformKeys keys) {
  const std::span<const Transform> usable = usable_keys(keys);
  if (usable.empty()) throw Error("the transform is singular, NaN or beyond 1e12; expected one that can be inverted");
  return {usable.begin(), usable.end()};
}

}  // namespace

struct SceneEdit::State : NextVersion {
  Scene& target;

  explicit State(Scene& scene) : NextVersion(scene), target(scene) {}

  TextureId add_texture(const Texture& texture) {
    if (!textures) textures = data.textures->reopened();
    return textures->add(texture);
  }

  void change_material(MaterialId id, MaterialChange change) {
    MaterialStore().add(change.material, texture_store().size(), change.shape_colors);  // Checks it.
    edits.materials.set(id, std::move(change));
    outdated.materials = true;
  }

  MaterialChange material(MaterialId id) const {
    const MaterialChange* change = edits.materials.find(id);
    return change ? *change : MaterialChange{scene().material(id)};
  }

  void change_light(LightId id, const Light* light) {
    if (light) check_texture(*light, texture_store().size());
    outdated.lights |= motu::change_light(*data.packed, id, light, edits, data.view.lights);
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
      check_appearance(shape.appearance, scene().material_count(), texture_store().size());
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

SceneEdit::SceneEdit(Scene& scene) : state_(std::make_unique<State>(scene)) {}
SceneEdit::~SceneEdit() = default;

TextureId SceneEdit::add_texture(const Texture& texture) { return state_->add_texture(texture); }

void SceneEdit::set_texture(TextureId id, const Texture& texture) { set_textures({{id, texture}}); }

void SceneEdit::set_textures(const std::map<TextureId, Texture>& textures) {
  state_->textures = state_->texture_store().with(textures);
  state_->outdated.sight |= state_->data.view.has_cut_outs;
  state_->outdated.lights |= state_->data.view.lights.has_textures || state_->data.view.lights.has_shaping;
}

MaterialId SceneEdit::add_material(const Material& material, std::string_view name) {
  const auto id = static_cast<MaterialId>(state_->scene().material_count());
  state_->change_material(id, {material, {}, std::string(name)});
  ++state_->edits.added_materials;
  return id;
}

void SceneEdit::set_material(MaterialId id, const Material& material) {
  MaterialChange change = state_->material(id);
  change.material = material;
  state_->change_material(id, std::move(change));
}

void SceneEdit::set_shape_colors(MaterialId id, const ShapeColors& colors) {
  MaterialChange change = state_->material(id);
  change.shape_colors = colors;
  state_->change_material(id, std::move(change));
}

LightId SceneEdit::add_light(const Light& light) {
  const auto id = static_cast<LightId>(state_->data.packed->directory.lights.count + state_->edits.added_lights);
  state_->change_light(id, &light);
  ++state_->edits.added_lights;
  return id;
}

void SceneEdit::set_light(LightId id, const Light& light) {
  state_->scene().light(id);
  state_->change_light(id, &light);
}

void SceneEdit::remove(LightId id) {
  state_->scene().light(id);
  state_->change_light(id, nullptr);
}

void SceneEdit::set_camera(const Camera& camera) {
  const CameraStore checked(camera, 1, 1);
  std::vector<Camera>& cameras = state_->data.cameras;
  const auto found = std::ranges::find(cameras, camera.name, &Camera::name);
  (found == cameras.end() ? cameras.emplace_back() : *found) = camera;
}

ObjectId SceneEdit::add_object(std::string_view name, std::span<const NewShape> shapes) {
  const auto id = static_cast<ObjectId>(state_->scene().object_count());
  state_->edits.objects.set(id, state_->add_shapes(shapes, id, Origin::in_new_object));
  state_->data.added_object_names.set(static_cast<std::uint32_t>(id), std::string(name));
  return id;
}

InstancePath SceneEdit::add_instance(ObjectId object, TransformKeys world_from_object,
                                     const InstanceControls& controls) {
  const ObjectEntry& entry = state_->scene().object(object);
  if (object == ObjectId::world) throw Error("the world cannot be instanced; expected another object");
  if (!entry.is_shown) {
    throw Error("the imported scene does not show the object \"{}\", so it was not kept; expected one that it shows",
                state_->target.object_name(object));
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
  state_->change_instance(path, [&](InstanceChange& instance) { instance.keys = checked_keys(parent_from_object); });
}

void SceneEdit::set_controls(const InstancePath& path, const InstanceControls& controls) {
  state_->change_instance(path, [&](InstanceChange& instance) { instance.controls = controls; });
}

void SceneEdit::remove(const InstancePath& path) {
  state_->change_instance(path, [](InstanceChange& instance) { instance.keys.clear(); });
  Edits& edits = state_->edits;
  const std::uint64_t added_id = edits.instances.find(path)->added_id;
  if (added_id == 0) return;
  // An added one leaves no trace.
  edits.added_by_last_id.erase(added_id + static_cast<std::uint64_t>(state_->scene().object(path[0].object).id_count) -
                               1);
  std::vector<InstancePath> within;
  edits.instances.visit_from(path, [&](const InstancePath& inner, const InstanceChange&) {
    if (is_within(inner, path)) within.push_back(inner);
    return is_within(inner, path);
  });
  for (const InstancePath& inner : within) edits.instances.erase(inner);
}

ShapeId SceneEdit::add_shape(const NewShape& shape) {
  return ShapeId{state_->add_shapes({&shape, 1}, ObjectId::world, Origin::added)->first_shape};
}

ShapeId SceneEdit::replace(ShapeId id, const PlacedGeometry& geometry) {
  const ShapeChange old = state_->scene().shape(id);
  if (const double places = state_->scene().count_places(old.object); places > max_places_of_a_shape) {
    throw Error("the shape is shown {:.0f} times; at most {:.0f} can be replaced", places, max_places_of_a_shape);
  }
  // The directory lacks the imported instances of such an object, so the lamp would go out.
  if (old.origin == Origin::imported && old.object != ObjectId::world &&
      state_->scene().object(old.object).packed.box.empty()) {
    throw Error("the shape is part of an object of which no ray sees anything; expected one with a surface");
  }
  const auto number = static_cast<std::uint32_t>(id);
  const std::string name(old.origin == Origin::imported ? state_->target.shape_name(number)
                                                        : *state_->data.added_shape_names.find(number));
  NewShape shape{geometry, old.appearance};
  shape.appearance.name = name;
  const ShapeId added{state_->add_shapes({&shape, 1}, old.object, Origin::added)->first_shape};
  remove(id);
  return added;
}

void SceneEdit::remove(ShapeId id) {
  ShapeChange shape = state_->scene().shape(id);
  shape.is_removed = true;
  state_->keep_shape(id, shape, true);
  if (shape.origin != Origin::added) return;
  state_->edits.shapes.erase(id);
  state_->data.added_shape_names.erase(static_cast<std::uint32_t>(id));
}

void SceneEdit::set_transform(ShapeId id, const Transform& transform) {
  ShapeChange shape = state_->scene().shape(id);
  if (shape.object != ObjectId::world)
    throw Error("the shape is part of an instanced object; expected one of the world, or an instance");
  shape.transform = checked_keys(transform)[0];
  if (!shape.content) shape.content = gather_shape(state_->data.packed, static_cast<std::uint32_t>(id));
  state_->keep_shape(id, std::move(shape), true);
}

void SceneEdit::set_material(ShapeId id, MaterialId material, TextureId color) {
  ShapeChange shape = state_->scene().shape(id);
  shape.appearance.material = material;
  shape.appearance.color = color;
  check_appearance(shape.appearance, state_->scene().material_count(), state_->texture_store().size());
  state_->keep_shape(id, std::move(shape), false);
}

void SceneEdit::set_visibility(ShapeId id, const Visibility& visibility) {
  ShapeChange shape = state_->scene().shape(id);
  if (visibility == shape.appearance.visibility) return;
  if (shape.origin == Origin::imported && shape.packed.visibility == 0)
    throw Error("the shape was imported as a light alone, and has no surface to show; expected it to stay hidden");
  shape.appearance.visibility = visibility;
  state_->keep_shape(id, std::move(shape), true);
}

void SceneEdit::set_lit_by(ShapeId id, LightChannels channels) {
  ShapeChange shape = state_->scene().shape(id);
  shape.appearance.lit_by = channels;
  state_->keep_shape(id, std::move(shape), false);
}

void SceneEdit::set_emission(ShapeId id, const Emission& emission) {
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
  Scene& scene = state_->target = next;
  state_ = std::make_unique<State>(scene);
  return scene.version();
}

}  // namespace motu
