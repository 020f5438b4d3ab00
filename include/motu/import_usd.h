// USD stages; see docs/usd.md. USD itself is loaded by the first call.
#pragma once
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/scene_sink.h"
#include "motu/selection.h"
#include "motu/settings.h"

namespace motu {

struct UsdOptions {
  /// Over the paths of prims and materials. The importer applies it, since a sink is not told the paths of instances.
  Selection selection;
  /// Other patterns that the sink will try on shapes' names. Instances that they tell apart share no object.
  std::vector<std::string> patterns;
  std::optional<int> level;  ///< Of subdivision. With none, the highest up to 2 that keeps the stage under 20 M faces.
  /// Called once the stage is composed and before its geometry is read, so that it can throw early.
  std::function<void(const SceneSettings&)> check;
};

struct UsdImport {
  SceneSettings settings;  ///< Its `inputs` are all the files that bear on the picture, textures too.
  /// If not empty, why the log could not be told of all that the scene depends on.
  std::string unwatched;
};

/// Streams a stage into `sink`, which must be or lead to a `Refiner`. Throws `Error` if the root layer cannot be read.
/// Whatever else is missing, damaged or unsupported is left out and reported to `diagnostics`: look there before
/// trusting the picture. Only the calling thread uses `sink` and `diagnostics`.
UsdImport import_usd(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics,
                     InputLog& log = InputLog::ignored(), const UsdOptions& options = {});

}  // namespace motu
