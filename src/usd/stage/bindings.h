// UsdShade's rules of binding, handed down a walk. `ComputeBoundMaterial` would look at every ancestor again for each
// gprim, and cannot say which instances are bound alike.
#pragma once
#include <pxr/usd/usd/collectionMembershipQuery.h>
#include <pxr/usd/usdShade/material.h>

#include <memory>
#include <string>

#include "motu/diagnostics.h"
#include "usd/stage/authored.h"

namespace motu::usd {

/// The material bindings on a prim and its ancestors. Copies are cheap, and any thread may use them.
class Bindings {
 public:
  /// Those of a child. `purposes` are in order of preference.
  Bindings then(const Authored& child, const TfTokenVector& purposes) const;
  /// Without those of prims that are not above `path`.
  Bindings above(const SdfPath& path) const;

  /// Invalid if there is none. A target that is not a material is reported.
  UsdShadeMaterial material_of(const SdfPath& path, Diagnostics& diagnostics) const;
  /// Text that is equal for two instances only if these bindings do the same to all that is in them.
  std::string bearing_below(const SdfPath& instance) const;

 private:
  struct Binding;
  struct Link;

  const Binding* winner(const SdfPath& path, std::size_t purpose) const;

  std::shared_ptr<const Link> innermost_;
};

}  // namespace motu::usd
