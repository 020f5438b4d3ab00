#pragma once
#include <pxr/usd/usd/attribute.h>
#include <pxr/usd/usd/prim.h>

#include <algorithm>
#include <string_view>

#include "usd/geometry/gprims.h"

namespace motu::usd {

/// A prim and the names of its authored properties. Most of what a schema offers is not authored, and asking USD for
/// each of those values would take most of the time on a stage of small meshes.
class Authored {
 public:
  static constexpr std::string_view primvar_prefix = "primvars:";

  explicit Authored(const UsdPrim& prim) : prim_(prim), names_(prim.GetAuthoredPropertyNames()) {}

  const UsdPrim& prim() const { return prim_; }
  const TfTokenVector& names() const { return names_; }
  bool has(const TfToken& name) const { return std::ranges::find(names_, name) != names_.end(); }
  bool has_any(std::string_view prefix) const {
    return std::ranges::any_of(names_, [&](const TfToken& name) { return name.GetString().starts_with(prefix); });
  }

  /// Empty if there is none.
  VtValue value(const TfToken& name, UsdTimeCode time) const {
    VtValue value;
    if (has(name)) prim_.GetAttribute(name).Get(&value, time);
    return value;
  }

  /// Throws `BadArrays` if the value is of a type that cannot be made into `T`.
  template <class T>
  T get(const TfToken& name, UsdTimeCode time, const T& otherwise = {}) const {
    const VtValue found = value(name, time);
    if (found.IsEmpty()) return otherwise;
    if (found.IsHolding<T>()) return found.UncheckedGet<T>();
    if (const VtValue cast = VtValue::Cast<T>(found); !cast.IsEmpty()) return cast.UncheckedGet<T>();
    throw BadArrays("\"{}\" is of the type {}; expected {}", name.GetString(), found.GetTypeName(),
                    ArchGetDemangled<T>());
  }

  /// Its own, by the name without `primvar_prefix`.
  Primvar primvar(std::string_view name, UsdTimeCode time) const;
  /// The primvar of that name, or else the attribute, such as `normals`.
  Primvar primvar_or_attribute(const TfToken& name, UsdTimeCode time) const;
  /// The names of its own primvars, without `primvar_prefix`.
  std::vector<std::string_view> primvar_names() const;

 private:
  UsdPrim prim_;
  TfTokenVector names_;
};

/// Those that may be drawn. Under an instance they are its proxies; under an `over` or a class, as point instancers'
/// prototypes often are, they count although USD calls them undefined or abstract.
inline UsdPrimSiblingRange children_of(const UsdPrim& prim) {
  const Usd_PrimFlagsConjunction present = UsdPrimIsActive && UsdPrimHasDefiningSpecifier;
  return prim.GetFilteredChildren(
      UsdTraverseInstanceProxies(prim.IsAbstract() ? present : present && !UsdPrimIsAbstract));
}

/// The same for all the proxies of one prim of a prototype.
inline SdfPath shared_path(const UsdPrim& prim) {
  return (prim.IsInstanceProxy() ? prim.GetPrimInPrototype() : prim).GetPath();
}

/// `SdfPath::GetString` would keep the text for as long as the path lives.
inline Location location_of(const UsdPrim& prim) { return {prim.GetPath().GetAsString()}; }

}  // namespace motu::usd
