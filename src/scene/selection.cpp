#include "motu/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <array>
#include <set>
#include <utility>

#include "scene/selection_pattern.h"

namespace motu {

bool matches_pattern(const std::string& pattern, const std::string& name) {
  const auto fits = [&](const std::string& glob) { return fnmatch(glob.c_str(), name.c_str(), FNM_LEADING_DIR) == 0; };
  return name == pattern || fits(pattern) ||
         (name.starts_with('/') && !pattern.starts_with('/') && fits("*/" + pattern));
}

bool SelectionPattern::try_on(const std::string& name) {
  const bool matches = matches_pattern(text, name);
  if (matches) near.reset();
  if (near) near->consider(name);
  return matches;
}

void SelectionPattern::report_if_unmatched(const char* things, Diagnostics& diagnostics) const {
  if (!near) return;
  const std::string names = near->text();
  diagnostics.report(Finding::fallback, {},
                     fmt::format("the {} pattern \"{}\" matches no {}{}{}", excludes ? "exclude" : "only", text, things,
                                 names.empty() ? "" : "; near it: ", names));
}

std::vector<SelectionPattern> patterns_of(const Selection& selection) {
  std::vector<SelectionPattern> patterns;
  patterns.reserve(selection.only.size() + selection.exclude.size());
  for (const std::string& text : selection.only) patterns.push_back({text, false, NearNames(text)});
  for (const std::string& text : selection.exclude) patterns.push_back({text, true, NearNames(text)});
  return patterns;
}

struct Selector::State {
  struct Verdict {
    bool chosen = false, excluded = false;
  };
  /// The next sink gets an object in up to two versions, each when it first has a use.
  enum Version : std::uint8_t { whole, filtered };
  struct Object {
    std::string name;
    Verdict verdict;
    Need need;
    std::array<std::optional<ObjectId>, 2> versions;
    std::set<ObjectId> children;
    bool closed = false;
    bool shown = false;  ///< Something instances it.

    bool needs(Version version) const { return version == whole ? need.whole : need.filtered; }
  };

  SceneSink& next;
  Diagnostics& diagnostics;
  Plan plan;
  bool chooses_all;
  std::vector<SelectionPattern> patterns;
  std::vector<Object> objects;
  std::vector<Verdict> materials;
  /// Shapes in a row often have the same name and material.
  struct Judged {
    std::string name;
    Verdict verdict;
  };
  std::array<Judged, 2> recent;

  Verdict judge(std::string_view name) {
    if (name.empty()) return {};
    std::swap(recent[0], recent[1]);
    for (const auto& [known, verdict] : recent)
      if (name == known) return verdict;
    auto& [last_name, last_verdict] = recent[0];
    last_name = name;
    last_verdict = {};
    for (SelectionPattern& pattern : patterns)
      if (pattern.try_on(last_name)) (pattern.excludes ? last_verdict.excluded : last_verdict.chosen) = true;
    return last_verdict;
  }

  Object& object(ObjectId id) {
    const auto index = static_cast<std::size_t>(id);
    if (index >= objects.size()) throw Error("there is no object {}", index);
    return objects[index];
  }

  Object& open_object(ObjectId id) {
    if (object(id).closed) throw Error("the object \"{}\" is closed", object(id).name);
    return object(id);
  }

  ObjectId version_of(Object& object, Version version) {
    std::optional<ObjectId>& id = object.versions[version];
    if (!id) id = next.add_object(object.name);
    return *id;
  }

  /// Calls `add` for each version of `parent` that the shape belongs in.
  template <class Add>
  void add_shape(ObjectId parent, const Appearance& appearance, const Add& add) {
    Object& owner = open_object(parent);
    const auto index = static_cast<std::size_t>(appearance.material);
    const Verdict own = judge(appearance.name);
    const Verdict material = !appearance.material_name.empty() ? judge(appearance.material_name)
                             : index < materials.size()        ? materials[index]
                                                               : Verdict{};
    const bool emits = appearance.emission.has_value();
    if (!emits && (own.excluded || material.excluded)) return;
    if (owner.need.whole) add(version_of(owner, whole));
    if (owner.need.filtered && (emits || own.chosen || material.chosen)) add(version_of(owner, filtered));
  }

  static Version version_within(Version parent, const Object& child) { return child.verdict.chosen ? whole : parent; }

