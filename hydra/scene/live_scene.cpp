#include "hydra/scene/live_scene.h"

#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include "hydra/scene/instancing.h"

namespace motu::hydra {
namespace {

/// An edit packs bodies one by one. Where it would pack this many, and most of the scene, one builder is quicker.
constexpr std::size_t many_bodies = 500;

bool is_in(const Conditions::Scope& scope, const Body& body) {
  const auto holds = [&](const SdfPath& root) { return body.path.HasPrefix(root); };
  return std::ranges::any_of(scope.roots, holds) && std::ranges::none_of(scope.excluded, holds) &&
         (scope.render_tags.empty() ||
          std::ranges::count(scope.render_tags, body.delegate->GetRenderIndex().GetRenderTag(body.path)) > 0);
}

bool is_lamp(const Body& body) { return body.type.IsEmpty(); }

/// All that belongs to one `SceneBuilder`'s scene and its edits.
struct Packing {
  Packing(const Networks& networks, const LightList& lights, Instancers& instancers)
      : closet(networks), lighting(lights), instancing(instancers) {}

  std::optional<Scene> scene;
  Stock stock;
  Closet closet;
  Lighting lighting;
  Instancing instancing;
};

/// The work of one update.
struct Agenda {
  std::map<SdfPath, Body*> bodies;
  std::set<SdfPath> materials, lights;
  Notes instancers;
};

}  // namespace

struct LiveScene::Mirror {
  // What Hydra last said.
  std::map<SdfPath, Body> gprims, lamps;
  Networks networks;
  LightList lights;
  Instancers instancers;
  Notes unread_instancers;  ///< Of an update that failed.
  Conditions conditions;
  int automatic_level = usd::FaceBudget::max_level;

  std::optional<Packing> packing;
  bool has_failed = false, displaces = true;
  std::uint64_t revisions = 0, identities_version = 0;
  Counts earlier;  ///< Of the packings before this one.

  void revisit_gprims(HdDirtyBits dirty, Agenda& agenda) {
    for (auto& [path, body] : gprims) {
      body.unread |= dirty;
      agenda.bodies[path] = &body;
    }
  }
  /// Only those in use: UsdImagingDelegate leaves others behind, whose prims may have expired.
  void revisit_instancers(HdDirtyBits dirty, Agenda& agenda) const {
    std::set<SdfPath> seen;
    for (const auto* bodies : {&gprims, &lamps}) {
      for (const auto& [path, body] : *bodies) {
        if (!body.delegate || (is_lamp(body) && !lights.entries().contains(path))) continue;
        auto next = instancers.find(body.instancer);
        while (next != instancers.end() && seen.insert(next->first).second) {
          agenda.instancers.try_emplace(next->first, Note{next->second.delegate}).first->second.dirty |= dirty;
          next = instancers.find(next->second.parent);
        }
      }
    }
  }
  void revisit_lights(Agenda& agenda) {
    for (const auto& [path, light] : lights.entries()) {
      if (light.type.IsEmpty()) {
        (agenda.bodies[path] = &gprims.at(path))->outdated.dress = true;
      } else {
        agenda.lights.insert(path);
      }
    }
  }

  void read_gprims(const Agenda& agenda) const {
    const bool has_links = lights.has_links();
    const auto read = [&](const auto& entry) {
      Body& body = *entry.second;
      const bool was_in_scope = std::exchange(body.is_in_scope, body.delegate && is_in(conditions.scope, body));
      body.outdated.shape |= body.is_in_scope != was_in_scope;
      if (body.is_in_scope && body.unread) read_body(body, conditions.shutter, has_links);
    };
    tbb::this_task_arena::isolate([&] { tbb::parallel_for_each(agenda.bodies, read); });
  }

  /// Gprims that are lights have links too.
  Notes mesh_lights_in(const Agenda& agenda) const {
    Notes notes;
    for (const auto& [path, body] : agenda.bodies) {
      const auto known = lights.entries().find(path);
      if (body->delegate && body->is_light) {
        notes[path] = {body->delegate};
      } else if (known != lights.entries().end() && known->second.type.IsEmpty()) {
        notes[path] = {};
      }
    }
    return notes;
  }

  void relink(Agenda& agenda, Diagnostics& findings) {
    revisit_gprims(HdChangeTracker::DirtyCategories, agenda);
    read_gprims(agenda);
    revisit_instancers(HdChangeTracker::DirtyCategories, agenda);
    std::set<TfToken> used;
    for (const auto& [path, body] : gprims) used.insert(body.categories.begin(), body.categories.end());
    for (const auto& [path, note] : agenda.instancers) {
      if (!note.delegate) continue;
      for (const VtTokenArray& some : InstancerCategories(*note.delegate, path).all())
        used.insert(some.begin(), some.end());
    }
    lights.link([&](const TfToken& category) { return used.contains(category); }, findings);
    for (auto& [path, body] : gprims) {
      for (const Copy& copy : body.copies) {
        const LightChannels lit_by = lights.lit_by(body.categories, copy.inherited.categories);
        for (const Part& part : copy.parts) body.outdated.dress |= part.appearance.lit_by != lit_by;
      }
    }
    revisit_lights(agenda);
  }

