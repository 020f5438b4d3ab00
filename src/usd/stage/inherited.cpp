#include "usd/stage/inherited.h"

#include <pxr/usd/usdGeom/tokens.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/tokens.h>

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

Inherited Inherited::then_gprim(const Authored& child, const StageView& view) const {
  const auto& tokens = *UsdGeomTokens;
  Inherited own = *this;
  if (child.has(tokens.xformOpOrder)) own.placing = placing.then(child.prim());
  own.is_visible &= child.value(tokens.visibility, view.moment.frame) != tokens.invisible;
  if (child.has(tokens.purpose) && child.prim().GetAttribute(tokens.purpose).HasAuthoredValue())
    own.purpose = child.value(tokens.purpose, view.moment.frame).GetWithDefault<TfToken>(purpose);
  own.bindings = bindings.then(child, view.binding_purposes);
  return own;
}

Inherited Inherited::then(const Authored& child, const StageView& view) const {
  Inherited own = then_gprim(child, view);
  if (!own.is_visible) return own;

  InheritedPrimvars::Entries entries;
  for (const std::string_view name : child.primvar_names()) {
    const Primvar primvar = child.primvar(name, view.moment.frame);
    if (!primvar.empty())
      entries.emplace_back(TfToken(std::string(name)),
                           primvar.interpolation == Interpolation::constant ? primvar : Primvar());
  }
  own.primvars = primvars.then(std::move(entries));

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
