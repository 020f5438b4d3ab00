#include "usd/lights/light_reader.h"

#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdLux/domeLight_1.h>
#include <pxr/usd/usdLux/lightAPI.h>
#include <pxr/usd/usdShade/input.h>
#include <pxr/usd/usdShade/output.h>

#include "usd/looks/assets.h"

namespace motu::usd {
namespace {

/// Only a DomeLight_1 turns its pole to z.
GfMatrix4d dome_offset(const UsdPrim& prim) {
  TfToken pole;
  if (const UsdLuxDomeLight_1 dome(prim); dome) dome.GetPoleAxisAttr().Get(&pole);
  if (pole == UsdLuxTokens->scene) pole = UsdGeomGetStageUpAxis(prim.GetStage());
  return pole == UsdGeomTokens->z ? GfMatrix4d(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1) : GfMatrix4d(1);
}

}  // namespace

ParameterLookup light_parameters(const UsdPrim& light, UsdTimeCode time, Diagnostics& diagnostics, InputLog& log) {
  if (light.HasAttribute(TfToken("intensity")) && !light.GetAttribute(UsdLuxTokens->inputsIntensity).HasAuthoredValue())
    diagnostics.report(
        Finding::fallback, {light.GetPath().GetString()},
        "a light has \"intensity\" where USD has read \"inputs:intensity\" since 21.02; such attributes are ignored");
  return [light, time, &diagnostics, &log](const TfToken& name) {
    if (name == "domeOffset") return VtValue(dome_offset(light));
    if (name == "materialSyncMode") return located_value(UsdLuxLightAPI(light).GetMaterialSyncModeAttr(), time, log);
    if (name == "treatAsPoint" || name == "doubleSided") return located_value(light.GetAttribute(name), time, log);
    if (name == "filters") {
      SdfPathVector filters;
      UsdLuxLightAPI(light).GetFiltersRel().GetForwardedTargets(&filters);
      return VtValue(filters);
    }
    if (name.GetString().starts_with("primvars:"))
      return located_value(UsdGeomPrimvarsAPI(light).FindPrimvarWithInheritance(name).GetAttr(), time, log);

    const UsdShadeInput input = UsdLuxLightAPI(light).GetInput(name);
    if (!input) return VtValue();
    for (const UsdAttribute& source : input.GetValueProducingAttributes()) {
      if (!UsdShadeOutput::IsOutput(source)) return located_value(source, time, log);
      diagnostics.report(Finding::unsupported, {light.GetPath().GetString()},
                         fmt::format("a shader that drives a light's {} was left out", name.GetString()));
    }
    return located_value(input.GetAttr(), time, log);
  };
}

}  // namespace motu::usd
