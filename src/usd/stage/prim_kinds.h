#pragma once
#include <pxr/usd/usd/prim.h>

#include <unordered_map>

#include "usd/values.h"

namespace motu::usd {

enum class PrimKind : std::uint8_t {
  ignored,  ///< With all below it: a material, a subset, render settings.
  group,    ///< It has no geometry, but may be a light.
  unknown,  ///< Of a type that has no schema here. It is taken for a group.
  point_instancer,
  // The gprims.
  mesh,
  tet_mesh,
  basis_curves,
  hermite_curves,
  points,
  cube,
  sphere,
  cylinder,
  cone,
  capsule,
  plane,
  undrawn,
};

constexpr bool is_gprim(PrimKind kind) { return kind >= PrimKind::mesh; }

/// Asks the schemas once for each type. Use from one thread at a time.
class PrimKinds {
 public:
  PrimKind operator()(const UsdPrim& prim);

 private:
  std::unordered_map<const UsdPrimTypeInfo*, PrimKind> known_;
};

}  // namespace motu::usd
