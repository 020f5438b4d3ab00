#pragma once
#include <pxr/usd/usd/stage.h>

#include <functional>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/settings.h"
#include "usd/values.h"

namespace motu::usd {

/// What a stage's RenderSettings prim, its products and its cameras say. The prim is the one that
/// `renderSettingsPrimPath` names, or else the first.
class RenderSetup {
 public:
  /// In time codes from the frame.
  struct Shutter {
    double open = 0, close = 0;
  };
  /// The keys of a camera's world transform, over scene time.
  using KeysOf = std::function<std::vector<Transform>(const UsdPrim&)>;

  /// Looks through the stage for cameras. Bad input is reported, here and below, and never throws.
  RenderSetup(const UsdStageRefPtr& stage, UsdTimeCode time, Diagnostics& diagnostics);

  const TfTokenVector& included_purposes() const { return included_purposes_; }
  const TfTokenVector& material_binding_purposes() const { return material_binding_purposes_; }
  /// Holds the shutter of every camera, so that any may be chosen once the scene is packed. Empty without motion blur.
  Shutter whole_shutter() const;

  /// `scene_time` is what scene time 0 and 1 stand for. A stage without a camera gets one that frames its bounds, which
  /// take a while to compute.
  SceneSettings scene_settings(const Shutter& scene_time, const KeysOf& keys_of, Diagnostics& diagnostics) const;

 private:
  UsdStageRefPtr stage_;
  UsdTimeCode time_;
  UsdPrim settings_;  ///< May be invalid.
  std::vector<UsdPrim> products_, cameras_;
  TfTokenVector included_purposes_, material_binding_purposes_;
};

}  // namespace motu::usd
