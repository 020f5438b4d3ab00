#include "usd/stage/bindings.h"

#include <pxr/usd/usdShade/materialBindingAPI.h>

#include <map>
#include <optional>

namespace motu::usd {

struct Bindings::Binding {
  SdfPath target;
  UsdShadeMaterial material;
  bool is_strong = false;  ///< Stronger than its prim's descendants' bindings.
  std::optional<UsdCollectionMembershipQuery> collection;
  std::map<SdfPath, TfToken> rules;  ///< The collection's, in order.

  bool covers(const SdfPath& path) const { return !collection || collection->IsPathIncluded(path); }
  /// A material within the instance may not be loaded yet.
  std::string text(const SdfPath& instance) const {
    const bool is_within = target.HasPrefix(instance);
    return (is_within  ? target.MakeRelativePath(instance)
            : material ? shared_path(material.GetPrim())
                       : target)
               .GetAsString() +
           (is_strong ? "!" : " ");
  }
};

struct Bindings::Link {
  std::shared_ptr<const Link> outer;
  SdfPath path;
  /// For each purpose, from the strongest: the collections' bindings, and then the direct one.
  std::vector<std::vector<Binding>> bindings;
};

Bindings Bindings::then(const Authored& child, const TfTokenVector& purposes) const {
  if (!child.has_any(UsdShadeTokens->materialBinding.GetString())) return *this;
  using Api = UsdShadeMaterialBindingAPI;
  const Api api(child.prim());
  const bool has_collections = child.has_any(UsdShadeTokens->materialBindingCollection.GetString());
  const auto link = std::make_shared<Link>(innermost_, child.prim().GetPath());
  for (const TfToken& purpose : purposes) {
    std::vector<Binding>& bindings = link->bindings.emplace_back();
    const auto add = [&](const auto& binding) -> Binding& {
      const TfToken strength = Api::GetMaterialBindingStrength(binding.GetBindingRel());
      return bindings.emplace_back(binding.GetMaterialPath(), binding.GetMaterial(),
                                   strength == UsdShadeTokens->strongerThanDescendants);
    };
    if (has_collections) {
      for (const Api::CollectionBinding& binding : api.GetCollectionBindings(purpose)) {
        if (!binding.GetCollection()) continue;
        Binding& added = add(binding);
        added.collection = binding.GetCollection().ComputeMembershipQuery();
        const auto& rules = added.collection->GetAsPathExpansionRuleMap();
        added.rules.insert(rules.begin(), rules.end());
      }
    }
    const UsdRelationship direct = api.GetDirectBindingRel(purpose);
    if (!child.has(direct.GetName())) continue;
    if (const Api::DirectBinding binding(direct); !binding.GetMaterialPath().IsEmpty()) add(binding);
  }
  Bindings result;
  result.innermost_ = link;
  return result;
}

Bindings Bindings::above(const SdfPath& path) const {
  Bindings result = *this;
  while (result.innermost_ && !path.HasPrefix(result.innermost_->path)) result.innermost_ = result.innermost_->outer;
  return result;
}

const Bindings::Binding* Bindings::winner(const SdfPath& path, std::size_t purpose) const {
  const Binding* winner = nullptr;
  for (const Link* link = innermost_.get(); link; link = link->outer.get()) {
    const std::vector<Binding>& bindings = link->bindings[purpose];
    const auto found = std::ranges::find_if(
        bindings, [&](const Binding& binding) { return (!winner || binding.is_strong) && binding.covers(path); });
    if (found != bindings.end()) winner = &*found;
  }
  return winner;
}

UsdShadeMaterial Bindings::material_of(const SdfPath& path, Diagnostics& diagnostics) const {
  for (std::size_t purpose = 0; innermost_ && purpose < innermost_->bindings.size(); ++purpose) {
    const Binding* binding = winner(path, purpose);
    if (!binding) continue;
    if (binding->material) return binding->material;
    diagnostics.report(
        Finding::fallback, {path.GetAsString()},
        fmt::format("{} is bound, but there is no such material; displayColor is used", binding->target.GetAsString()));
    break;
  }
  return UsdShadeMaterial();
}

std::string Bindings::bearing_below(const SdfPath& instance) const {
  if (!innermost_) return {};
  static const TfToken any_name("_any_prim_");
  const SdfPath any_below = instance.AppendChild(any_name);
  std::string winners, all;
  bool reaches_in = false;
  for (std::size_t purpose = 0; purpose < innermost_->bindings.size(); ++purpose) {
    const Binding* binding = winner(any_below, purpose);
    winners += (binding ? binding->text(instance) : "") + ";";
    for (const Link* link = innermost_.get(); link; link = link->outer.get()) {
      for (const Binding& other : link->bindings[purpose]) {
        std::string inside;
        if (other.collection && !other.collection->UsesPathExpansionRuleMap()) inside = instance.GetAsString();
        for (auto rule = other.rules.upper_bound(instance);
             rule != other.rules.end() && rule->first.HasPrefix(instance); ++rule)
          inside += rule->first.MakeRelativePath(instance).GetAsString() + "=" + rule->second.GetString() + " ";
        reaches_in |= !inside.empty();
        if (const bool covers = other.covers(any_below); covers || !inside.empty())
          all += other.text(instance) + (covers ? "+" : "-") + inside + ",";
      }
      all += ";";
    }
  }
  return reaches_in ? all : winners;
}

}  // namespace motu::usd
