#include "edit_file/inspector.h"

#include "edit_file/operations.h"

namespace motu::edit_file {
namespace {

using Kind = Target::Kind;

bool is_placed(const Target& target) { return !target.added.empty() || !target.path.empty(); }

/// The instance that a shape was selected in, if the scene still shows it there.
std::optional<Target> place_of(const EditedScene& scene, const Target& shape) {
  if (shape.kind != Kind::shape || !shape.object || !is_placed(shape)) return std::nullopt;
  Target place = shape.instance_at(shape.path.size());
  try {
    const ObjectId object = scene.source_path(place).back().object;
    if (scene.is_removed(place) || object != scene.catalog().object_id(*shape.object)) return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  return place;
}

Json link_to(const Target& target) { return {{"label", label_of(target)}, {"target", json_of(target)}}; }

std::string path_text(const Target& instance) {
  std::string text = readable(instance.added);
  for (std::size_t depth = 1; depth <= instance.path.size(); ++depth)
    text += (text.empty() ? "" : " / ") + label_of(instance.instance_at(depth));
  return text;
}

std::optional<WorldBox> bounds_of(const EditedScene& scene, const Target& target) {
  const Outline outline(scene.scene());
  const ThingId id = scene.id_of(target);
  if (const auto* path = std::get_if<InstancePath>(&id)) return outline.instance(*path).bounds;
  if (const auto* shape = std::get_if<ShapeId>(&id); shape && !target.object) return outline.shape(*shape).bounds;
  return std::nullopt;
}

bool is_near_box(const Vec3d& point, const WorldBox& box) {
  const Vec3d centre = (box.lower + box.upper) / 2.;
  return length(point - centre) <= length(box.upper - centre);
}

Json gizmo_of(const EditedScene& scene, const Target& target) {
  const Thing thing = scene.edited(scene.entry_for(target));
  const Placement* placement = placement_of(thing);
  if (!placement) return nullptr;
  const Transform matrix = scene.world_from_parent(target, thing) * placement->transform();
  const Placement::Freedom& freedom = placement->freedom();
  Json modes = Json::array(), pivot;
  if (!freedom.position_key.empty()) {
    modes.push_back("move");
    // A set's element often has its origin at the world's, far from anything that it shows.
    const std::optional<WorldBox> box = bounds_of(scene, target);
    pivot =
        json_of(box && !is_near_box(matrix.translation, *box) ? (box->lower + box->upper) / 2. : matrix.translation);
  }
  if (freedom.turns) modes.push_back("rotate");
  if (freedom.scales && target.kind != Kind::camera) modes.push_back("scale");
  return {{"target", json_of(target)}, {"matrix", json_of(matrix)}, {"pivot", pivot}, {"modes", modes}};
}

/// Fills one description.
class Inspector {
 public:
  Inspector(const EditedScene& scene, const Target& target) : scene_(scene), target_(target) {
    json_["target"] = json_of(target);
    json_["kind"] = "edit";
    json_["label"] = label_of(target);
    for (const char* list : {"facts", "parents", "sections"}) json_[list] = Json::array();
    for (const char* unknown : {"bounds", "gizmo"}) json_[unknown] = nullptr;
  }

  Json description() {
    const Record* record = scene_.find(target_);
    if (target_.kind == Kind::object) {
      describe_object();
    } else if (record && !record->binding) {
      add_section(target_, "edit", record->problem)["actions"].push_back("reset");
    } else {
      describe_thing();
    }
    return std::move(json_);
  }

 private:
  void add_fact(std::string_view label, const std::string& text) {
    if (!text.empty()) json_["facts"].push_back(Json{{"label", label}, {"text", text}});
  }

  void set_bounds(const std::optional<WorldBox>& box) {
    if (box) json_["bounds"] = {{"lower", json_of(box->lower)}, {"upper", json_of(box->upper)}};
  }

  Json& add_section(const Target& target, std::string_view kind, const std::string& note) {
    Json& section = json_["sections"].emplace_back(link_to(target));
    section["kind"] = kind;
    for (const char* list : {"actions", "notes", "fields"}) section[list] = Json::array();
    if (!note.empty()) section["notes"].push_back(note);
    return section;
  }

  void add_note(const std::string& note) { json_["sections"].back()["notes"].push_back(note); }

  /// Adds its section, and returns it as it is.
  Thing add_editor(const Target& target) {
    const Entry entry = scene_.entry_for(target);
    const Record* record = scene_.find(target);
    Thing thing = scene_.original(entry);
    Json& section = add_section(target, shown_kind(scene_, target), record ? record->problem : "");
    if (scene_.is_removed(entry.target)) {
      add_note(entry.removes ? "It was removed. Reset brings it back." : "An instance around it was removed.");
    } else {
      Fields fields(entry.set, &scene_, &section["fields"]);
      edit_thing(thing, fields);
      if (can_duplicate(entry, thing)) section["actions"].push_back("duplicate");
      if (can_remove(entry)) section["actions"].push_back("remove");
    }
    if (record && entry.add.empty()) section["actions"].push_back("reset");
    return thing;
  }

  void add_parents(const Target& within, std::size_t depths) {
    for (std::size_t depth = within.added.empty() ? 1 : 0; depth < depths; ++depth)
      json_["parents"].push_back(link_to(within.instance_at(depth)));
  }

  void add_handles(const Target& target) {
    set_bounds(bounds_of(scene_, target));
    json_["gizmo"] = gizmo_of(scene_, target);
  }

  /// What is in no one place is framed in the first that shows it.
  void bound_first_instance(ObjectId object) {
    const Outline outline(scene_.scene());
    const std::optional<InstancePath> path = scene_.catalog().first_instance_of(object);
    if (path && outline.has(*path)) set_bounds(outline.instance(*path).bounds);
  }

  void add_contents(ObjectId object) {
    std::uint64_t instances = 0;
    for (const InstanceGroup& group : scene_.catalog().outline().contents(object)) instances += group.count;
    add_fact("Shapes", std::to_string(scene_.catalog().shapes(object).ids.size()));
    if (instances > 0) add_fact("Instances within", std::to_string(instances));
  }

  void describe_object() {
    const ObjectId object = scene_.catalog().object_id(target_.name);
    json_["kind"] = "object";
    add_contents(object);
    bound_first_instance(object);
  }

  void describe_shape(const ShapeThing& shape) {
    const Catalog& catalog = scene_.catalog();
    const ShapeFacts facts = catalog.outline().shape(catalog.shape_id(target_));
    const Target material = scene_.target_of(shape.material);
    const std::optional<Target> place = place_of(scene_, target_);
    add_fact("Object", target_.object ? label_of(*target_.object, "object") : "world");
    if (place) add_fact("Instance", path_text(*place));
    add_fact("Material", label_of(material));
    add_fact("Source file", readable(facts.appearance.file));
    if (scene_.is_removed(target_.without_place())) return;

    if (target_.object) add_note("These apply to every instance of its object.");
    if (facts.appearance.media.hollow) add_note("It only bounds a medium, so no material shows on it.");
    const bool shows_own = std::get<MaterialThing>(scene_.edited(scene_.entry_for(material))).uses_shape_colors;
    if (shape.color && !shows_own)
      add_note("Its own colour does not show, because its material has shapes' own colours turned off.");
    add_editor(material);
    if (shape.color && shows_own)
      add_note(
          "This shape shows its own colour. Tint changes that; a new colour replaces it, on every shape with this "
          "material.");

    if (place) {
      add_editor(*place);
      add_parents(*place, place->path.size() + 1);
      add_handles(*place);
    } else if (target_.object) {
      bound_first_instance(facts.object);
    } else {
      add_handles(target_);
    }
  }

  void describe_thing() {
    const Thing thing = add_editor(target_);
    json_["kind"] = shown_kind(scene_, target_);
    if (target_.kind == Kind::shape) {
      describe_shape(std::get<ShapeThing>(thing));
      return;
    }
    if (const auto* instance = std::get_if<InstanceThing>(&thing)) {
      add_fact("Object", label_of(scene_.catalog().name_of(instance->object), "object"));
      add_fact("Instance", path_text(target_));
      add_contents(instance->object);
      if (instance->keys.size() > 1) add_fact("Motion keys", std::to_string(instance->keys.size()));
      add_parents(target_, target_.path.size());
    }
    if (const auto* light = std::get_if<LightThing>(&thing)) {
      json_["form"] = kind_of(light->light);
      add_fact("Kind", std::string(kind_of(light->light)));
    }
    if (const auto* texture = std::get_if<TextureThing>(&thing))
      add_fact("Kind", std::string(kind_of(texture->texture)));
    if (const Record* record = scene_.find(target_); record && record->entry->of)
      add_fact("Copy of", label_of(*record->entry->of));
    if (!scene_.is_removed(target_)) add_handles(target_);
  }

  const EditedScene& scene_;
  const Target& target_;
  Json json_ = Json::object();
};

}  // namespace

std::string_view shown_kind(const EditedScene& scene, const Target& target) {
  if (target.kind == Kind::shape) return scene.catalog().is_lamp(scene.catalog().shape_id(target)) ? "lamp" : "shape";
  if (target.kind != Kind::added) return name_of(target.kind);
  const Kind kind = scene.entry_for(target).kind();
  return kind == Kind::shape ? "lamp" : name_of(kind);
}

bool is_switched_on(const EditedScene& scene, const Target& target) {
  const Record* record = scene.find(target);
  return !record || member(record->entry->set, "visible") != false;
}

Json describe_target(const EditedScene& scene, const Target& target) { return Inspector(scene, target).description(); }

Json describe_pick(const EditedScene& scene, const Pick& pick) {
  Target target = scene.target_of(static_cast<ShapeId>(pick.shape));
  if (target.kind == Kind::shape) {
    Target place = scene.target_of(Outline(scene.scene()).path_of(pick.instance));
    target.added = std::move(place.added);
    target.path = std::move(place.path);
  }
  Json description = describe_target(scene, target);
  const Vec3d& p = pick.position;
  for (const auto& [label, text] : {std::pair("Face", std::to_string(pick.face)),
                                    {"Primitive", std::to_string(pick.primitive)},
                                    {"Position", fmt::format("{:.7g}, {:.7g}, {:.7g}", p.x, p.y, p.z)},
                                    {"Instance id", std::to_string(pick.instance)}})
    description["facts"].push_back(Json{{"label", label}, {"text", text}});
  return description;
}

std::optional<Highlight> highlight_of(const EditedScene& scene, const Target& target) {
  ThingId id;
  try {
    id = scene.id_of(target);
  } catch (const Error&) {
    return std::nullopt;  // An undo or a reload has taken it.
  }
  if (scene.is_removed(target)) return std::nullopt;
  const Outline outline(scene.scene());
  if (const auto* path = std::get_if<InstancePath>(&id)) {
    const InstanceFacts facts = outline.instance(*path);
    return Highlight{facts.first_id, facts.id_count};
  }
  if (!std::holds_alternative<ShapeId>(id)) return std::nullopt;
  const auto shape = static_cast<std::uint32_t>(std::get<ShapeId>(id));
  const std::optional<Target> place = place_of(scene, target);
  if (!place) return Highlight{.shape = shape};
  return Highlight{outline.instance(std::get<InstancePath>(scene.id_of(*place))).first_id, 1, shape};
}

Json marker_of(const EditedScene& scene, const Target& target) {
  const Record* record = scene.find(target);
  if ((record && (!record->binding || record->entry->removes)) || target.object) return nullptr;
  const Thing thing = scene.edited(scene.entry_for(target));
  Json marker = link_to(target);
  marker["kind"] = shown_kind(scene, target);
  const auto* light = std::get_if<LightThing>(&thing);
  if (light) marker["form"] = kind_of(light->light);
  marker["visible"] = is_switched_on(scene, target);
  for (const char* unknown : {"position", "direction"}) marker[unknown] = nullptr;
  const Placement* placement = placement_of(thing);
  if (!placement) return marker;

  const Transform matrix = scene.world_from_parent(target, thing) * placement->transform();
  if (!placement->freedom().position_key.empty()) marker["position"] = json_of(matrix.translation);
  const auto* lamp = std::get_if<ShapeThing>(&thing);
  if (light ? std::holds_alternative<SpotLight>(light->light) || std::holds_alternative<DistantLight>(light->light)
            : lamp->form == ShapeThing::Form::quad || lamp->form == ShapeThing::Form::disk)
    marker["direction"] = json_of(normalize(matrix.linear.z));
  return marker;
}

}  // namespace motu::edit_file
