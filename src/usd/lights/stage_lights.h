#pragma once
#include <pxr/usd/usd/stage.h>

#include <functional>
#include <memory>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/scene_sink.h"
#include "usd/values.h"

namespace motu::usd {

/// A stage's lights, and what they are linked to. Any thread may call the const functions.
class StageLights {
 public:
  /// Looks through the stage for lights. The references must outlive it.
  StageLights(const UsdStageRefPtr& stage, UsdTimeCode time, SceneSink& sink, Diagnostics& diagnostics, InputLog& log);
  ~StageLights();

  /// Whether the prim has LightAPI. If it is a gprim too it goes to `make_emit`, and otherwise to `add`.
  static bool is_light(const UsdPrim& prim);

  bool has_lights() const;
  /// Without links, every prim has the default channels.
  bool has_links() const;
  /// For `Appearance::lit_by` or `InstanceControls::lit_by`. The path may be that of an instance proxy.
  LightChannels lit_by(const SdfPath& path) const;
  /// Whether some prim below `path` may have other channels than it has. An instance must then be walked as proxies.
  bool links_differ_below(const SdfPath& path) const;

  /// Of a light that is visible. It may add an object.
  void add(const UsdPrim& light, ObjectId parent, TransformKeys parent_from_light);
  /// Changes what the gprim's material gave. `area` is after `parent_from_shape`, and is called only if it is needed.
  void make_emit(const UsdPrim& gprim, const Transform& parent_from_shape, const std::function<double()>& area,
                 Appearance& appearance);
  /// Adds `default_lights`, with a note, if no prim of the stage is a light. It is for stages in which nothing emits.
  void add_default_lights(const Transform& world_from_camera);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu::usd
