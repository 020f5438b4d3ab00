// USD stages; see docs/usd.md. USD itself is loaded by the first call.
#pragma once
#include <filesystem>
#include <functional>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/scene_sink.h"
#include "motu/settings.h"

namespace motu {

struct UsdOptions {
  /// Called once the stage is composed and before its geometry is read, so that it can throw early.
  std::function<void(const SceneSettings&)> check;
};

/// Streams a stage into `sink`, which must be or lead to a `Refiner`. Throws `Error` if the root layer cannot be read.
/// Whatever else is missing, damaged or unsupported is left out and reported to `diagnostics`: look there before
/// trusting the picture. Only the calling thread uses `sink` and `diagnostics`.
SceneSettings import_usd(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics,
                         InputLog& log = InputLog::ignored(), const UsdOptions& options = {});

}  // namespace motu
