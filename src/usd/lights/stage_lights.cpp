#include "usd/lights/stage_lights.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/imageable.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdLux/lightAPI.h>
#include <pxr/usd/usdLux/nonboundableLightBase.h>

#include <bit>
#include <set>
#include <unordered_map>

#include "usd/lights/light_reader.h"
#include "usd/lights/stage_links.h"
#include "usd/lights/translator.h"

namespace motu::usd {
namespace {

/// Not only those that are defined, since a point instancer's prototypes may lie below an over.
Usd_PrimFlagsPredicate active_prims() { return UsdPrimIsActive && !UsdPrimIsAbstract; }

bool is_far(const UsdPrim& light) { return light.IsA<UsdLuxNonboundableLightBase>(); }

bool is_scattered(const UsdPrim& prim) {
  return prim && (prim.IsA<UsdGeomPointInstancer>() || is_scattered(prim.GetParent()));
}

}  // namespace

struct StageLights::State {
  UsdTimeCode time;
  SceneSink& sink;
  Diagnostics& diagnostics;
  InputLog& log;
  LightTranslator translator;
  StageLinks links;
  std::unordered_map<SdfPath, LightLinks, SdfPath::Hash> links_of;  ///< But for those that instances share.
  std::unordered_map<SdfPath, bool, SdfPath::Hash> known_prototypes;
  bool has_lights = false, has_backdrop = false;
  std::optional<MaterialId> black;
  /// The lamps that bounce rays can hit, by their parent, their transform and a sphere's radius.
  std::set<std::tuple<ObjectId, std::array<std::uint64_t, 12>, double>> surfaces;

  /// Whether it has a light that depends on which instance shows it: a dome, a sun, or one with links.
  bool has_placed_lights(const UsdPrim& prototype) {
    if (const auto known = known_prototypes.find(prototype.GetPath()); known != known_prototypes.end())
      return known->second;
    bool found = false;
    for (const UsdPrim& prim : UsdPrimRange(prototype)) {
      has_lights |= is_light(prim);
      found |= is_light(prim) && (is_far(prim) || StageLinks::is_linked(prim));
      found |= prim.IsInstance() && has_placed_lights(prim.GetPrototype());
    }
    return known_prototypes[prototype.GetPath()] = found;
  }

  void find_lights(const UsdPrim& root) {
    for (const UsdPrim& prim : UsdPrimRange(root, active_prims())) {
      if (is_light(prim)) {
        const LightLinks own = links_of[prim.GetPath()] = links.add(prim, diagnostics);
        has_lights = true;
        has_backdrop |= own.channels == 0 && prim.GetTypeName().GetString().starts_with("DomeLight") &&
                        UsdGeomImageable(prim).ComputeVisibility(time) != UsdGeomTokens->invisible;
      }
      // From an instance proxy, a range goes into further instances by itself.
      if (!prim.IsInstance() || prim.IsInstanceProxy() || !has_placed_lights(prim.GetPrototype())) continue;
      for (const UsdPrim& child : prim.GetFilteredChildren(UsdTraverseInstanceProxies())) find_lights(child);
    }
  }

  MaterialId black_material() {
    if (!black) black = sink.add_material(lamp_material(), "light");
    return *black;
  }
  LightTranslator::AddTexture texture_adder() {
    return [this](const Texture& texture) { return sink.add_texture(texture); };
  }

  LightPrim describe(const UsdPrim& prim, const Transform& placement) {
    has_lights = true;  // It may be in a payload that was loaded late.
    LightPrim light{.path = prim.GetPath().GetString(),
                    .type = prim.GetTypeName(),
                    .world_from_light = placement,
                    .parameters = light_parameters(prim, time, diagnostics, log),
                    .has_backdrop = has_backdrop};
    if (const auto known = links_of.find(prim.GetPath()); known != links_of.end()) light.links = known->second;
    return light;
  }

