#include "usd/lights/stage_links.h"

#include <pxr/usd/pcp/primIndex.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/gprim.h>
#include <pxr/usd/usdLux/lightAPI.h>

#include <algorithm>

namespace motu::usd {
namespace {

struct LinkSet {
  UsdCollectionMembershipQuery query;
  TfToken name;  ///< The same for collections with the same rules, and empty for those of everything.

  explicit LinkSet(const UsdCollectionAPI& collection) : query(collection.ComputeMembershipQuery()) {
    const auto& rules = query.GetAsPathExpansionRuleMap();
    if (!query.UsesPathExpansionRuleMap()) {
      const SdfPathExpression expression = collection.ResolveCompleteMembershipExpression();
      if (expression != SdfPathExpression::Everything()) name = TfToken("match " + expression.GetText());
    } else if (query.HasExcludes() || !rules.contains(SdfPath::AbsoluteRootPath()) ||
               query.GetTopExpansionRule() == UsdTokens->explicitOnly) {
      std::string text;
      for (const auto& [path, rule] : std::map(rules.begin(), rules.end()))
        text += rule.GetString() + " " + path.GetString() + " ";
      name = TfToken(text);
    }
  }
};

/// What a mask keeps off the stage may be anything. By convention /Render has only settings.
bool may_draw(const UsdStage& stage, const SdfPath& root) {
  if (root.GetName() == "Render") return false;
  if (!stage.GetPopulationMask().IncludesSubtree(root)) return true;
  for (const UsdPrim& prim : UsdPrimRange(stage.GetPrimAtPath(root), UsdPrimIsActive && !UsdPrimIsAbstract))
    if (prim.IsInstance() ||
        (prim.IsA<UsdGeomBoundable>() && (prim.IsA<UsdGeomGprim>() || !prim.HasAPI<UsdLuxLightAPI>())))
      return true;
  return false;
}

bool holds_nothing(const UsdCollectionMembershipQuery& query, const UsdStage& stage) {
  if (!query.UsesPathExpansionRuleMap()) return !query.HasExpression();
  for (const auto& [path, rule] : query.GetAsPathExpansionRuleMap())
    if (rule != UsdTokens->exclude && !path.IsAbsoluteRootPath()) return false;
  TfTokenVector roots;
  PcpTokenSet prohibited;
  stage.GetPseudoRoot().GetPrimIndex().ComputePrimChildNames(&roots, &prohibited);
  return std::ranges::none_of(roots, [&](const TfToken& name) {
    const SdfPath root = SdfPath::AbsoluteRootPath().AppendChild(name);
    return query.IsPathIncluded(root) && may_draw(stage, root);
  });
}

}  // namespace

LightLinks StageLinks::add(const UsdPrim& light, Diagnostics& diagnostics) {
  const UsdLuxLightAPI api(light);
  const LinkSet lit(api.GetLightLinkCollectionAPI()), shadowing(api.GetShadowLinkCollectionAPI());
  for (const LinkSet* set : {&lit, &shadowing}) {
    if (set->name.IsEmpty() || !sets_.try_emplace(set->name, set->query).second) continue;
    for (const auto& rule : set->query.GetAsPathExpansionRuleMap()) ruled_.insert(rule.first);
  }
  if (light.IsInstanceProxy()) ruled_.insert(light.GetPath());
  // Even a set of nothing takes its channel, so that the others' do not depend on which geometry is on the stage.
  LightLinks links = channels_.link(lit.name, shadowing.name, {light.GetPath().GetString()}, diagnostics);
  if (!lit.name.IsEmpty() && holds_nothing(lit.query, *light.GetStage())) links.channels = 0;
  return links;
}

bool StageLinks::is_linked(const UsdPrim& light) {
  const UsdLuxLightAPI api(light);
  return !LinkSet(api.GetLightLinkCollectionAPI()).name.IsEmpty() ||
         !LinkSet(api.GetShadowLinkCollectionAPI()).name.IsEmpty();
}

LightChannels StageLinks::lit_by(const SdfPath& path) const {
  return channels_.lit_by([&](const TfToken& set) { return sets_.at(set).IsPathIncluded(path).GetValue(); });
}

bool StageLinks::differ_below(const SdfPath& path) const {
  // A path's descendants come straight after it.
  if (const auto next = ruled_.upper_bound(path); next != ruled_.end() && next->HasPrefix(path)) return true;
  return std::ranges::any_of(sets_, [&](const auto& set) {
    const UsdCollectionMembershipQuery& query = set.second;
    if (!query.UsesPathExpansionRuleMap()) return query.HasExpression() && !query.IsPathIncluded(path).IsConstant();
    return query.GetTopExpansionRule() == UsdTokens->explicitOnly && query.IsPathIncluded(path).GetValue();
  });
}

}  // namespace motu::usd
