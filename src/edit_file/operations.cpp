#include "edit_file/operations.h"

#include <algorithm>
#include <numbers>

namespace motu::edit_file {
namespace {

constexpr std::size_t max_name_bytes = 256, max_fields_set = 64;

void check_new_name(const std::string& name) {
  if (name.empty() || name.size() > max_name_bytes)
    refuse("name", readable(name), fmt::format("1 to {} bytes", max_name_bytes));
}

/// How deep a field's value can be: an object, a path, a step and a numbered name.
bool is_shallow(const Json& value, int depth = 4) {
  return !value.is_structured() || (depth > 0 && std::all_of(value.begin(), value.end(), [&](const Json& item) {
                                      return is_shallow(item, depth - 1);
                                    }));
}

/// Nulls drop their keys.
void merge_fields(Json& set, const Json& patch) {
  expect_object(patch, "set");
  if (patch.size() > max_fields_set)
    throw Error("\"set\" has {} keys; expected at most {}", patch.size(), max_fields_set);
  if (patch.contains("file")) throw Error("\"file\" cannot be set from here; write it in the edit file");
  for (auto item = patch.begin(); item != patch.end(); ++item) {
    if (!is_shallow(*item)) refuse(readable(item.key().substr(0, max_name_bytes)), *item, "a field's value");
    if (item->is_null()) {
      set.erase(item.key());
    } else {
      set[item.key()] = *item;
    }
  }
}

/// The fields that put a thing at `goal`, in its parent's space.
Json fields_to_move(const Target& target, const Thing& thing, const Transform& goal) {
  const Placement* placement = placement_of(thing);
  if (!placement) throw Error("the {} cannot be moved", phrase_of(target));
  const auto* light = std::get_if<LightThing>(&thing);
  if (!light || !std::holds_alternative<DistantLight>(light->light)) return placement->fields_to_reach(goal);
  const Vec3d towards = -normalize(goal.linear.z);
  return {{"towards_light", json_of(Vec3d{rounded(towards.x), rounded(towards.y), rounded(towards.z)})}};
}

/// For a new light at `from`, which makes white at `to` about as bright as 1.
Json fields_to_shine(const Target& target, const Thing& thing, const Vec3d& from, const Vec3d& to) {
  const double distance = length(to - from), size = distance / 5;
  if (!std::isnormal(distance)) throw Error(R"("from" is {} from "to"; expected two different points)", distance);
  if (!placement_of(thing)) return Json::object();
  Transform goal{facing(to - from), from};
  double intensity = std::numbers::pi;
  if (const auto* lamp = std::get_if<ShapeThing>(&thing)) {
    goal.linear = goal.linear * size;
    intensity *=
        distance * distance / (size * size * (lamp->form == ShapeThing::Form::quad ? 1 : std::numbers::pi / 4));
  } else if (!placement_of(thing)->freedom().position_key.empty()) {
    intensity *= distance * distance;
  }
  Json set = fields_to_move(target, thing, goal);
  set["intensity"] = Json::parse(fmt::format("{:.3g}", std::min(intensity, 1e18)));
  return set;
}

class Performer {
 public:
  Performer(const Json& operation, EditedScene& scene, Change& change)
      : operation_(operation), scene_(scene), change_(change) {}

  Outcome set() {
    const Json& patch = member(operation_, "set");
    const Target target = own_target();
    Entry entry = scene_.entry_for(target);
    merge_fields(entry.set, patch);
    if (patch.contains("kind")) drop_unfit_fields(entry, patch);
    scene_.put(std::move(entry), patch, change_);
    const Json& visible = member(patch, "visible");
    return done(patch.size() != 1 || !patch.contains("visible") ? "Edit" : visible == false ? "Hide" : "Show", target);
  }

  Outcome move() {
    const Target target = own_target();
    const Transform matrix = read_matrix(member(operation_, "matrix"), "matrix");
    Entry entry = scene_.entry_for(target);
    const Thing thing = present_thing(entry);
    const Json patch =
        fields_to_move(entry.target, thing, scene_.world_from_parent(entry.target, thing).inverse() * matrix);
    merge_fields(entry.set, patch);
    scene_.put(std::move(entry), patch, change_);
    return done("Move", target);
  }

