#include "edit/scene_lookup.h"

#include <ranges>

#include "edit/keys.h"
#include "scene/frames.h"
#include "scene/written_instance.h"

namespace motu {
namespace {

const Edits no_edits;

}  // namespace

SceneLookup::SceneLookup(const SceneData& scene) : SceneLookup(scene, scene.edits ? *scene.edits : no_edits) {}

const ObjectEntry& SceneLookup::object(ObjectId id) const {
  const auto number = static_cast<std::uint32_t>(id);
  if (const PackedScene* home = scene_.home_of_object(number)) return home->directory.object(number);
  if (const auto* added = edits_.objects.find(id)) return (*added)->object;
  throw Error("there is no object {}", number);
}

/// An object, for the instances that were packed in it.
struct SceneLookup::Parent {
  const ObjectEntry& entry;
  const Directory& directory;
  const std::byte* start;

  std::span<const GroupEntry> groups() const { return directory.groups_of(entry); }

  const GroupEntry* find_group(ObjectId object) const {
    const std::span<const GroupEntry> all = groups();
    const auto found = std::ranges::lower_bound(all, static_cast<std::uint32_t>(object), {}, &GroupEntry::object);
    return found != all.end() && ObjectId{found->object} == object ? &*found : nullptr;
  }

  WrittenInstance written(const GroupEntry& group, std::uint32_t copy) const {
    return {start, directory.instances[group.first + copy]};
  }

