#include "usd/stage/prim_kinds.h"

namespace motu::usd {
namespace {

PrimKind kind_by_schema(const UsdPrim& prim) {
  using enum PrimKind;
  // A family holds all the versions of a schema, such as Cylinder and Cylinder_1.
  constexpr std::pair<const char*, PrimKind> families[] = {{"PointInstancer", point_instancer},
                                                           {"Mesh", mesh},
                                                           {"TetMesh", tet_mesh},
                                                           {"BasisCurves", basis_curves},
                                                           {"HermiteCurves", hermite_curves},
                                                           {"Points", points},
                                                           {"Cube", cube},
                                                           {"Sphere", sphere},
                                                           {"Cylinder", cylinder},
                                                           {"Cone", cone},
                                                           {"Capsule", capsule},
                                                           {"Plane", plane},
                                                           {"Gprim", undrawn},
                                                           {"GenerativeProcedural", undrawn},
                                                           {"Imageable", group}};
  if (prim.GetTypeName().IsEmpty()) return group;
  for (const auto& [family, kind] : families)
    if (prim.IsInFamily(TfToken(family))) return kind;
  return prim.GetPrimTypeInfo().GetSchemaType().IsUnknown() ? unknown : ignored;
}

}  // namespace

PrimKind PrimKinds::operator()(const UsdPrim& prim) {
  const auto [entry, is_new] = known_.try_emplace(&prim.GetPrimTypeInfo());
  if (is_new) entry->second = kind_by_schema(prim);
  return entry->second;
}

}  // namespace motu::usd
