// From a stage's prims to a sink's objects, shapes, instances and lights.
#pragma once
#include <pxr/usd/usd/stage.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/scene_sink.h"
#include "usd/values.h"

namespace motu::usd {

class Sampler;

/// The object that each native instance of the world shows, by the instance's path, and those that each point instancer
/// of the world shows, by its path, "#" and a number. The names are the same in every process.
using ShownObjects = std::map<std::string, ObjectId>;

/// Parts the world between two walks. It is never asked about what is inside a prototype.
class WalkFilter {
 public:
  enum class Take : std::uint8_t {
    all,         ///< The prim is added, and its children are asked about in turn.
    prototypes,  ///< Of it and all below it, only the objects that instances show are made, visible or not.
    nothing,
  };

  virtual ~WalkFilter() = default;

  virtual Take take(const UsdPrim&) { return Take::all; }
  /// Of a point instancer that is taken: for each instance whether to add it, or nothing for all. Unless it is
  /// nothing, all of its prototypes are made.
  virtual std::vector<bool> take_instances(const UsdPrim&) { return {}; }
};

struct WalkOptions {
  /// Of subdivision; see `choose_level`. Called at most once, at the first subdivision surface.
  std::function<int()> level;
  WalkFilter* filter = nullptr;
  /// If set, it is told the objects that are made for what the filter holds back, and those that it has already are
  /// shown without being made again.
  ShownObjects* shown = nullptr;
};

/// The default level of subdivision, which it also notes. It reads no more meshes than it takes to know.
int choose_level(const UsdStageRefPtr& stage, UsdTimeCode time, Diagnostics& diagnostics);

/// Adds `roots` and all below them to the world, with what they inherit. They are not within instances or prototypes.
/// Reads ahead on all threads, but only the calling one uses `sink` and `diagnostics`, in the order of the stage.
void walk_stage(const std::vector<UsdPrim>& roots, const Sampler& sampler, SceneSink& sink, Diagnostics& diagnostics,
                InputLog& log, const WalkOptions& options);

}  // namespace motu::usd
