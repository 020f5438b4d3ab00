#include "usd/stage/inherited.h"

#include <pxr/usd/usd/tokens.h>
#include <pxr/usd/usdGeom/primvar.h>
#include <pxr/usd/usdGeom/tokens.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/tokens.h>

#include "usd/shot/samples.h"

namespace motu::usd {

struct InheritedPrimvars::Link {
  std::shared_ptr<const Link> outer;
  Entries entries;
  TfTokenVector* asked = nullptr;
};

InheritedPrimvars InheritedPrimvars::then(Entries entries) const {
  InheritedPrimvars result = *this;
  if (!entries.empty()) result.innermost_ = std::make_shared<Link>(innermost_, std::move(entries));
  return result;
}

InheritedPrimvars InheritedPrimvars::watched(TfTokenVector& asked) const {
  InheritedPrimvars result;
  result.innermost_ = std::make_shared<Link>(innermost_, Entries(), &asked);
  return result;
}

Primvar InheritedPrimvars::find(const TfToken& name) const {
  for (const Link* link = innermost_.get(); link; link = link->outer.get()) {
    if (link->asked && std::ranges::find(*link->asked, name) == link->asked->end()) link->asked->push_back(name);
    for (const auto& [known, primvar] : link->entries)
      if (known == name) return primvar;
  }
  return {};
}

Inherited::Inherited() : purpose(UsdGeomTokens->default_) {}

void Inherited::start_object() {
  placing = Placing();
  is_visible = true;
  blinks = primvars_change = false;
}

Inherited Inherited::then_gprim(const Authored& child, const StageView& view) const {
  const auto& tokens = *UsdGeomTokens;
  Inherited own = *this;
  if (child.has(tokens.xformOpOrder)) own.placing = placing.then(child.prim());
  if (view.is_timeless && child.has(tokens.visibility) && ever_changes(child.prim().GetAttribute(tokens.visibility))) {
    own.blinks = true;
  } else {
    own.is_visible &= child.value(tokens.visibility, view.moment.frame) != tokens.invisible;
  }
  if (child.has(tokens.purpose) && child.prim().GetAttribute(tokens.purpose).HasAuthoredValue())
    own.purpose = child.value(tokens.purpose, view.moment.frame).GetWithDefault<TfToken>(purpose);
  own.bindings = bindings.then(child, view.binding_purposes);
  return own;
}

Inherited Inherited::then(const Authored& child, const StageView& view) const {
  Inherited own = then_gprim(child, view);
  InheritedPrimvars::Entries entries;
  for (const std::string_view name : child.primvar_names()) {
    const Primvar primvar = child.primvar(name, view.moment.frame);
    if (!primvar.empty())
      entries.emplace_back(TfToken(std::string(name)),
                           primvar.interpolation == Interpolation::constant ? primvar : Primvar());
  }
  own.primvars = primvars.then(std::move(entries));
  const auto is_changing_constant = [&](const TfToken& name) {
    if (!name.GetString().starts_with(Authored::primvar_prefix)) return false;
    const UsdGeomPrimvar primvar(child.prim().GetAttribute(name));
    return primvar && primvar.GetInterpolation() == UsdGeomTokens->constant &&
           (ever_changes(primvar.GetAttr()) || ever_changes(primvar.GetIndicesAttr()));
  };
  own.primvars_change |= view.is_timeless && std::ranges::any_of(child.names(), is_changing_constant);
  own.has_clips |= view.is_timeless && child.prim().HasAuthoredMetadata(UsdTokens->clips);

  if (const UsdSkelRoot root{child.prim()}) {
    const auto cache = std::make_shared<UsdSkelCache>();
    cache->Populate(root, UsdTraverseInstanceProxies(UsdPrimIsActive));
    own.skeletons = cache;
  }
  if (UsdPrim source;
      child.has(UsdSkelTokens->skelAnimationSource) && UsdSkelBindingAPI(child.prim()).GetAnimationSource(&source))
    own.animation = source ? shared_path(source) : SdfPath();
  return own;
}

}  // namespace motu::usd
