#pragma once
#include "demo/height_grid.h"
#include "demo/outline.h"
#include "demo/stage.h"

namespace motu::demo {

/// The worn plug of a volcano: towers of basalt on forested ridges. It sinks under the ground at the `coast`.
HeightGrid shape_mountain(const Stage& stage, const Outline& coast);

}  // namespace motu::demo
