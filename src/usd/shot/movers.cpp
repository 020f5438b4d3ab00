#include "usd/shot/movers.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdRender/settingsBase.h>

namespace motu::usd {
namespace {

UsdAnimation::Parts parts_of(const Group* object) {
  if (!object) return {};
  return {object->empty() ? std::nullopt : std::optional(object->id()),
          object->varies ? std::optional(object->scope) : std::nullopt};
}

/// Instances whose primvars differ show copies of their prototype, which are told apart once, at one time.
bool needs_other_copies(const Authored& authored, const PointInstancer& instancer, const InstancerChanges& changes) {
  bool has_copies = false, varies = changes.choices;
  for (const Shown& shown : instancer.shown()) {
    if (!shown.object) continue;
    varies |= shown.object->varies;
    for (const TfToken& name : *shown.primvars_read) {
      const std::string values = std::string(Authored::primvar_prefix) + name.GetString();
      if (!authored.has(TfToken(values))) continue;
      const UsdGeomPrimvar primvar(authored.prim().GetAttribute(TfToken(values)));
      has_copies |= primvar.GetInterpolation() != UsdGeomTokens->constant;
      varies |= ever_changes(primvar.GetAttr()) || ever_changes(primvar.GetIndicesAttr());
    }
  }
  return has_copies && varies;
}

}  // namespace

Movers::Movers(const UsdStage& stage, SceneSink& sink, StageLooks& looks, InputLog& log)
    : stage_(stage), sink_(sink), looks_(looks), log_(log) {}

void Movers::begin(Group& object, const User& user, bool is_inside) {
  object.scope = static_cast<std::uint32_t>(scopes_.size());
  scopes_.push_back({{user.scope, user.prim->GetPath().GetAsString(),
                      user.prototype ? user.prototype->GetPath().GetAsString() : "", is_inside}});
}

void Movers::record(Mover mover, Group& parent) {
  parent.varies = true;
  scopes_[parent.scope].movers.push_back(std::move(mover));
}

bool Movers::is_read_anew(const Gprim& gprim) {
  // A mesh light may be normalised by its area in its parent.
  bool is_new = gprim.changes || (gprim.is_light && gprim.inherited.moves());
  for (const UsdShadeMaterial& material : gprim.materials) {
    if (!material || !looks_.might_vary(material)) continue;
    const auto [known, is_first] = look_changes_.try_emplace(shared_path(material.GetPrim()));
    if (is_first) known->second = look_change(material, log_);
    if (is_first && known->second == LookChange::material)
      materials_.emplace_back(material.GetPath().GetAsString(), looks_.bind(material, {}).appearance.material);
    is_new |= known->second == LookChange::shapes;
  }
  return is_new;
}

void Movers::read_anew(const UsdPrim& prim, Role role, Group& parent) {
  record({prim.GetPath().GetAsString(), role}, parent);
}

bool Movers::place(const UsdPrim& prim, const Inherited& own, const Group& object, Group& parent) {
  UsdAnimation::Parts parts = parts_of(&object);
  if (!own.moves()) parts.still.reset();
  if (parts.still || parts.scope) record({prim.GetPath().GetAsString(), Role::placed, parts}, parent);
  return own.moves();
}

void Movers::add_points(const Authored& authored, const Inherited& own, const Walk& walk,
                        const PointInstancer::Show& show, Group& parent) {
  const UsdPrim& prim = authored.prim();
  InstancerChanges changes(authored);
  std::optional<PointInstancer> instancer;
  try {
    instancer.emplace(authored, own, walk, show, &changes);
  } catch (const BadArrays&) {
    if (!changes.any()) throw;  // Otherwise it may be sound in other frames.
  }
  if (!instancer || instancer->inherits_change() || needs_other_copies(authored, *instancer, changes))
    return read_anew(prim, Role::instances, parent);

  Mover mover{prim.GetPath().GetAsString()};
  UsdAnimation::Points points{.choices = instancer->choices_among_copies(changes.points)};
  bool varies = changes.any();
  for (const Shown& shown : instancer->shown()) {
    points.prototypes.push_back({parts_of(shown.object), shown.parent_from_object});
    varies |= points.prototypes.back().parts.scope.has_value();
  }
  if (changes.points) {
    instancer->hide(*changes.points);
    if (own.moves()) {
      Group rigid(mover.path);
      instancer->add_to(rigid, {});
      rigid.close(sink_);
      mover.parts = parts_of(&rigid);
    } else {
      instancer->add_to(parent, own.placing.at(0));
    }
  }
  points.changing = std::move(changes.points);
  if (varies) mover.points = std::move(points);
  if (mover.points || mover.parts.still) record(std::move(mover), parent);
}

bool Movers::survey_rig() {
  std::vector<UsdPrim> lights;
  // As `RenderSetup` and `StageLights` look for them: a frame must find the same.
  for (const UsdPrim& prim : UsdPrimRange(stage_.GetPseudoRoot(), UsdPrimIsActive && !UsdPrimIsAbstract)) {
    if (prim.IsA<UsdGeomCamera>() || prim.IsA<UsdRenderSettingsBase>()) mask_.add_whole(prim.GetPath());
    if (StageLights::is_light(prim)) lights.push_back(prim);
  }
  bool has_camera = false, changes = false;
  for (const SdfPath& root : mask_.whole()) {
    for (const UsdPrim& prim : UsdPrimRange(stage_.GetPrimAtPath(root), UsdPrimIsActive)) {
      const bool is_camera = prim.IsA<UsdGeomCamera>();
      has_camera |= is_camera;
      changes = changes || contents_change(Authored(prim)) || (is_camera && Placing::of(prim).varies());
    }
  }
  for (const UsdPrim& light : lights) mask_.add_with_collections(light);
  // The camera of a stage that has none frames all of it, which a frame does not see.
  return changes_settings_ = has_camera && changes;
}

std::uint32_t Movers::keep_origin(std::uint32_t scope, UsdAnimation& animation) {
  if (const auto known = kept_scopes_.find(scope); known != kept_scopes_.end()) return known->second;
  UsdAnimation::Origin origin = scopes_[scope].origin;
  origin.scope = keep_origin(origin.scope, animation);
  mask_.add_alone(SdfPath(origin.user));
  if (!origin.prototype.empty()) mask_.add_alone(SdfPath(origin.prototype));
  animation.scopes.push_back({std::move(origin)});
  return kept_scopes_[scope] = static_cast<std::uint32_t>(animation.scopes.size() - 1);
}

std::uint32_t Movers::keep_scope(std::uint32_t scope, UsdAnimation& animation) {
  const std::uint32_t kept = keep_origin(scope, animation);
  std::vector<Mover> movers = std::exchange(scopes_[scope].movers, {});
  if (movers.empty()) return kept;  // It has been here before.
  const auto keep = [&](UsdAnimation::Parts& parts, double uses) {
    if (parts.still && uses > 0) sink_.keep_object(*parts.still, uses);
    if (parts.scope) parts.scope = keep_scope(*parts.scope, animation);
  };
  for (Mover& mover : movers) {
    mover.role == Role::placed ? mask_.add_alone(SdfPath(mover.path)) : mask_.add_whole(SdfPath(mover.path));
    keep(mover.parts, 1);
    if (!mover.points) continue;
    // Only the effort that goes into its tree depends on how often an object is shown.
    constexpr double many = 1000;
    auto& [prototypes, changing, choices] = *mover.points;
    const double points = changing ? static_cast<double>(changing->size()) : many;
    for (UsdAnimation::Prototype& prototype : prototypes)
      keep(prototype.parts, std::ceil(points / static_cast<double>(prototypes.size())));
  }
  animation.scopes[kept].movers = std::move(movers);
  return kept;
}

std::shared_ptr<UsdAnimation> Movers::finish() {
  if (scopes_[0].movers.empty() && materials_.empty() && !changes_settings_) return nullptr;
  auto animation = std::make_shared<UsdAnimation>();
  animation->scopes.emplace_back();
  keep_scope(0, *animation);
  for (const auto& [path, id] : materials_) mask_.add_whole(SdfPath(path));
  animation->materials = std::move(materials_);
  animation->mask = mask_.paths();
  animation->changes_settings = changes_settings_;
  return animation;
}

}  // namespace motu::usd