  void add_lamp(const Lamp& lamp, const std::string& path, ObjectId parent, TransformKeys keys) {
    const bool moves = keys.size() > 1;
    NewShape shape = lamp.shape(black_material(), moves ? Transform{} : keys[0]);
    shape.appearance.name = path;
    // A ray meets only one of two surfaces in the same place, so a copy of a light is left to light samples.
    const auto* ball = std::get_if<Sphere>(&lamp.geometry);
    if (lamp.visibility.bounce &&
        !surfaces.emplace(parent, std::bit_cast<std::array<std::uint64_t, 12>>(keys[0]), ball ? ball->radius : 0)
             .second) {
      shape.appearance.visibility.bounce = false;
      diagnostics.report(Finding::fallback, {path},
                         "a light in the very place of another does not show in perfect mirrors");
    }
    const ObjectId holder = moves ? sink.add_object(path) : parent;
    const auto& [geometry, placement] = static_cast<const PlacedGeometry&>(shape);
    if (const auto* mesh = std::get_if<Mesh>(&geometry)) sink.add_mesh(holder, *mesh, placement, shape.appearance);
    if (const auto* disk = std::get_if<Disk>(&geometry))
      sink.add_disk(holder, disk->radius, placement, shape.appearance);
    if (ball) sink.add_sphere(holder, ball->radius, placement, shape.appearance);
    if (!moves) return;
    sink.close_object(holder);
    sink.add_instance(parent, holder, keys);
  }
};

StageLights::StageLights(const UsdStageRefPtr& stage, UsdTimeCode time, SceneSink& sink, Diagnostics& diagnostics,
                         InputLog& log)
    : state_(new State{time, sink, diagnostics, log, LightTranslator(log)}) {
  state_->find_lights(stage->GetPseudoRoot());
}

StageLights::~StageLights() = default;

bool StageLights::is_light(const UsdPrim& prim) { return prim.HasAPI<UsdLuxLightAPI>(); }

bool StageLights::has_lights() const { return state_->has_lights; }
bool StageLights::has_links() const { return !state_->links.empty(); }
LightChannels StageLights::lit_by(const SdfPath& path) const { return state_->links.lit_by(path); }
bool StageLights::links_differ_below(const SdfPath& path) const { return state_->links.differ_below(path); }

void StageLights::add(const UsdPrim& light, ObjectId parent, TransformKeys parent_from_light) {
  const bool moves = parent_from_light.size() > 1, in_object = parent != ObjectId::world;
  const Location where{light.GetPath().GetString()};
  const auto report = [&](Finding kind, const std::string& message) {
    state_->diagnostics.report(kind, where, message);
  };
  try {
    Transform placement = parent_from_light.at(0.5);
    if (in_object && is_far(light)) {
      if (is_scattered(light))
        throw Error("a point instancer shows it; expected a dome or a distant light outside of any");
      placement = from_usd(UsdGeomImageable(light).ComputeLocalToWorldTransform(state_->time));
    }
    LightPrim prim = state_->describe(light, placement);
    prim.instanced = moves || in_object;
    const TranslatedLight translated = state_->translator.translate(prim, state_->texture_adder(), state_->diagnostics);
    if (const auto* lamp = std::get_if<Lamp>(&translated)) {
      if (in_object && Parameters(prim.parameters).flag("normalize").value_or(false))
        report(Finding::fallback, "a light within an instance is normalised by its area before the instance's scale");
      state_->add_lamp(*lamp, prim.path, parent, parent_from_light);
    } else if (const auto* far = std::get_if<Light>(&translated)) {
      if (moves) report(Finding::fallback, "a dome or a distant light that turns stands still at mid-shutter");
      state_->sink.add_light(*far);
    }
  } catch (const Error& error) {
    report(Finding::unsupported, fmt::format("a light was left out: {}", error.what()));
  }
}

void StageLights::make_emit(const UsdPrim& gprim, const Transform& parent_from_shape,
                            const std::function<double()>& area, Appearance& appearance) {
  state_->translator.make_emit(
      state_->describe(gprim, parent_from_shape), area, [&] { return state_->black_material(); }, appearance,
      state_->texture_adder(), state_->diagnostics);
}

void StageLights::add_default_lights(const Transform& world_from_camera) {
  if (state_->has_lights) return;
  state_->diagnostics.report(Finding::note, {},
                             "the stage has no lights, so it is lit from its camera and by a dim sky");
  for (const Light& light : default_lights(world_from_camera)) state_->sink.add_light(light);
}

}  // namespace motu::usd
