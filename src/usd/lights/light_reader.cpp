#include "usd/lights/light_reader.h"

#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/propertySpec.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdLux/domeLight_1.h>
#include <pxr/usd/usdLux/lightAPI.h>
#include <pxr/usd/usdShade/input.h>
#include <pxr/usd/usdShade/output.h>

#include <filesystem>

namespace motu::usd {
namespace {

/// An asset that is missing is given the path where it was looked for.
VtValue attribute_value(const UsdAttribute& attribute, UsdTimeCode time) {
  VtValue value;
  if (!attribute || !attribute.Get(&value, time) || !value.IsHolding<SdfAssetPath>()) return value;
  const auto& asset = value.UncheckedGet<SdfAssetPath>();
  if (asset.GetAssetPath().empty() || !asset.GetResolvedPath().empty()) return value;
  for (const SdfPropertySpecHandle& spec : attribute.GetPropertyStack(time)) {
    if (!spec->HasDefaultValue() && !spec->HasField(SdfFieldKeys->TimeSamples)) continue;
    // Without the dot, a path is left for a search that has failed already.
    const std::filesystem::path anchored = std::filesystem::path(".") / asset.GetAssetPath();
    return VtValue(SdfAssetPath(SdfComputeAssetPathRelativeToLayer(spec->GetLayer(), anchored.string())));
  }
  return value;
}

/// Only a DomeLight_1 turns its pole to z.
GfMatrix4d dome_offset(const UsdPrim& prim) {
  TfToken pole;
  if (const UsdLuxDomeLight_1 dome(prim); dome) dome.GetPoleAxisAttr().Get(&pole);
  if (pole == UsdLuxTokens->scene) pole = UsdGeomGetStageUpAxis(prim.GetStage());
  return pole == UsdGeomTokens->z ? GfMatrix4d(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1) : GfMatrix4d(1);
}

}  // namespace

ParameterLookup light_parameters(const UsdPrim& light, UsdTimeCode time, Diagnostics& diagnostics) {
  if (light.HasAttribute(TfToken("intensity")) && !light.GetAttribute(UsdLuxTokens->inputsIntensity).HasAuthoredValue())
    diagnostics.report(
        Finding::fallback, {light.GetPath().GetString()},
        "a light has \"intensity\" where USD has read \"inputs:intensity\" since 21.02; such attributes are ignored");
  return [light, time, &diagnostics](const TfToken& name) {
    if (name == "domeOffset") return VtValue(dome_offset(light));
    if (name == "materialSyncMode") return attribute_value(UsdLuxLightAPI(light).GetMaterialSyncModeAttr(), time);
    if (name == "treatAsPoint" || name == "doubleSided") return attribute_value(light.GetAttribute(name), time);
    if (name == "filters") {
      SdfPathVector filters;
      UsdLuxLightAPI(light).GetFiltersRel().GetForwardedTargets(&filters);
      return VtValue(filters);
    }
    if (name.GetString().starts_with("primvars:"))
      return attribute_value(UsdGeomPrimvarsAPI(light).FindPrimvarWithInheritance(name).GetAttr(), time);

    const UsdShadeInput input = UsdLuxLightAPI(light).GetInput(name);
    if (!input) return VtValue();
    for (const UsdAttribute& source : input.GetValueProducingAttributes()) {
      if (!UsdShadeOutput::IsOutput(source)) return attribute_value(source, time);
      diagnostics.report(Finding::unsupported, {light.GetPath().GetString()},
                         fmt::format("a shader that drives a light's {} was left out", name.GetString()));
    }
    return attribute_value(input.GetAttr(), time);
  };
}

}  // namespace motu::usd
