// From a stage's prims to a sink's objects, shapes, instances and lights.
#pragma once
#include <pxr/usd/usd/stage.h>

#include <functional>

#include "usd/lights/stage_lights.h"
#include "usd/looks/stage_looks.h"
#include "usd/shot/animation.h"
#include "usd/stage/group.h"
#include "usd/stage/open_stage.h"
#include "usd/stage/path_patterns.h"

namespace motu::usd {

class Movers;

/// What all the parts of one walk share.
struct Walk {
  OpenStage& open;
  StageView view;
  SceneSink& sink;
  Diagnostics& diagnostics;
  StageLooks& looks;
  StageLights& lights;
  PathPatterns& patterns;
  /// Of subdivision; see `choose_level`. Called at most once, at the first subdivision surface.
  std::function<int()> level;
  Movers* movers = nullptr;             ///< Takes what varies, in a still import.
  std::optional<std::string> bake_uvs;  ///< As in `LoadOptions`.
};

/// Adds the stage to the world, and returns whether any of its shapes emits light. Reads ahead on all threads, but only
/// the calling one uses the sink and the diagnostics.
bool walk_stage(const UsdStage& stage, const Walk& walk);

/// A prim without its children, in one of its roles.
struct LonePrim {
  UsdPrim prim;
  std::shared_ptr<const Inherited> outer;
  UsdAnimation::Role role;
};
/// As `walk_stage`, for some prims of one object.
bool walk_prims(std::span<const LonePrim> prims, Group& parent, const Walk& walk);

/// The default level of subdivision, which it also notes. It reads no more meshes than it takes to know.
int choose_level(const OpenStage& open, const StageView& view, Diagnostics& diagnostics);

}  // namespace motu::usd
