#include "hydra/host_settings.h"

#include <pxr/imaging/hd/renderSettings.h>
#include <pxr/imaging/hd/sceneGlobalsSchema.h>
#include <pxr/imaging/hd/tokens.h>

#include "usd/camera/motu_settings.h"

namespace motu::hydra {

using namespace pxr;

namespace {

constexpr const char* subdivide_name = "motu:subdivide";
constexpr const char* samples_name = "motu:samplesPerPixel";
constexpr const char* denoise_name = "motu:denoise";
constexpr int automatic_level = -1, max_subdivision_level = 8;

/// The one that the host has chosen, or else the first. Null if there is none.
const HdRenderSettings* settings_prim(HdRenderIndex& index, const HdSceneGlobalsSchema& globals) {
  const auto find = [&](const SdfPath& path) {
    return static_cast<const HdRenderSettings*>(index.GetBprim(HdPrimTypeTokens->renderSettings, path));
  };
  if (const HdPathDataSourceHandle active = globals.GetActiveRenderSettingsPrim())
    if (const HdRenderSettings* prim = find(active->GetTypedValue(0))) return prim;
  const SdfPathVector all = index.GetBprimSubtree(HdPrimTypeTokens->renderSettings, SdfPath::AbsoluteRootPath());
  return all.empty() ? nullptr : find(all[0]);
}

void apply_values(const VtDictionary& values, HostSettings& settings) {
  const auto lookup = [&](const TfToken& name) {
    const auto found = values.find(name.GetString());
    return found == values.end() ? VtValue() : found->second;
  };
  usd::apply_motu_settings(lookup, settings.render);
  const usd::Parameters parameters(lookup);
  const double level = parameters.number(subdivide_name, automatic_level, automatic_level, max_subdivision_level);
  settings.subdivision_level = level < 0 ? std::nullopt : std::optional(static_cast<int>(level));
  settings.render.for_denoising = parameters.flag(denoise_name).value_or(false);
  settings.shows_domes = parameters.flag(HdRenderSettingsTokens->domeLightCameraVisibility.GetText()).value_or(true);
}

}  // namespace

const HdRenderSettingDescriptorList& setting_descriptors() {
  static const HdRenderSettingDescriptorList descriptors = [] {
    HdRenderSettingDescriptorList list;
    for (const usd::SettingDescription& setting : usd::motu_settings())
      list.push_back({setting.label, setting.name, setting.default_value});
    list.push_back({"Denoise", TfToken(denoise_name), VtValue(false)});
    list.push_back({"Subdivision level (-1: automatic)", TfToken(subdivide_name), VtValue(automatic_level)});
    list.push_back({"The camera sees dome lights", HdRenderSettingsTokens->domeLightCameraVisibility, VtValue(true)});
    return list;
  }();
  return descriptors;
}

HostSettings read_settings(HdRenderIndex& index, Diagnostics& findings) {
  const HdRenderDelegate& host = *index.GetRenderDelegate();
  const HdSceneGlobalsSchema globals = HdSceneGlobalsSchema::GetFromSceneIndex(index.GetTerminalSceneIndex());
  const HdRenderSettings* prim = settings_prim(index, globals);

  VtDictionary values = prim ? prim->GetNamespacedSettings() : VtDictionary();
  if (VtValue samples = host.GetRenderSetting(HdRenderSettingsTokens->convergedSamplesPerPixel); !samples.IsEmpty())
    values[samples_name] = std::move(samples);
  for (const HdRenderSettingDescriptor& setting : setting_descriptors()) {
    if (VtValue value = host.GetRenderSetting(setting.key); value != setting.defaultValue)
      values[setting.key.GetString()] = std::move(value);
  }

  HostSettings settings;
  VtDictionary usable;
  for (const auto& entry : values) {
    try {
      apply_values({entry}, settings);
      usable.insert(entry);
    } catch (const Error& error) {
      findings.report(Finding::unsupported, {"render settings"}, error.what());
    }
  }
  apply_values(usable, settings);

  settings.is_interactive = host.GetRenderSetting(HdRenderSettingsTokens->enableInteractive, true);
  if (prim && !prim->GetRenderProducts().empty()) {
    settings.has_motion_blur = !prim->GetRenderProducts()[0].disableMotionBlur;
    settings.has_depth_of_field = !prim->GetRenderProducts()[0].disableDepthOfField;
  }
  if (const HdDoubleDataSourceHandle frame = globals.GetCurrentFrame(); frame && std::isfinite(frame->GetTypedValue(0)))
    settings.render.frame_number = frame->GetTypedValue(0);
  return settings;
}

}  // namespace motu::hydra
