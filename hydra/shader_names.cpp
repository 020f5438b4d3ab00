#include "hydra/shader_names.h"

#include <pxr/base/plug/plugin.h>
#include <pxr/base/plug/registry.h>
#include <pxr/usd/sdr/registry.h>

namespace motu::hydra {

void declare_shader_names() {
  using namespace pxr;
  const std::string file =
      PlugFindPluginResource(PlugRegistry::GetInstance().GetPluginWithName("hdMotu"), "shaders.usda");
  SdrRegistry& registry = SdrRegistry::GetInstance();
  for (const char* name : {"ND_UsdPreviewSurface_surfaceshader", "ND_standard_surface_surfaceshader",
                           "ND_standard_surface_surfaceshader_100", "ND_open_pbr_surface_surfaceshader",
                           "ND_displacement_float", "PxrDisneyBsdf", "PxrDisplace"}) {
    if (registry.GetShaderNodeByIdentifier(TfToken(name))) continue;
    registry.AddDiscoveryResult(SdrShaderNodeDiscoveryResult(TfToken(name), SdrVersion().GetAsDefault(), name, {},
                                                             TfToken("usda"), TfToken("motu"), file, file, {}, {}, {},
                                                             TfToken("StandIn")));
  }
}

}  // namespace motu::hydra
