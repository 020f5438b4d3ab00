#include "usd/looks/assets.h"

#include <pxr/base/tf/getenv.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/usd/ar/resolverContextBinder.h>
#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/propertySpec.h>
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usdShade/udimUtils.h>

namespace motu::usd {
namespace {

SdfLayerHandle layer_of_value(const UsdAttribute& attribute, UsdTimeCode time) {
  for (const SdfPropertySpecHandle& spec : attribute.GetPropertyStack(time))
    if (spec->HasDefaultValue() || spec->HasInfo(SdfFieldKeys->TimeSamples)) return spec->GetLayer();
  return {};
}

bool is_searched_for(const std::string& asset) {
  return !asset.starts_with('/') && !asset.starts_with("./") && !asset.starts_with("../");
}

}  // namespace

void watch_search_path(const std::string& asset, const std::filesystem::path& root, InputLog& log) {
  if (!is_searched_for(asset)) return;
  std::vector<std::string> folders = TfStringTokenize(TfGetenv("PXR_AR_DEFAULT_SEARCH_PATH"), ":");
  folders.insert(folders.end(), {"", root.parent_path()});
  for (const std::string& folder : folders)
    log.will_use(std::filesystem::path(folder) / asset, InputLog::Use::presence);
}

VtValue located_value(const UsdAttribute& attribute, UsdTimeCode time, InputLog& log) {
  VtValue value;
  if (!attribute || !attribute.Get(&value, time) || !value.IsHolding<SdfAssetPath>()) return value;
  const std::string& written = value.UncheckedGet<SdfAssetPath>().GetAssetPath();
  std::string found = value.UncheckedGet<SdfAssetPath>().GetResolvedPath();
  const bool is_sought = is_searched_for(written) && written.find(':') == std::string::npos;
  if (written.empty() || (!found.empty() && !is_sought)) return value;
  const SdfLayerHandle layer = layer_of_value(attribute, time);
  if (!layer) return value;

  const ArResolverContextBinder binder(attribute.GetStage()->GetPathResolverContext());  // Each thread has its own.
  if (found.empty()) found = UsdShadeUdimUtils::ResolveUdimPath(written, layer);
  // Without the dot, a path that is not beside its layer would be left for a search.
  const std::string beside = SdfComputeAssetPathRelativeToLayer(layer, is_sought ? "./" + written : written);
  if (is_sought && found != beside) {
    const auto first_tile = [](const std::string& path) { return UsdShadeUdimUtils::ReplaceUdimPattern(path, "1001"); };
    log.will_use(first_tile(beside), InputLog::Use::presence);
    watch_search_path(first_tile(written), attribute.GetStage()->GetRootLayer()->GetRealPath(), log);
  }
  return VtValue(found.empty() ? SdfAssetPath(beside) : SdfAssetPath(written, found));
}

}  // namespace motu::usd
