#pragma once
#include <pxr/base/gf/range3d.h>
#include <pxr/usd/usd/stage.h>

#include "usd/values.h"

namespace motu::usd {

/// Of the prims with those purposes, at `time` and at some more times up to the stage's last. Empty if a point
/// instancer's prototype holds that instancer.
GfRange3d stage_bounds(const UsdStage& stage, UsdTimeCode time, const TfTokenVector& purposes);

}  // namespace motu::usd
