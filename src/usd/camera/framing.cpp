#include "usd/camera/framing.h"

#include <pxr/base/gf/range2d.h>
#include <pxr/base/gf/vec2i.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/imaging/cameraUtil/conformWindow.h>

#include <algorithm>

#include "motu/aim.h"

namespace motu::usd {
namespace {

CameraUtilConformWindowPolicy window_policy(const std::string& name) {
  if (name == "expandAperture") return CameraUtilFit;
  if (name == "cropAperture") return CameraUtilCrop;
  if (name == "adjustApertureWidth") return CameraUtilMatchVertically;
  if (name == "adjustApertureHeight") return CameraUtilMatchHorizontally;
  if (name == "adjustPixelAspectRatio") return CameraUtilDontConform;
  throw Error(
      "aspectRatioConformPolicy is \"{}\"; expected expandAperture, cropAperture, adjustApertureWidth, "
      "adjustApertureHeight or adjustPixelAspectRatio",
      name);
}

void conform_camera(const Parameters& base, RenderSettings& settings) {
  const CameraUtilConformWindowPolicy policy = window_policy(base.text("aspectRatioConformPolicy", "expandAperture"));
  const auto [left, right, bottom, top] = window_of(settings.camera, settings.width, settings.height);
  const double in_pixels = 1. * settings.width / settings.height;
  const double pixel_aspect = policy == CameraUtilDontConform ? (right - left) / (top - bottom) / in_pixels
                                                              : base.number("pixelAspectRatio", 1, 1e-3, 1e3);
  const GfRange2d window =
      CameraUtilConformedWindow(GfRange2d({left, bottom}, {right, top}), policy, in_pixels * pixel_aspect);
  settings.camera.window = {window.GetMin()[0], window.GetMax()[0], window.GetMin()[1], window.GetMax()[1]};
  settings.pixel_aspect = static_cast<float>(pixel_aspect);
}

void set_data_window(const GfVec4f& ndc, RenderSettings& settings) {
  // The first pixel whose centre is at or past an edge.
  const auto pixel_at = [](double share, int size) { return static_cast<int>(std::ceil(share * size - 0.5)); };
  const bool is_near = std::all_of(ndc.data(), ndc.data() + 4, [](float edge) { return std::abs(edge) <= 100; });
  const int width = settings.width, height = settings.height;
  const PixelBox box = is_near ? PixelBox{pixel_at(ndc[0], width), height - pixel_at(ndc[3], height),
                                          pixel_at(ndc[2], width), height - pixel_at(ndc[1], height)}
                               : PixelBox{};
  if (box.width() < 1 || box.height() < 1)
    throw Error(
        "dataWindowNDC is ({}, {}, {}, {}); expected xmin, ymin, xmax and ymax about at least one pixel, from -100 to "
        "100",
        ndc[0], ndc[1], ndc[2], ndc[3]);
  const PixelBox whole{std::min(box.x0, 0), std::min(box.y0, 0), std::max(box.x1, width), std::max(box.y1, height)};
  settings.overscan = whole == PixelBox{0, 0, width, height} ? std::nullopt : std::optional(whole);
  settings.crop = box == whole ? std::nullopt : std::optional(box);
}

}  // namespace

void apply_framing(const Parameters& base, RenderSettings& settings) {
  const auto size = base.value("resolution").GetWithDefault(GfVec2i(settings.width, settings.height));
  if (std::min(size[0], size[1]) < 1 || std::max(size[0], size[1]) > 65536)
    throw Error("resolution is ({}, {}); expected 1 to 65536 pixels a side", size[0], size[1]);
  settings.width = size[0];
  settings.height = size[1];
  conform_camera(base, settings);
  set_data_window(base.value("dataWindowNDC").GetWithDefault(GfVec4f(0, 0, 1, 1)), settings);
}

}  // namespace motu::usd
