// Which maps a bake makes, and what their files are called.
#pragma once
#include "cli/options.h"

namespace motu::cli {

struct PlannedMap {
  RenderSettings settings;
  std::vector<std::filesystem::path> outputs;
  std::optional<std::filesystem::path> checkpoint;
};

/// Throws `Error` for what does not fit together or cannot be written, whatever the scene is.
void check_bake_command(const BakeCommand& command);

/// The scene's settings with the command's in their place.
RenderSettings bake_settings(const BakeCommand& command, const SceneSettings& scene);

/// All maps are checked first. Throws `Error`, with one list, if any cannot be baked; but --keep-going leaves those
/// out.
std::vector<PlannedMap> plan_maps(const BakeCommand& command, const LoadedScene& loaded,
                                  const RenderSettings& settings);

}  // namespace motu::cli
