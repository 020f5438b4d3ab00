#include "usd/shot/changes.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/resolver.h>
#include <pxr/usd/usd/tokens.h>
#include <pxr/usd/usdSkel/skinningQuery.h>

#include <set>

#include "usd/looks/network_reader.h"
#include "usd/looks/translator.h"
#include "usd/shot/samples.h"
#include "usd/shot/stage_mask.h"

namespace motu::usd {
namespace {

bool bears_on_contents(const TfToken& name) {
  const auto& tokens = *UsdGeomTokens;
  const std::string& text = name.GetString();
  return name != tokens.visibility && name != tokens.extent && name != tokens.extentsHint &&
         !text.starts_with("xformOp") && !text.starts_with("userProperties:") && !text.starts_with("motion:");
}

/// Whether its layers give it no rates, time samples, splines or clips. Most prims have none, and the layers tell that
/// several times as fast as each attribute does.
bool has_only_defaults(const Authored& prim) {
  if (prim.has(UsdGeomTokens->velocities) || prim.has(UsdGeomTokens->accelerations)) return false;
  for (Usd_Resolver site(&prim.prim().GetPrimIndex()); site.IsValid(); site.NextLayer()) {
    const SdfLayer& layer = *site.GetLayer();
    if (layer.HasField(site.GetLocalPath(), UsdTokens->clips)) return false;
    for (const TfToken& name : prim.names()) {
      if (!bears_on_contents(name)) continue;
      const SdfPath path = site.GetLocalPath(name);
      if (layer.HasField(path, SdfFieldKeys->TimeSamples) || layer.HasField(path, SdfFieldKeys->Spline)) return false;
    }
  }
  return true;
}

/// Those at which something that the material's networks may read changes.
std::set<double> times_of_change(const UsdShadeMaterial& material) {
  const UsdStagePtr stage = material.GetPrim().GetStage();
  StageMask reached(*stage);
  reached.add_whole(material.GetPath());
  std::set<double> all;
  std::vector<double> times;
  for (const SdfPath& root : reached.whole())
    for (const UsdPrim& prim : UsdPrimRange(stage->GetPrimAtPath(root), UsdTraverseInstanceProxies(UsdPrimIsActive)))
      for (const UsdAttribute& attribute : prim.GetAuthoredAttributes()) {
        if (!ever_changes(attribute)) continue;
        attribute.GetTimeSamples(&times);
        if (times.empty()) times = {stage->GetStartTimeCode(), stage->GetEndTimeCode()};  // A spline.
        all.insert(times.begin(), times.end());
      }
  return all;
}

}  // namespace

bool contents_change(const Authored& prim) {
  return std::ranges::any_of(prim.names(), [&](const TfToken& name) {
    if (!bears_on_contents(name)) return false;
    const UsdAttribute attribute = prim.prim().GetAttribute(name);
    if (ever_changes(attribute)) return true;
    if (name != UsdGeomTokens->velocities && name != UsdGeomTokens->accelerations) return false;
    VtVec3fArray rates;
    attribute.Get(&rates, UsdTimeCode::EarliestTime());
    return std::ranges::any_of(rates.AsConst(), [](const GfVec3f& rate) { return rate != GfVec3f(0); });
  });
}

bool shape_changes(const Authored& gprim, const Inherited& inherited) {
  const UsdPrim& prim = gprim.prim();
  if (inherited.primvars_change) return true;
  if ((inherited.has_clips || !has_only_defaults(gprim)) && contents_change(gprim)) return true;
  if (inherited.skeletons) {
    const UsdSkelSkinningQuery skinning = inherited.skeletons->GetSkinningQuery(prim);
    if (skinning.HasJointInfluences() || skinning.HasBlendShapes()) return true;
  }
  return std::ranges::any_of(children_of(prim), [](const UsdPrim& subset) {
    return ever_changes(subset.GetAttribute(UsdGeomTokens->indices));
  });
}

LookChange look_change(const UsdShadeMaterial& material, InputLog& log) {
  LookTranslator translator(log);
  Diagnostics for_the_frames;
  std::optional<Look> first;
  for (const double time : times_of_change(material)) {
    const Look look = translator.translate(material.GetPath().GetAsString(),
                                           read_networks(material, time, log).networks, {}, for_the_frames);
    if (!first) first = look;
    if (look.emission || look.displacement || look.has_shape_color || !look.primvars.empty() ||
        look.alpha.texture != TextureId::none || look.alpha != first->alpha || look.needs != first->needs)
      return LookChange::shapes;
  }
  return first ? LookChange::material : LookChange::none;
}

}  // namespace motu::usd