  void choose_levels(bool recounts, Agenda& agenda) {
    if (recounts) {
      usd::FaceBudget budget;
      for (const auto& [path, body] : gprims)
        if (const auto* mesh = std::get_if<usd::MeshData>(&body.geometry); mesh && body.is_shown())
          budget.count(mesh->face_sizes, mesh->scheme);
      if (std::exchange(automatic_level, budget.level()) != budget.level()) revisit_gprims(0, agenda);
    }
    for (const auto& [path, body] : agenda.bodies) {
      auto* mesh = std::get_if<usd::MeshData>(&body->geometry);
      if (!mesh || mesh->scheme == PxOsdOpenSubdivTokens->none) continue;
      const int level = std::max(conditions.subdivision_level.value_or(automatic_level), body->refine_level);
      body->outdated.shape |= std::exchange(mesh->level, level) != level;
    }
  }

  Agenda read(Changes changes, const Conditions& now, Diagnostics& findings) {
    const Conditions before = std::exchange(conditions, now);
    Agenda agenda{.materials = read_materials(changes.materials, networks),
                  .instancers = std::move(changes.instancers)};
    agenda.instancers.merge(std::exchange(unread_instancers, {}));
    bool recounts = before.scope != now.scope;
    for (const auto& [path, note] : changes.gprims) {
      Body& body = gprims[path];
      agenda.bodies[path] = &body;
      body.path = path;
      body.delegate = note.delegate;
      body.unread |= note.dirty;
      recounts |= !note.delegate || (note.dirty & HdChangeTracker::DirtyTopology);
      if (note.delegate) body.type = note.type;
      if (std::exchange(body.prim_id, note.prim_id) != note.prim_id) ++identities_version;
    }
    for (const auto& [path, note] : changes.lights) agenda.lights.insert(path);
    bool relinks = lights.read(changes.lights);

    if (before.scope != now.scope || before.subdivision_level != now.subdivision_level) revisit_gprims(0, agenda);
    if (before.shutter != now.shutter) {
      revisit_gprims(HdChangeTracker::DirtyPoints | HdChangeTracker::DirtyTransform, agenda);
    }
    read_gprims(agenda);
    if (before.shutter != now.shutter) revisit_instancers(HdChangeTracker::DirtyPrimvar, agenda);
    relinks |= lights.read(mesh_lights_in(agenda));
    if (before.shutter != now.shutter || before.shows_domes != now.shows_domes) revisit_lights(agenda);
    // A dome stops being a backdrop once a prim joins its set.
    if (relinks || (lights.has_backdrop() && recounts)) relink(agenda, findings);
    choose_levels(recounts, agenda);
    return agenda;
  }

  /// Brings a body up to date, by the cheapest means that will do.
  void settle(Body& body, const Packer& packer) {
    Instancing& instancing = packing->instancing;
    const Outdated outdated = std::exchange(body.outdated, {});
    if (!outdated.shape && (!outdated.dress || packer.redress(body)) && (!outdated.place || packer.move(body))) {
      if (outdated.dress && !body.instancer.IsEmpty()) instancing.reconsider(body);
      return;
    }
    body.packed_instancer.IsEmpty() ? packer.remove_from_world(body) : instancing.leave(body);
    body.revision = ++revisions;
    body.packed_instancer = body.is_shown() ? body.instancer : SdfPath();
    body.shape_primvars.clear();
    body.look_primvars.clear();
    body.light_parameters.clear();
    if (body.is_shown()) body.instancer.IsEmpty() ? packer.add_to_world(body) : instancing.join(body);
  }

  void apply(Agenda agenda, Diagnostics& findings) {
    auto& [scene, stock, closet, lighting, instancing] = *packing;
    Workshop shop(stock, scene, findings);
    const Packer packer{shop,
                        closet,
                        lighting,
                        lights,
                        conditions.shutter,
                        displaces,
                        conditions.is_interactive || earlier.packings > 1 || !shop.is_afresh()};

    if (const std::set<SdfPath> outdated = closet.revise(agenda.materials, shop); !outdated.empty()) {
      for (auto& [path, body] : gprims)
        if (std::ranges::any_of(body.materials, [&](const SdfPath& each) { return outdated.contains(each); }))
          (agenda.bodies[path] = &body)->outdated.dress = true;
    }
    for (const SdfPath& path : agenda.lights) {
      lamps[path].path = path;
      lighting.revise(lamps[path], conditions.shutter, conditions.shows_domes, shop);
    }
    for (const auto& [path, note] : agenda.instancers) {
      std::optional<Instancer> now;
      if (note.delegate && note.dirty == HdChangeTracker::DirtyCategories && instancers.contains(path)) {
        now.emplace(instancers.at(path)).categories = {*note.delegate, path};
      } else if (note.delegate) {
        now.emplace(*note.delegate, path, conditions.shutter, lights.has_links());
      }
      instancing.revise(path, std::move(now), note.dirty & HdChangeTracker::DirtyInstanceIndex, packer);
    }
    for (const auto& [path, body] : agenda.bodies) settle(*body, packer);
    for (const SdfPath& path : agenda.lights) settle(lamps[path], packer);
    instancing.update(packer);
    if (!agenda.bodies.empty() || !agenda.instancers.empty()) closet.tidy();

    const bool is_dark = lights.entries().empty() && !closet.any_emits();
    lighting.set_default_lights(is_dark ? std::optional(conditions.world_from_camera) : std::nullopt, shop);
    shop.finish();
  }

