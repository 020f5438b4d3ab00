// USD stages; see docs/usd.md. USD itself is loaded by the first call.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/scene_sink.h"
#include "motu/selection.h"
#include "motu/settings.h"

namespace motu {

/// What a stage's still import has left for its frames.
struct UsdAnimation;

struct UsdOptions {
  /// Over the paths of prims and materials. The importer applies it, since a sink is not told the paths of instances.
  Selection selection;
  /// Other patterns that the sink will try on shapes' names. Instances that they tell apart share no object.
  std::vector<std::string> patterns;
  std::optional<int> level;  ///< Of subdivision. With none, the highest up to 2 that keeps the stage under 20 M faces.
  /// Called once the stage is composed and before its geometry is read, so that it can throw early.
  std::function<void(const SceneSettings&)> check;

  std::optional<double> frame;  ///< A time code; by default the stage's first.
  // With neither of these, all of the stage is imported at that frame. `Shot` uses both in turn.
  /// Leaves out all that differs between any two times, and has the sink keep the objects that frames show.
  bool only_still = false;
  /// Adds only what such an import left out, to a sink that goes on from its scene. Borrowed.
  const UsdAnimation* only_animation = nullptr;

  std::optional<std::string> bake_uvs;  ///< As in `LoadOptions`.
};

struct UsdImport {
  SceneSettings settings;  ///< Its `inputs` are all the files that bear on the picture, textures too.
  /// If not empty, why the log could not be told of all that the scene depends on.
  std::string unwatched;
  std::shared_ptr<const UsdAnimation> animation;  ///< Of a still import. Null if nothing varies.
  /// Of a frame: what some of the still import's materials are now. Its `settings` are set only if they vary.
  std::vector<std::pair<MaterialId, Material>> changed_materials;
};

/// Streams a stage into `sink`, which must be or lead to a `Refiner`. Throws `Error` if the root layer cannot be read.
/// Whatever else is missing, damaged or unsupported is left out and reported to `diagnostics`: look there before
/// trusting the picture. Only the calling thread uses `sink` and `diagnostics`.
UsdImport import_usd(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics,
                     InputLog& log = InputLog::ignored(), const UsdOptions& options = {});

}  // namespace motu