  std::optional<InstanceStep> find_index(std::uint64_t index) const {
    for (const GroupEntry& group : groups()) {
      if (index < group.first_index || index > group.last_index) continue;
      const auto index_at = [&](std::uint32_t copy) { return written(group, copy).instance->index; };
      const std::uint32_t copy = *std::ranges::lower_bound(std::views::iota(0u, group.count), index, {}, index_at);
      if (index_at(copy) == index) return InstanceStep{ObjectId{group.object}, copy};
    }
    return {};
  }
};

SceneLookup::Parent SceneLookup::parent(ObjectId id) const {
  const ObjectEntry& entry = object(id);
  const PackedScene* home = scene_.home_of_object(static_cast<std::uint32_t>(id));
  return {entry, home ? home->directory : directory_, scene_.packed->block.data() + entry.packed.line * line_bytes};
}

InstanceChange SceneLookup::read_instance(const Parent& parent, const GroupEntry& group, std::uint32_t copy) const {
  const std::byte* start = parent.start;
  const WrittenInstance written = parent.written(group, copy);
  const Placement& placement = written.instance->placement;
  InstanceChange instance{.controls = {visibility_of(placement.visibility)}};
  if (placement.relinks) {
    const std::size_t word = reinterpret_cast<const ObjectHeader*>(start)->instance_channels;
    instance.controls.lit_by = reinterpret_cast<const std::uint32_t*>(start)[word + written.instance->index];
  }
  const auto add_key = [&](const Pose& pose) {
    instance.keys.push_back(Transform{pose.outward, pose.position + parent.entry.anchor} *
                            Transform::translate(-object(ObjectId{group.object}).anchor));
  };
  const auto add_end = [&](const MovingInstance& segment, double s) {
    Pose pose(segment.instance.placement);
    pose.advance(segment, s);
    add_key(pose);
  };
  written.segments.empty() ? add_key(Pose(placement)) : add_end(written.segments[0], -0.5);
  for (const MovingInstance& segment : written.segments) add_end(segment, 0.5);
  return instance;
}

std::optional<InstancePlace> SceneLookup::find_place(const InstancePath& path) const {
  InstancePlace place;
  InstancePath so_far;
  for (const InstanceStep& step : path) {
    so_far.push_back(step);
    const Parent around = parent(place.object);
    const GroupEntry* group = around.find_group(step.object);
    const bool is_imported = group && step.copy < group->count;
    const InstanceChange* change = edits_.instances.find(so_far);
    if (change ? change->keys.empty() : !is_imported) return {};
    place.own = change ? *change : read_instance(around, *group, step.copy);
    if (is_imported) place.index = around.written(*group, step.copy).instance->index;
    place.id += is_imported ? 1 + place.index * around.entry.id_stride : place.own.added_id;
    place.object = step.object;
    place.world_from_parent = std::move(place.world_from_object);
    place.world_from_object = composed(place.world_from_parent, place.own.keys);
    const InstanceControls& own = place.own.controls;
    place.controls.visibility = visibility_of(ray_kinds_of(place.controls.visibility) & ray_kinds_of(own.visibility));
    if (own.lit_by) place.controls.lit_by = own.lit_by;
  }
  return place;
}

InstancePlace SceneLookup::place(const InstancePath& path) const {
  if (std::optional<InstancePlace> found = find_place(path)) return *std::move(found);
  throw Error("there is no copy {} of object {} at that place", path.back().copy,
              static_cast<std::uint32_t>(path.back().object));
}

InstancePath SceneLookup::path_of(std::uint64_t instance_id) const {
  const auto refusal = [&] { return Error("there is no instance {}", instance_id); };
  InstancePath path;
  std::uint64_t within = instance_id;
  if (static_cast<double>(instance_id) >= directory_.objects[0].id_count) {
    edits_.added_by_last_id.visit_from(instance_id, [&](std::uint64_t, const InstanceStep& step) {
      path.push_back(step);
      return false;
    });
    if (path.empty() || place(path).id > instance_id) throw refusal();
    within -= place(path).id;
  }
  while (within > 0) {
    const Parent around = parent(path.empty() ? ObjectId::world : path.back().object);
    const std::optional<InstanceStep> step = around.find_index((within - 1) / around.entry.id_stride);
    if (!step) throw refusal();
    path.push_back(*step);
    within = (within - 1) % around.entry.id_stride;
  }
  if (!find_place(path)) throw refusal();
  return path;
}

std::uint32_t SceneLookup::copies_in_world(ObjectId object) const {
  const GroupEntry* group = parent(ObjectId::world).find_group(object);
  const std::uint32_t* added = edits_.added_copies.find(object);
  return (group ? group->count : 0) + (added ? *added : 0);
}

std::vector<InstanceGroup> SceneLookup::contents(ObjectId within) const {
  std::vector<InstanceGroup> groups;
  for (const GroupEntry& group : parent(within).groups()) groups.push_back({ObjectId{group.object}, group.count});
  if (within != ObjectId::world) return groups;
  edits_.added_copies.for_each([&](ObjectId object, std::uint32_t added) {
    auto group = std::ranges::lower_bound(groups, object, {}, &InstanceGroup::object);
    if (group == groups.end() || group->object != object) group = groups.insert(group, {object, 0});
    group->count += added;
  });
  return groups;
}

double SceneLookup::count_places(ObjectId object, ObjectId within, std::map<ObjectId, double>& known) const {
  if (within == object) return 1;
  const auto [count, is_new] = known.try_emplace(within, 0);
  if (!is_new) return count->second;
  for (const InstanceGroup& group : contents(within))
    count->second += group.count * count_places(object, group.object, known);
  return count->second;
}

double SceneLookup::count_places(ObjectId object) const {
  std::map<ObjectId, double> known;
  return count_places(object, ObjectId::world, known);
}

void SceneLookup::for_each_place(ObjectId object, const InstancePath& start,
                                 const std::function<void(const InstancePath&)>& visit) const {
  std::map<ObjectId, double> known;
  InstancePath path = start;
  const std::function<void(ObjectId)> enter = [&](ObjectId within) {
    if (within == object) return visit(path);
    for (const InstanceGroup& group : contents(within)) {
      if (count_places(object, group.object, known) == 0) continue;
      for (path.push_back({group.object, 0}); path.back().copy < group.count; ++path.back().copy) enter(group.object);
      path.pop_back();
    }
  };
  enter(start.empty() ? ObjectId::world : start.back().object);
}

std::optional<ShapeChange> SceneLookup::find_shape(ShapeId id) const {
  if (const ShapeChange* change = edits_.shapes.find(id))
    return change->is_removed ? std::nullopt : std::optional(*change);
  const auto number = static_cast<std::uint32_t>(id);
  const PackedScene* home = scene_.home_of_shape(number);
  const std::optional<Shape> shape = home ? home->directory.find_shape(number, home->block.data()) : std::nullopt;
  if (!shape) return {};
  Appearance appearance{
      .material = MaterialId{shape->material},
      .reversed = shape->reversed != 0,
      .visibility = visibility_of(shape->visibility),
      .color = TextureId{shape->color_texture},
      .alpha = {1, TextureId{shape->alpha_texture}},
      .lit_by = shape->lit_by,
      .media = {medium_numbered(shape->front_medium), medium_numbered(shape->back_medium), shape->hollow != 0},
      .tangent_rule = shape->tangent_rule};
  if (shape->emitter >= 0) appearance.emission = emission_of(home->view.lights, shape->emitter);
  return ShapeChange{ShapeChange::Origin::imported, ObjectId{home->directory.shape(number).object}, appearance, *shape,
                     directory_.bounds_of_world_shape(number).value_or(Bounds{})};
}

ShapeChange SceneLookup::shape(ShapeId id) const {
  if (std::optional<ShapeChange> found = find_shape(id)) return *std::move(found);
  throw Error("there is no shape {}", static_cast<std::uint32_t>(id));
}

const Material& SceneLookup::material(MaterialId id) const {
  if (const MaterialChange* change = edits_.materials.find(id)) return change->material;
  const auto number = static_cast<std::int32_t>(id);
  if (static_cast<std::size_t>(number) >= directory_.materials.count) throw Error("there is no material {}", number);
  return directory_.materials[number].material;
}

std::string_view SceneLookup::name_of(MaterialId id) const {
  material(id);
  const auto index = static_cast<std::size_t>(id);
  if (index < directory_.materials.count) return scene_.packed->names.name(directory_.materials[index].name);
  return edits_.materials.find(id)->name;
}

const PlainLight* SceneLookup::find_light(LightId id) const {
  if (const std::optional<PlainLight>* change = edits_.lights.find(id)) return *change ? &**change : nullptr;
  const auto number = static_cast<std::uint32_t>(id);
  return number < directory_.lights.count ? &directory_.lights[number] : nullptr;
}

PlainLight SceneLookup::light(LightId id) const {
  if (const PlainLight* found = find_light(id)) return *found;
  throw Error("there is no light {}", static_cast<std::uint32_t>(id));
}

void SceneLookup::for_each_light(const std::function<void(LightId, const PlainLight&)>& visit) const {
  const auto imported = static_cast<std::uint32_t>(directory_.lights.count);
  for (std::uint32_t id = 0; id < imported; ++id)
    if (const PlainLight* light = find_light(LightId{id})) visit(LightId{id}, *light);
  edits_.lights.visit_from(LightId{imported}, [&](LightId id, const std::optional<PlainLight>& light) {
    visit(id, light.value());
    return true;
  });
}

int SceneLookup::sky_of(LightId id, const EnvironmentTable& table) const {
  int sky = -1, found = -1;
  for_each_light([&](LightId other, const PlainLight& light) {
    if (const auto* own = std::get_if<SkyLight>(&light); !own || !own->has_map) return;
    for (++sky; table.skies[sky].width == 0;) ++sky;
    if (other == id) found = sky;
  });
  return found;
}

}  // namespace motu
