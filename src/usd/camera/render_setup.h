#pragma once
#include <pxr/usd/usd/prim.h>
#include <pxr/usd/usd/stage.h>

#include <functional>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/settings.h"
#include "usd/shot/moment.h"
#include "usd/values.h"

namespace motu::usd {

/// What a stage's RenderSettings prim, its products and its cameras say. The prim is the one that
/// `renderSettingsPrimPath` names, or else the first.
class RenderSetup {
 public:
  using Shutter = usd::Shutter;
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
  /// Either may be invalid.
  struct View {
    UsdPrim product, camera;
  };

  void read_settings(Diagnostics& diagnostics);
  /// Throws `Error`, without a place.
  Camera read_camera(const View& view, const Shutter& scene_time, const KeysOf& keys_of,
                     Diagnostics& diagnostics) const;
  /// `settings` with what the product says, and with the camera conformed to that; or with one that frames the stage.
  RenderSettings frame(const UsdPrim& product, const std::optional<Camera>& camera, RenderSettings settings,
                       Diagnostics& diagnostics) const;

  UsdStageRefPtr stage_;
  UsdTimeCode time_;
  UsdPrim settings_;         ///< May be invalid.
  std::vector<View> views_;  ///< One for each product, or else one.
  std::vector<UsdPrim> cameras_;
  TfTokenVector included_purposes_, material_binding_purposes_;
};

}  // namespace motu::usd
