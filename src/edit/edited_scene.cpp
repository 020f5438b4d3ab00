#include "edit/edited_scene.h"

#include <ranges>

#include "edit/keys.h"
#include "scene/frames.h"
#include "scene/written_instance.h"

namespace motu {
namespace {

const Edits no_edits;

}  // namespace

EditedScene::EditedScene(const SceneData& scene) : EditedScene(*scene.packed, scene.edits ? *scene.edits : no_edits) {}

const ObjectEntry& EditedScene::object(ObjectId id) const {
  const auto number = static_cast<std::uint32_t>(id);
  if (number < directory_.objects.count) return directory_.objects[number];
  if (const auto* added = edits_.objects.find(id)) return (*added)->object;
  throw Error("there is no object {}", number);
}

const GroupEntry* EditedScene::find_group(const ObjectEntry& parent, ObjectId object) const {
  const std::span<const GroupEntry> groups = directory_.groups_of(parent);
  const auto found = std::ranges::lower_bound(groups, static_cast<std::uint32_t>(object), {}, &GroupEntry::object);
  return found != groups.end() && ObjectId{found->object} == object ? &*found : nullptr;
}

const std::byte* EditedScene::start_of(const ObjectEntry& object) const {
  return packed_.block.data() + object.packed.line * line_bytes;
}

std::uint32_t EditedScene::index_of(const ObjectEntry& parent, const GroupEntry& group, std::uint32_t copy) const {
  return WrittenInstance(start_of(parent), directory_.instances[group.first + copy]).instance->index;
}

InstanceChange EditedScene::read_instance(const ObjectEntry& parent, const GroupEntry& group,
                                          std::uint32_t copy) const {
  const std::byte* start = start_of(parent);
  const WrittenInstance written(start, directory_.instances[group.first + copy]);
  const Placement& placement = written.instance->placement;
  InstanceChange instance{.controls = {visibility_of(placement.visibility)}};
  if (placement.relinks) {
    const std::size_t word = reinterpret_cast<const ObjectHeader*>(start)->instance_channels;
    instance.controls.lit_by = reinterpret_cast<const std::uint32_t*>(start)[word + written.instance->index];
  }
  const auto add_key = [&](const Pose& pose) {
    instance.keys.push_back(Transform{pose.outward, pose.position + parent.anchor} *
                            Transform::translate(-directory_.objects[group.object].anchor));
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

std::optional<InstancePlace> EditedScene::find_place(const InstancePath& path) const {
  InstancePlace place;
  InstancePath so_far;
  for (const InstanceStep& step : path) {
    so_far.push_back(step);
    const ObjectEntry& parent = object(place.object);
    const GroupEntry* group = find_group(parent, step.object);
    const bool is_imported = group && step.copy < group->count;
    const InstanceChange* change = edits_.instances.find(so_far);
    if (change ? change->keys.empty() : !is_imported) return {};
    place.own = change ? *change : read_instance(parent, *group, step.copy);
    if (is_imported) place.index = index_of(parent, *group, step.copy);
    place.id += is_imported ? 1 + place.index * parent.id_stride : place.own.added_id;
    place.object = step.object;
    place.world_from_parent = std::move(place.world_from_object);
    place.world_from_object = composed(place.world_from_parent, place.own.keys);
    const InstanceControls& own = place.own.controls;
    place.controls.visibility = visibility_of(ray_kinds_of(place.controls.visibility) & ray_kinds_of(own.visibility));
    if (own.lit_by) place.controls.lit_by = own.lit_by;
  }
  return place;
}

InstancePlace EditedScene::place(const InstancePath& path) const {
  if (std::optional<InstancePlace> found = find_place(path)) return *std::move(found);
  throw Error("there is no copy {} of object {} at that place", path.back().copy,
              static_cast<std::uint32_t>(path.back().object));
}

std::optional<InstanceStep> EditedScene::find_index(const ObjectEntry& parent, std::uint64_t index) const {
  for (const GroupEntry& group : directory_.groups_of(parent)) {
    if (index < group.first_index || index > group.last_index) continue;
    const auto index_at = [&](std::uint32_t copy) { return index_of(parent, group, copy); };
    const std::uint32_t copy = *std::ranges::lower_bound(std::views::iota(0u, group.count), index, {}, index_at);
    if (index_at(copy) == index) return InstanceStep{ObjectId{group.object}, copy};
  }
  return {};
}

InstancePath EditedScene::path_of(std::uint64_t instance_id) const {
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
    const ObjectEntry& parent = object(path.empty() ? ObjectId::world : path.back().object);
    const std::optional<InstanceStep> step = find_index(parent, (within - 1) / parent.id_stride);
    if (!step) throw refusal();
    path.push_back(*step);
    within = (within - 1) % parent.id_stride;
  }
  if (!find_place(path)) throw refusal();
  return path;
}

std::uint32_t EditedScene::copies_in_world(ObjectId object) const {
  const GroupEntry* group = find_group(directory_.objects[0], object);
  const std::uint32_t* added = edits_.added_copies.find(object);
  return (group ? group->count : 0) + (added ? *added : 0);
}

std::vector<InstanceGroup> EditedScene::contents(ObjectId parent) const {
  std::vector<InstanceGroup> groups;
  for (const GroupEntry& group : directory_.groups_of(object(parent)))
    groups.push_back({ObjectId{group.object}, group.count});
  if (parent != ObjectId::world) return groups;
  edits_.added_copies.for_each([&](ObjectId object, std::uint32_t added) {
    auto group = std::ranges::lower_bound(groups, object, {}, &InstanceGroup::object);
    if (group == groups.end() || group->object != object) group = groups.insert(group, {object, 0});
    group->count += added;
  });
  return groups;
}

double EditedScene::count_places(ObjectId object, ObjectId within, std::map<ObjectId, double>& known) const {
  if (within == object) return 1;
  const auto [count, is_new] = known.try_emplace(within, 0);
  if (!is_new) return count->second;
  for (const InstanceGroup& group : contents(within))
    count->second += group.count * count_places(object, group.object, known);
  return count->second;
}

double EditedScene::count_places(ObjectId object) const {
  std::map<ObjectId, double> known;
  return count_places(object, ObjectId::world, known);
}

void EditedScene::for_each_place(ObjectId object, const InstancePath& start,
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

std::optional<ShapeChange> EditedScene::find_shape(ShapeId id) const {
  if (const ShapeChange* change = edits_.shapes.find(id))
    return change->is_removed ? std::nullopt : std::optional(*change);
  const auto number = static_cast<std::uint32_t>(id);
  const std::optional<Shape> shape = directory_.find_shape(number, packed_.block.data());
  if (!shape) return {};
  Appearance appearance{.material = MaterialId{shape->material},
                        .reversed = shape->reversed != 0,
                        .visibility = visibility_of(shape->visibility),
                        .color = TextureId{shape->color_texture},
                        .alpha = {1, TextureId{shape->alpha_texture}},
                        .lit_by = shape->lit_by};
  if (shape->emitter >= 0) appearance.emission = emission_of(packed_.view.lights, shape->emitter);
  return ShapeChange{ShapeChange::Origin::imported, ObjectId{directory_.shapes[number].object}, appearance, *shape,
                     directory_.bounds_of_world_shape(number).value_or(Bounds{})};
}

ShapeChange EditedScene::shape(ShapeId id) const {
  if (std::optional<ShapeChange> found = find_shape(id)) return *std::move(found);
  throw Error("there is no shape {}", static_cast<std::uint32_t>(id));
}

const Material& EditedScene::material(MaterialId id) const {
  if (const MaterialChange* change = edits_.materials.find(id)) return change->material;
  const auto number = static_cast<std::int32_t>(id);
  if (static_cast<std::size_t>(number) >= directory_.materials.count) throw Error("there is no material {}", number);
  return directory_.materials[number].material;
}

std::string_view EditedScene::name_of(MaterialId id) const {
  material(id);
  const auto index = static_cast<std::size_t>(id);
  if (index < directory_.materials.count) return packed_.names.name(directory_.materials[index].name);
  return edits_.materials.find(id)->name;
}

const PlainLight* EditedScene::find_light(LightId id) const {
  if (const std::optional<PlainLight>* change = edits_.lights.find(id)) return *change ? &**change : nullptr;
  const auto number = static_cast<std::uint32_t>(id);
  return number < directory_.lights.count ? &directory_.lights[number] : nullptr;
}

PlainLight EditedScene::light(LightId id) const {
  if (const PlainLight* found = find_light(id)) return *found;
  throw Error("there is no light {}", static_cast<std::uint32_t>(id));
}

void EditedScene::for_each_light(const std::function<void(LightId, const PlainLight&)>& visit) const {
  const auto imported = static_cast<std::uint32_t>(directory_.lights.count);
  for (std::uint32_t id = 0; id < imported; ++id)
    if (const PlainLight* light = find_light(LightId{id})) visit(LightId{id}, *light);
  edits_.lights.visit_from(LightId{imported}, [&](LightId id, const std::optional<PlainLight>& light) {
    visit(id, light.value());
    return true;
  });
}

int EditedScene::sky_of(LightId id, const EnvironmentTable& table) const {
  int sky = -1, found = -1;
  for_each_light([&](LightId other, const PlainLight& light) {
    if (const auto* own = std::get_if<SkyLight>(&light); !own || !own->has_map) return;
    for (++sky; table.skies[sky].width == 0;) ++sky;
    if (other == id) found = sky;
  });
  return found;
}

}  // namespace motu
