#pragma once
#include <variant>

#include "usd/stage/inherited.h"
#include "usd/stage/prim_kinds.h"

namespace motu::usd {

/// All that can be read of a gprim before its material is known.
struct Gprim {
  /// Any thread may read one. What is wrong with it goes into `findings`.
  Gprim(const UsdPrim& prim, PrimKind kind, const Inherited& outer, const StageView& view);

  Authored authored;
  Inherited inherited;  ///< With its own, but for its primvars.
  std::string path;
  std::variant<std::monostate, MeshData, CurveData, PointData, SolidData> data;  ///< None if it is not drawn.
  std::vector<Transform> keys;                                                   ///< Parent from gprim.
  UsdTimeCode time;                                                              ///< When to read its primvars.
  std::vector<UsdShadeMaterial> materials;  ///< Its own, and then each subset's. They may be invalid.
  bool double_sided = false, is_light = false;
  bool changes = false;  ///< `shape_changes`, in a timeless view.
  Diagnostics findings;

  std::size_t points() const;
};

}  // namespace motu::usd