  Outcome add() {
    static constexpr std::string_view kinds[] = {"point",  "spot",     "distant", "sky", "quad",   "disk",
                                                 "sphere", "material", "checker", "mix", "product"};
    Entry entry{.add = std::string(kinds[read_choice(member(operation_, "kind"), "kind", kinds)])};
    const bool shines = entry.kind() == Target::Kind::light || entry.kind() == Target::Kind::shape;
    entry.target = new_target(shines && entry.add != "sky" ? entry.add + " light" : entry.add);
    if (operation_.contains("from") || operation_.contains("to")) {
      entry.set = fields_to_shine(entry.target, new_thing(entry.add), read_point(member(operation_, "from"), "from"),
                                  read_point(member(operation_, "to"), "to"));
    }
    if (operation_.contains("set")) merge_fields(entry.set, operation_["set"]);
    scene_.put(entry, entry.set, change_);
    return done("Add", entry.target);
  }

  Outcome duplicate() {
    const Entry source = scene_.entry_for(own_target());
    const Thing thing = present_thing(source);
    if (!can_duplicate(source, thing)) throw Error("the {} cannot be duplicated", phrase_of(source.target));
    Entry copy{new_target(label_of(source.target).substr(0, max_name_bytes) + " copy"), source.add, source.of,
               source.set};
    if (source.add.empty()) {
      copy.add = "copy";
      copy.of = source.target;
    }
    if (source.target.kind == Target::Kind::instance) lift_to_world(source.target, thing, copy);
    const std::vector<SharedEntry> within = scene_.entries_within(source.target);
    scene_.put(copy, {}, change_);
    for (const SharedEntry& entry : within) copy_inner_entry(*entry, source.target, copy.target);
    if (operation_.contains("assign_to")) assign(read_target(operation_["assign_to"], "assign_to"), copy.target);
    return {copy.target, "Duplicate " + label_of(source.target)};
  }

  Outcome remove() {
    const Target target = own_target().without_place();
    const Entry entry = scene_.entry_for(target);
    if (entry.add.empty()) present_thing(entry);
    if (!can_remove(entry)) throw Error("the {} cannot be removed", phrase_of(target));
    if (entry.add.empty()) {
      scene_.put({.target = target, .removes = true, .note = entry.note}, {}, change_);
    } else {
      scene_.forget(target, change_);
    }
    return {std::nullopt, "Remove " + label_of(target)};
  }

  Outcome reset() {
    const Target target = own_target();
    const Record* record = scene_.find(target);
    if (!record) {
      scene_.settle();
      scene_.original(scene_.entry_for(target));
    }
    const bool stays = !record || (record->binding && record->entry->add.empty());
    scene_.forget(target, change_);
    return {stays ? std::optional(target) : std::nullopt, "Reset " + label_of(target)};
  }

 private:
  static Outcome done(std::string_view verb, const Target& target) {
    return {target, fmt::format("{} {}", verb, label_of(target))};
  }

  Target own_target() const { return read_target(member(operation_, "target"), "target"); }

  Thing present_thing(const Entry& entry) const {
    if (scene_.is_removed(entry.target)) throw Error("the {} was removed", phrase_of(entry.target));
    return scene_.edited(entry);
  }

  /// A name that only stray entries use is taken too, or they would come to life when the file is next read.
  Target new_target(const std::string& usual_name) const {
    const auto is_free = [&](const Target& target) {
      return scene_.entries_within(target).empty() && !scene_.user_of(target);
    };
    if (operation_.contains("name")) {
      Target target{.added = unescaped(read_text(operation_["name"], "name"))};
      check_new_name(target.added);
      if (!is_free(target)) refuse("name", operation_["name"], "one that no other addition has");
      return target;
    }
    Target target{.added = usual_name};
    for (int number = 2; !is_free(target); ++number) target.added = fmt::format("{} {}", usual_name, number);
    return target;
  }

  /// A new kind of material lacks some fields of the old.
  void drop_unfit_fields(Entry& entry, const Json& patch) const {
    Thing thing = scene_.original(entry);
    Fields fields(entry.set, &scene_);
    edit_thing(thing, fields);
    for (const auto& [key, problem] : fields.problems())
      if (!patch.contains(key)) entry.set.erase(key);
  }

