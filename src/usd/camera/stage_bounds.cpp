#include "usd/camera/stage_bounds.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/bboxCache.h>
#include <pxr/usd/usdGeom/pointInstancer.h>

#include <map>

namespace motu::usd {
namespace {

/// `is_open` has the prototypes met so far, and whether `root` is within them.
bool leads_to_a_cycle(const UsdPrim& root, std::map<SdfPath, bool>& is_open) {
  if (!root) return false;
  const auto [entry, is_new] = is_open.try_emplace(root.GetPath(), true);
  if (!is_new) return entry->second;
  for (const UsdPrim& prim : UsdPrimRange::AllPrims(root)) {
    if (prim.IsInstance() && leads_to_a_cycle(prim.GetPrototype(), is_open)) return true;
    SdfPathVector targets;
    if (const UsdGeomPointInstancer instancer{prim}) instancer.GetPrototypesRel().GetForwardedTargets(&targets);
    for (const SdfPath& target : targets)
      if (leads_to_a_cycle(root.GetStage()->GetPrimAtPath(target), is_open)) return true;
  }
  return entry->second = false;
}

}  // namespace

GfRange3d stage_bounds(const UsdStage& stage, UsdTimeCode time, const TfTokenVector& purposes) {
  // USD would follow such a cycle until the stack overflows.
  if (std::map<SdfPath, bool> is_open; leads_to_a_cycle(stage.GetPseudoRoot(), is_open)) return {};
  UsdGeomBBoxCache boxes(time, purposes, true);
  const auto bounds_now = [&] { return boxes.ComputeWorldBound(stage.GetPseudoRoot()).ComputeAlignedRange(); };
  GfRange3d bounds = bounds_now();
  constexpr int steps = 8;
  const double start = stage.GetStartTimeCode(), end = stage.GetEndTimeCode();
  for (int step = 1; step <= steps && end > start; ++step) {
    boxes.SetTime(start + (end - start) * step / steps);
    bounds.UnionWith(bounds_now());
  }
  return bounds;
}

}  // namespace motu::usd
