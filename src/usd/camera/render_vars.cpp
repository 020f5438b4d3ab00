#include "usd/camera/render_vars.h"

#include <pxr/base/tf/stringUtils.h>
#include <pxr/usd/usdRender/product.h>
#include <pxr/usd/usdRender/var.h>

#include <map>

namespace motu::usd {
namespace {

/// Besides motu's own names: those of Hydra, RenderMan and Karma, in lower case. None is the picture itself.
const std::map<std::string, std::optional<Aov>>& var_sources() {
  static const std::map<std::string, std::optional<Aov>> sources = [] {
    std::map<std::string, std::optional<Aov>> all{
        {"z", Aov::depth},       {"cameradepth", Aov::depth},   {"n", Aov::normal},           {"nn", Aov::normal},
        {"nworld", Aov::normal}, {"p", Aov::position},          {"pworld", Aov::position},    {"primid", Aov::geometry},
        {"id", Aov::geometry},   {"elementid", Aov::primitive}, {"instanceid", Aov::instance}};
    for (std::size_t i = 0; i < aov_names.size(); ++i) all[std::string(aov_names[i])] = static_cast<Aov>(i);
    for (const char* name : {"color", "c", "ci", "rgb", "rgba", "beauty", "a", "alpha", "c.*", "c.*[lo]"}) all[name];
    return all;
  }();
  return sources;
}

}  // namespace

std::vector<UsdPrim> targets_of(const UsdPrim& prim, const TfToken& relationship, const TfType& type,
                                Diagnostics& diagnostics) {
  SdfPathVector paths;
  if (const UsdRelationship own = prim ? prim.GetRelationship(relationship) : UsdRelationship())
    own.GetForwardedTargets(&paths);
  std::vector<UsdPrim> targets;
  for (const SdfPath& path : paths) {
    if (const UsdPrim target = prim.GetStage()->GetPrimAtPath(path); target && target.IsA(type)) {
      targets.push_back(target);
    } else {
      diagnostics.report(Finding::fallback, {prim.GetPath().GetString()},
                         fmt::format("{} leads to <{}>, which is no {} and was ignored", relationship.GetString(),
                                     path.GetString(), UsdSchemaRegistry::GetSchemaTypeName(type).GetString()));
    }
  }
  return targets;
}

std::string file_of_product(const UsdPrim& product, UsdTimeCode time) {
  const UsdAttribute attribute = UsdRenderProduct(product).GetProductNameAttr();
  TfToken name;
  attribute.Get(&name, time);
  if (name.IsEmpty()) return product.GetName().GetString() + ".exr";
  std::string file = name.GetString();
  constexpr const char* digits = "0123456789";
  const std::size_t end = file.find_last_of(digits) + 1;
  double sampled_at = 0, next = 0;
  bool has_samples = false;
  attribute.GetBracketingTimeSamples(time.GetValue(), &sampled_at, &next, &has_samples);
  if (end == 0 || !has_samples) return file;
  const std::size_t start = file.find_last_not_of(digits, end - 1) + 1, count = end - start;
  if (TfStringToDouble(file.substr(start, count)) == sampled_at) file.replace(start, count, count, '#');
  return file;
}

std::set<Aov> layers_of_product(const UsdPrim& product, Diagnostics& diagnostics) {
  std::set<Aov> layers;
  for (const UsdPrim& var :
       targets_of(product, UsdRenderTokens->orderedVars, TfType::Find<UsdRenderVar>(), diagnostics)) {
    std::string source;
    UsdRenderVar(var).GetSourceNameAttr().Get(&source);
    if (source.empty()) source = var.GetName();
    const auto found = var_sources().find(TfStringToLower(source));
    if (found == var_sources().end()) {
      diagnostics.report(Finding::fallback, {var.GetPath().GetString()},
                         fmt::format("there is no layer \"{}\", so that render var was left out", source));
    } else if (found->second) {
      layers.insert(*found->second);
    }
  }
  return layers;
}

}  // namespace motu::usd