  /// From the world down, now that every instance is known.
  Plan true_needs() const {
    Plan needs(objects.size());
    std::vector<std::pair<std::size_t, Version>> pending{{0, chooses_all ? whole : filtered}};
    while (!pending.empty()) {
      const auto [index, version] = pending.back();
      pending.pop_back();
      if (std::exchange(version == whole ? needs[index].whole : needs[index].filtered, true)) continue;
      for (const ObjectId id : objects[index].children)
        if (const Object& child = objects[static_cast<std::size_t>(id)]; !child.verdict.excluded)
          pending.emplace_back(static_cast<std::size_t>(id), version_within(version, child));
    }
    return needs;
  }

  /// Whether something is missing, or takes memory though only what is left out shows it.
  bool misjudged(const Plan& needs) const {
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const Object& object = objects[i];
      if ((needs[i].whole && !object.need.whole) || (needs[i].filtered && !object.need.filtered)) return true;
      if (object.shown && needs[i] == Need{} && (object.versions[whole] || object.versions[filtered])) return true;
    }
    return false;
  }
};

Selector::Selector(SceneSink& next, Diagnostics& diagnostics, const Selection& selection, Plan plan)
    : SceneFilter(next), state_(new State{next, diagnostics, std::move(plan), selection.only.empty()}) {
  state_->patterns = patterns_of(selection);
  const bool all = state_->chooses_all;
  state_->objects.push_back({.name = "world", .need = {all, !all}, .versions = {ObjectId::world, ObjectId::world}});
}

Selector::~Selector() = default;

MaterialId Selector::add_material(const Material& material, std::string_view name) {
  const MaterialId id = state_->next.add_material(material, name);
  const auto index = static_cast<std::size_t>(id);
  if (index >= state_->materials.size()) state_->materials.resize(index + 1);
  state_->materials[index] = state_->judge(name);
  return id;
}

ObjectId Selector::add_object(std::string_view name) {
  State& state = *state_;
  const std::size_t index = state.objects.size();
  const State::Verdict verdict = state.judge(name);
  const bool is_whole = state.chooses_all || verdict.chosen;
  const Need guess = verdict.excluded ? Need{} : Need{is_whole, !is_whole};
  state.objects.push_back({std::string(name), verdict, index < state.plan.size() ? state.plan[index] : guess});
  return static_cast<ObjectId>(index);
}

void Selector::close_object(ObjectId id) {
  State::Object& object = state_->object(id);
  object.closed = true;
  for (const State::Version version : {State::whole, State::filtered})
    if (const std::optional<ObjectId> passed = object.versions[version]; passed && object.needs(version))
      state_->next.close_object(*passed);
}

void Selector::add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                        const Appearance& appearance) {
  state_->add_shape(parent, appearance,
                    [&](ObjectId to) { state_->next.add_mesh(to, mesh, parent_from_mesh, appearance); });
}

void Selector::add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                          const Appearance& appearance) {
  state_->add_shape(parent, appearance,
                    [&](ObjectId to) { state_->next.add_curves(to, curves, parent_from_curves, appearance); });
}

void Selector::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                          const Appearance& appearance) {
  state_->add_shape(parent, appearance,
                    [&](ObjectId to) { state_->next.add_sphere(to, radius, parent_from_sphere, appearance); });
}

void Selector::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                        const Appearance& appearance) {
  state_->add_shape(parent, appearance,
                    [&](ObjectId to) { state_->next.add_disk(to, radius, parent_from_disk, appearance); });
}

void Selector::add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                              const Appearance& appearance) {
  state_->add_shape(parent, appearance, [&](ObjectId to) {
    state_->next.add_revolution(to, revolution, parent_from_revolution, appearance);
  });
}

void Selector::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                            const InstanceControls& controls) {
  State& state = *state_;
  State::Object &owner = state.open_object(parent), &child = state.object(object);
  owner.children.insert(object);
  child.shown = true;
  for (const State::Version version : {State::whole, State::filtered}) {
    const State::Version shown = State::version_within(version, child);
    if (!owner.needs(version) || !child.needs(shown) || (child.closed && !child.versions[shown])) continue;
    const ObjectId content = state.version_of(child, shown);
    state.next.add_instance(state.version_of(owner, version), content, parent_from_object, controls);
  }
}

std::optional<Selector::Plan> Selector::finish() {
  const State& state = *state_;
  if (Plan needs = state.true_needs(); state.misjudged(needs)) {
    if (state.plan.empty()) return needs;
    throw Error("the scene changed while it was read; expected the same objects both times");
  }
  for (const SelectionPattern& pattern : state.patterns)
    pattern.report_if_unmatched("object, shape or material", state.diagnostics);
  return {};
}

}  // namespace motu