  /// A copy stands in the world, wherever its source does.
  void lift_to_world(const Target& source, const Thing& thing, Entry& copy) const {
    copy.of = Target{.path = scene_.catalog().steps_of(scene_.source_path(source)), .kind = Target::Kind::instance};
    for (const char* key : {"position", "rotation", "scale", "shear"}) copy.set.erase(key);
    const Transform goal = scene_.world_from_parent(source, thing) * placement_of(thing)->transform();
    merge_fields(copy.set, fields_to_move(source, scene_.original(copy), goal));
  }

  void copy_inner_entry(Entry entry, const Target& source, const Target& copy) {
    if (entry.target == source || !scene_.find(entry.target)->binding) return;
    entry.target.added = copy.added;
    entry.target.path.erase(entry.target.path.begin(), entry.target.path.begin() + std::ssize(source.path));
    entry.line = 0;
    if (!scene_.is_removed(entry.target)) scene_.put(std::move(entry), {}, change_);
  }

  /// The shape looks as it did, with its own colour too.
  void assign(const Target& shape, const Target& material) {
    Entry entry = scene_.entry_for(shape);
    const Thing thing = present_thing(entry);
    Json patch = {{"material", json_of(material)}};
    if (const auto* own = std::get_if<ShapeThing>(&thing); own && own->color) patch["has_own_color"] = true;
    merge_fields(entry.set, patch);
    scene_.put(std::move(entry), patch, change_);
  }

  const Json& operation_;
  EditedScene& scene_;
  Change& change_;
};

}  // namespace

bool can_duplicate(const Entry& entry, const Thing& thing) {
  if (std::holds_alternative<CameraThing>(thing)) return false;
  if (!entry.add.empty()) return true;
  if (const auto* light = std::get_if<LightThing>(&thing)) {
    const auto* sky = std::get_if<EnvironmentLight>(&light->light);
    return !sky || !sky->map;
  }
  return std::holds_alternative<InstanceThing>(thing) || std::holds_alternative<MaterialThing>(thing);
}

bool can_remove(const Entry& entry) {
  const Target::Kind kind = entry.target.kind;
  return !entry.add.empty() || kind == Target::Kind::instance || kind == Target::Kind::shape ||
         kind == Target::Kind::light;
}

Outcome perform(const Json& operation, EditedScene& scene, Change& change) {
  static constexpr std::string_view names[] = {"set", "move", "add", "duplicate", "remove", "reset"};
  static constexpr Outcome (Performer::* actions[])() = {&Performer::set,       &Performer::move,   &Performer::add,
                                                         &Performer::duplicate, &Performer::remove, &Performer::reset};
  expect_object(operation, "operation");
  const auto action = actions[read_choice(member(operation, "op"), "op", names)];
  if (action != &Performer::reset) scene.settle();  // Resets in a row share one rebuild.
  return (Performer(operation, scene, change).*action)();
}

Outcome save_view(const Camera& camera, EditedScene& scene, Change& change) {
  check_new_name(camera.name);
  const Transform& view = camera.world_from_camera;
  if (!view.inverse().is_finite()) throw Error("the camera's transform is flat; expected one that can be inverted");
  Entry entry = scene.entry_for({.kind = Target::Kind::camera, .name = {camera.name}});
  entry.add = "camera";
  entry.set = Placement().fields_to_reach(view);
  entry.set["fov"] = rounded(camera.fov_degrees);
  entry.set["fov_axis"] = camera.fov_axis == Camera::FovAxis::horizontal ? "horizontal" : "shorter";
  entry.set["lens_radius"] = rounded(camera.lens_radius);
  entry.set["focus_distance"] = rounded(camera.focus_distance);
  entry.set["shutter"] = Json::array({camera.shutter_open, camera.shutter_close});
  if (camera.orthographic) entry.set["orthographic"] = *camera.orthographic;
  if (camera.panorama != Camera::Panorama::none)
    entry.set["panorama"] = camera.panorama == Camera::Panorama::equal_area ? "equal_area" : "equirectangular";
  if (camera.near_clip != 0 || std::isfinite(camera.far_clip))
    entry.set["clipping"] = Json::array({camera.near_clip, std::min(camera.far_clip, farthest_clip)});
  if (camera.exposure_scale != 1) entry.set["exposure_scale"] = camera.exposure_scale;
  if (const auto& w = camera.window) entry.set["window"] = Json::array({w->left, w->right, w->bottom, w->top});
  scene.put(entry, entry.set, change);
  return {entry.target, "Save " + label_of(entry.target)};
}

}  // namespace motu::edit_file
