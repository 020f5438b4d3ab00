#include "usd/camera/render_setup.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdRender/product.h>
#include <pxr/usd/usdRender/settings.h>

#include <algorithm>

#include "usd/camera/camera.h"
#include "usd/camera/framing.h"
#include "usd/camera/motu_settings.h"
#include "usd/camera/render_vars.h"
#include "usd/camera/stage_bounds.h"

namespace motu::usd {
namespace {

/// A product's own attributes, and else those of the settings. Either prim may be invalid.
ParameterLookup settings_lookup(const UsdPrim& settings, const UsdPrim& product, UsdTimeCode time) {
  return [=](const TfToken& name) {
    VtValue value;
    if (product && product.GetAttribute(name).HasAuthoredValue()) {
      product.GetAttribute(name).Get(&value, time);
    } else if (settings && settings.HasAttribute(name)) {
      settings.GetAttribute(name).Get(&value, time);
    }
    return value;
  };
}

Shutter shutter_of(const UsdPrim& camera, const Parameters& base, UsdTimeCode time) {
  Shutter shutter;
  if (base.value("disableMotionBlur").GetWithDefault(false)) return shutter;
  UsdGeomCamera(camera).GetShutterOpenAttr().Get(&shutter.open, time);
  UsdGeomCamera(camera).GetShutterCloseAttr().Get(&shutter.close, time);
  if (base.value("instantaneousShutter").GetWithDefault(false)) shutter.close = shutter.open;
  return shutter;
}

bool is_usable(const Shutter& shutter) {
  return shutter.open >= -1e6 && shutter.open <= shutter.close && shutter.close <= 1e6;
}

UsdPrim first_camera_of(const UsdPrim& prim, Diagnostics& diagnostics) {
  const std::vector<UsdPrim> cameras =
      targets_of(prim, UsdRenderTokens->camera, TfType::Find<UsdGeomCamera>(), diagnostics);
  return cameras.empty() ? UsdPrim() : cameras[0];
}

void report_unknown_settings(const UsdPrim& prim, Diagnostics& diagnostics) {
  for (const UsdProperty& property : prim.GetAuthoredPropertiesInNamespace("motu")) {
    if (std::ranges::count(motu_settings(), property.GetName(), &SettingDescription::name) == 0)
      diagnostics.report(Finding::fallback, {prim.GetPath().GetString()},
                         fmt::format("there is no setting {}; it was ignored", property.GetName().GetString()));
  }
}

}  // namespace

RenderSetup::RenderSetup(const UsdStageRefPtr& stage, UsdTimeCode time, Diagnostics& diagnostics)
    : stage_(stage),
      time_(time),
      settings_(UsdRenderSettings::GetStageRenderSettings(stage).GetPrim()),
      included_purposes_{UsdGeomTokens->default_, UsdGeomTokens->render},
      material_binding_purposes_{UsdRenderTokens->full, TfToken()} {
  if (settings_ && !settings_.IsA<UsdRenderSettings>()) settings_ = {};
  for (const UsdPrim& prim : stage->Traverse()) {
    if (prim.IsA<UsdGeomCamera>()) cameras_.push_back(prim);
    if (!settings_ && prim.IsA<UsdRenderSettings>()) settings_ = prim;
  }
  if (settings_) read_settings(diagnostics);

  UsdPrim camera = first_camera_of(settings_, diagnostics);
  if (!camera && !cameras_.empty()) {
    // The name that usdrecord looks for.
    const auto primary =
        std::ranges::find(cameras_, TfToken("main_cam"), [](const UsdPrim& prim) { return prim.GetName(); });
    camera = primary == cameras_.end() ? cameras_[0] : *primary;
  }
  for (const UsdPrim& product :
       targets_of(settings_, UsdRenderTokens->products, TfType::Find<UsdRenderProduct>(), diagnostics)) {
    TfToken type;
    UsdRenderProduct(product).GetProductTypeAttr().Get(&type);
    if (type != UsdRenderTokens->raster) {
      diagnostics.report(Finding::fallback, {product.GetPath().GetString()},
                         fmt::format("a product of the type \"{}\" was left out", type.GetString()));
      continue;
    }
    report_unknown_settings(product, diagnostics);
    const UsdPrim own = first_camera_of(product, diagnostics);
    views_.push_back({product, own ? own : camera});
  }
  if (views_.empty()) views_.push_back({{}, camera});
  for (const View& view : views_)  // One within an instance has not been found yet.
    if (view.camera && std::ranges::count(cameras_, view.camera) == 0) cameras_.push_back(view.camera);
}

void RenderSetup::read_settings(Diagnostics& diagnostics) {
  const UsdRenderSettings settings(settings_);
  const auto read_tokens = [](const UsdAttribute& attribute, TfTokenVector& to) {
    if (VtTokenArray tokens; attribute.Get(&tokens)) to.assign(tokens.cbegin(), tokens.cend());
  };
  read_tokens(settings.GetIncludedPurposesAttr(), included_purposes_);
  read_tokens(settings.GetMaterialBindingPurposesAttr(), material_binding_purposes_);
  report_unknown_settings(settings_, diagnostics);
  TfToken space;
  settings.GetRenderingColorSpaceAttr().Get(&space);
  if (!space.IsEmpty() && space != "lin_rec709" && space != "lin_rec709_scene" && space != "lin_srgb")
    diagnostics.report(Finding::fallback, {settings_.GetPath().GetString()},
                       fmt::format("renderingColorSpace is \"{}\"; colours are read and written as linear Rec.709",
                                   space.GetString()));
}

Shutter RenderSetup::whole_shutter() const {
  std::optional<Shutter> whole;
  for (const View& view : views_) {
    for (const UsdPrim& camera : cameras_) {
      const Shutter own = shutter_of(camera, Parameters(settings_lookup(settings_, view.product, time_)), time_);
      if (is_usable(own))
        whole = whole ? Shutter{std::min(whole->open, own.open), std::max(whole->close, own.close)} : own;
    }
  }
  return whole.value_or(Shutter{});
}

Camera RenderSetup::read_camera(const View& view, const Shutter& scene_time, const KeysOf& keys_of,
                                Diagnostics& diagnostics) const {
  const Parameters base(settings_lookup(settings_, view.product, time_));
  const UsdGeomCamera usd(view.camera);
  const Shutter shutter = shutter_of(view.camera, base, time_);
  if (!is_usable(shutter))
    throw Error("its shutter opens at {} and closes at {}; expected it to close no earlier, and both within 1e6",
                shutter.open, shutter.close);
  Camera camera =
      translate_camera(view.camera.GetPath().GetString(), usd.GetCamera(time_), keys_of(view.camera), diagnostics);
  set_shutter(camera, shutter, scene_time);
  if (base.value("disableDepthOfField").GetWithDefault(false)) camera.lens_radius = 0;
  camera.exposure_scale = usd.ComputeLinearExposureScale(time_);
  if (!(camera.exposure_scale >= 0 && camera.exposure_scale <= 1e30f))
    throw Error("its exposure attributes come to a scale of {}; expected 0 to 1e30", camera.exposure_scale);
  return camera;
}

RenderSettings RenderSetup::frame(const UsdPrim& product, const std::optional<Camera>& camera, RenderSettings settings,
                                  Diagnostics& diagnostics) const {
  const ParameterLookup lookup = settings_lookup(settings_, product, time_);
  if (camera) settings.camera = *camera;
  try {
    apply_framing(Parameters(lookup), settings);
    apply_motu_settings(lookup, settings);
  } catch (const Error& error) {
    diagnostics.report(Finding::unsupported, {(product ? product : settings_).GetPath().GetString()}, error.what());
  }
  if (camera) return settings;

  diagnostics.report(Finding::note, {}, "the stage has no camera, so all of it is shown from its front");
  const GfRange3d bounds = stage_bounds(*stage_, time_, included_purposes_);
  const double aspect = 1. * settings.pixel_aspect * settings.width / settings.height;
  settings.camera = framing_camera(from_usd(bounds.GetMin()), from_usd(bounds.GetMax()),
                                   UsdGeomGetStageUpAxis(stage_) == UsdGeomTokens->z, aspect);
  settings.camera.window = {-1, 1, -1 / aspect, 1 / aspect};
  return settings;
}

SceneSettings RenderSetup::scene_settings(const Shutter& scene_time, const KeysOf& keys_of,
                                          Diagnostics& diagnostics) const {
  // A fault in a camera that no picture uses stops nothing.
  const auto camera_of = [&](const View& view, Finding gravest) -> std::optional<Camera> {
    if (!view.camera) return {};
    const Location where{view.camera.GetPath().GetString()};
    try {
      Diagnostics own;
      Camera camera = read_camera(view, scene_time, keys_of, own);
      for (const Diagnostics::Entry& entry : own.entries())
        diagnostics.report(std::min(entry.kind, gravest), where, entry.message);
      return camera;
    } catch (const Error& error) {
      diagnostics.report(gravest, where, fmt::format("a camera was left out: {}", error.what()));
      return {};
    }
  };

  SceneSettings scene;
  for (const View& view : views_) {
    const std::optional<Camera> camera = camera_of(view, Finding::unsupported);
    RenderSettings settings;
    if (camera && !settings_) {  // The picture then has the aperture's shape.
      const auto [left, right, bottom, top] = camera->window.value();
      settings.height =
          static_cast<int>(std::clamp(std::round(settings.width * (top - bottom) / (right - left)), 1., 8192.));
    }
    settings = frame(view.product, camera, settings, diagnostics);
    if (&view == &views_[0]) scene.render = settings;
    if (!view.product) continue;
    settings.layers = layers_of_product(view.product, diagnostics);
    scene.products.push_back({view.product.GetPath().GetString(), file_of_product(view.product, time_), settings});
  }

  Diagnostics said_already;
  for (const UsdPrim& prim : cameras_) {
    if (prim.GetPath().GetString() == scene.render.camera.name) {
      scene.cameras.push_back(scene.render.camera);
    } else if (prim != views_[0].camera) {
      if (const auto camera = camera_of({views_[0].product, prim}, Finding::fallback))
        scene.cameras.push_back(frame(views_[0].product, camera, scene.render, said_already).camera);
    }
  }
  if (scene.render.camera.name.empty()) scene.cameras.push_back(scene.render.camera);
  return scene;
}

}  // namespace motu::usd