  void start_packing() {
    if (packing) {
      earlier.packed_shapes += packing->stock.shapes;
      earlier.packed_instances += packing->stock.instances;
    }
    ++earlier.packings;
    packing.emplace(networks, lights, instancers);
    lamps.clear();
    for (auto& [path, body] : gprims) {
      body.copies.clear();
      body.packed_instancer = {};
      body.outdated.shape = true;
    }
  }

  void pack_afresh(Agenda agenda, Diagnostics& findings) {
    start_packing();
    revisit_gprims(0, agenda);
    revisit_lights(agenda);
    apply(std::move(agenda), findings);
    if (!conditions.subdivision_level && automatic_level < usd::FaceBudget::max_level)
      findings.report(Finding::note, {},
                      fmt::format("meshes are subdivided to level {}, for their number", automatic_level));
  }

  void update(const Agenda& agenda, Diagnostics& findings) {
    const auto to_pack = static_cast<std::size_t>(std::ranges::count_if(
        agenda.bodies, [](const auto& entry) { return entry.second->outdated.shape && entry.second->is_shown(); }));
    if (has_failed && agenda.bodies.empty() && agenda.lights.empty()) {
      unread_instancers = agenda.instancers;
      return;
    }
    if (packing && !has_failed && (to_pack < many_bodies || 2 * to_pack < gprims.size())) {
      try {
        return apply(agenda, findings);
      } catch (const Error& error) {
        findings.report(Finding::note, {}, fmt::format("the scene was packed again for an edit: {}", error.what()));
      }
    }
    try {
      displaces = true;
      pack_afresh(agenda, findings);
    } catch (const Error& error) {
      // Heights are looked up only at the end, where one damaged file would cost the whole scene.
      displaces = false;
      pack_afresh(agenda, findings);
      findings.report(Finding::damaged_file, {}, fmt::format("{}; nothing is displaced", error.what()));
    }
    has_failed = false;
  }
};

LiveScene::LiveScene() : mirror_(std::make_unique<Mirror>()) {}
LiveScene::~LiveScene() = default;

LiveScene::State LiveScene::update(Changes changes, const Conditions& conditions, Diagnostics& findings) {
  const std::lock_guard lock(mutex_);
  Mirror& mirror = *mirror_;
  Agenda agenda;
  try {
    agenda = mirror.read(std::move(changes), conditions, findings);
    mirror.update(agenda, findings);
  } catch (const std::exception& failure) {
    findings.report(Finding::unsupported, {}, fmt::format("the whole scene: {}", failure.what()));
    mirror.has_failed = true;
    mirror.start_packing();
    mirror.packing->scene = SceneBuilder(findings).finish();
    mirror.unread_instancers = agenda.instancers;
  }
  for (const SdfPath& path : agenda.lights)
    if (!mirror.lights.entries().contains(path)) mirror.lamps.erase(path);
  for (const auto& [path, body] : agenda.bodies)
    if (!body->delegate) mirror.gprims.erase(path);
  return {*mirror.packing->scene, mirror.packing->lighting.camera_sees_a_dome(), mirror.earlier.packings};
}

std::uint64_t LiveScene::identities_version() const {
  const std::lock_guard lock(mutex_);
  return mirror_->identities_version;
}

LiveScene::Counts LiveScene::counts() const {
  const std::lock_guard lock(mutex_);
  Counts counts = mirror_->earlier;
  if (const std::optional<Packing>& packing = mirror_->packing) {
    counts.packed_shapes += packing->stock.shapes;
    counts.packed_instances += packing->stock.instances;
  }
  return counts;
}

LiveScene::Identities::Identities(const LiveScene& scene) : lock_(scene.mutex_), mirror_(*scene.mirror_) {}

int LiveScene::Identities::prim_id(std::uint32_t shape) const {
  const Part* part = mirror_.packing->stock.part_of(shape);
  return part ? part->body->prim_id : -1;
}

int LiveScene::Identities::element_id(std::uint32_t shape, std::uint32_t face) const {
  const Part* part = mirror_.packing->stock.part_of(shape);
  if (!part || is_lamp(*part->body)) return -1;
  if (part->faces) return (*part->faces)(face);
  return std::holds_alternative<usd::CurveData>(part->body->geometry) ? static_cast<int>(face) : 0;
}

int LiveScene::Identities::instance_id(std::uint64_t instance) const {
  try {
    return mirror_.packing->instancing.instance_id(Outline(*mirror_.packing->scene).path_of(instance));
  } catch (const Error&) {
    return -1;  // It has gone since the pick was made.
  }
}

}  // namespace motu::hydra
