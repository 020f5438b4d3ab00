#pragma once
#include "motu/load.h"
#include "usd/shot/animation.h"

namespace motu {

/// The part of a scene that is the same in every frame, which is what the scene cache holds.
struct StillScene : LoadedScene {
  std::optional<UsdAnimation> animation;  ///< With none, this is all of the scene.
};

/// As `load_scene`, but it ignores the options' `frame`, and does not ask `accept` about an animated stage.
StillScene load_still(const SceneSource& source, const LoadOptions& options);

}  // namespace motu
