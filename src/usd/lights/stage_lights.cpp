#include "usd/lights/stage_lights.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/imageable.h>
#include <pxr/usd/usdLux/lightAPI.h>

#include <unordered_map>

#include "usd/lights/light_reader.h"
#include "usd/lights/stage_links.h"
#include "usd/lights/translator.h"

namespace motu::usd {

struct StageLights::State {
  UsdTimeCode time;
  SceneSink& sink;
  Diagnostics& diagnostics;
  LightTranslator translator;
  StageLinks links;
  std::unordered_map<SdfPath, LightLinks, SdfPath::Hash> links_of;  ///< Each light that is in no instance.
  bool has_lights = false, has_backdrop = false;
  std::optional<MaterialId> black;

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
                    .parameters = light_parameters(prim, time, diagnostics),
                    .has_backdrop = has_backdrop};
    if (const auto known = links_of.find(prim.GetPath()); known != links_of.end()) {
      light.links = known->second;
    } else if (StageLinks::is_linked(prim)) {
      diagnostics.report(Finding::unsupported, {light.path}, "the links of a light within an instance were ignored");
    }
    return light;
  }

  void add_lamp(const Lamp& lamp, const std::string& path, ObjectId parent, TransformKeys keys) {
    const bool moves = keys.size() > 1;
    NewShape shape = lamp.shape(black_material(), moves ? Transform{} : keys[0]);
    shape.appearance.name = path;
    const ObjectId holder = moves ? sink.add_object(path) : parent;
    const auto& [geometry, placement] = static_cast<const PlacedGeometry&>(shape);
    if (const auto* mesh = std::get_if<Mesh>(&geometry)) sink.add_mesh(holder, *mesh, placement, shape.appearance);
    if (const auto* disk = std::get_if<Disk>(&geometry))
      sink.add_disk(holder, disk->radius, placement, shape.appearance);
    if (const auto* ball = std::get_if<Sphere>(&geometry))
      sink.add_sphere(holder, ball->radius, placement, shape.appearance);
    if (!moves) return;
    sink.close_object(holder);
    sink.add_instance(parent, holder, keys);
  }
};

StageLights::StageLights(const UsdStageRefPtr& stage, UsdTimeCode time, SceneSink& sink, Diagnostics& diagnostics,
                         InputLog& log)
    : state_(new State{time, sink, diagnostics, LightTranslator(log)}) {
  // Not only those that are defined, since a point instancer's prototypes may lie below an over.
  for (const UsdPrim& prim : stage->Traverse(UsdPrimIsActive && !UsdPrimIsAbstract)) {
    if (!is_light(prim)) continue;
    const LightLinks links = state_->links_of[prim.GetPath()] = state_->links.add(prim, diagnostics);
    state_->has_lights = true;
    state_->has_backdrop |= links.channels == 0 && prim.GetTypeName().GetString().starts_with("DomeLight") &&
                            UsdGeomImageable(prim).ComputeVisibility(time) != UsdGeomTokens->invisible;
  }
  for (const UsdPrim& prototype : stage->GetPrototypes())
    for (const UsdPrim& prim : UsdPrimRange(prototype)) state_->has_lights = state_->has_lights || is_light(prim);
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
    LightPrim prim = state_->describe(light, parent_from_light.at(0.5));
    prim.instanced = moves || in_object;
    const TranslatedLight translated = state_->translator.translate(prim, state_->texture_adder(), state_->diagnostics);
    if (const auto* lamp = std::get_if<Lamp>(&translated)) {
      if (in_object && Parameters(prim.parameters).flag("normalize").value_or(false))
        report(Finding::fallback, "a light within an instance is normalised by its area before the instance's scale");
      state_->add_lamp(*lamp, prim.path, parent, parent_from_light);
    } else if (const auto* far = std::get_if<Light>(&translated)) {
      if (in_object) throw Error("it is within an instance; expected a dome or a distant light outside of any");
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
