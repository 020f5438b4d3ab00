#pragma once
#include <filesystem>

#include "cli/options.h"

namespace motu::cli {

/// The scene's settings with the command line's in their place. Throws `Error` if they cannot be rendered.
RenderSettings apply_overrides(const Overrides& overrides, const SceneSettings& scene,
                               const std::filesystem::path& scene_folder);

/// Throws what `apply_overrides` would for any scene, so that a slip does not cost a long load.
void check_overrides(Overrides overrides);

}  // namespace motu::cli
