// What one frame adds to a stage's still import.
#pragma once
#include "usd/shot/animation.h"
#include "usd/stage/walk.h"

namespace motu::usd {

/// Adds the movers to the world of a sink that can show the still import's objects. The stage need hold no more than
/// the animation's mask. Returns whether any of the shapes that it reads emits light.
bool walk_frame(const UsdStage& stage, const UsdAnimation& animation, const Walk& walk);

/// What the animation's `materials` are at that time. Their textures go to `sink`.
std::vector<std::pair<MaterialId, Material>> materials_at(const UsdStage& stage, const UsdAnimation& animation,
                                                          double frame, SceneSink& sink, Diagnostics& diagnostics,
                                                          InputLog& log);

}  // namespace motu::usd
