#pragma once
#include "demo/height_grid.h"
#include "demo/stage.h"

namespace motu::demo {

/// The worn plug of a volcano: towers of basalt on forested ridges. Its edges are under the ground.
HeightGrid shape_mountain(const Stage& stage);

}  // namespace motu::demo
