#include "hydra/viewpoint.h"

#include <pxr/imaging/hd/camera.h>

#include <numbers>

#include "hydra/scene/motion.h"
#include "usd/camera/camera.h"

namespace motu::hydra {
namespace {

/// Hydra's lengths are in scene units, and a `GfCamera`'s in tenths of them.
GfCamera lens_of(const HdCamera& camera) {
  const auto per_unit = static_cast<float>(1 / GfCamera::APERTURE_UNIT);
  const std::vector<GfVec4d>& planes = camera.GetClipPlanes();
  return GfCamera(camera.GetTransform(),
                  camera.GetProjection() == HdCamera::Orthographic ? GfCamera::Orthographic : GfCamera::Perspective,
                  camera.GetHorizontalAperture() * per_unit, camera.GetVerticalAperture() * per_unit,
                  camera.GetHorizontalApertureOffset() * per_unit, camera.GetVerticalApertureOffset() * per_unit,
                  camera.GetFocalLength() * per_unit, camera.GetClippingRange(),
                  std::vector<GfVec4f>(planes.begin(), planes.end()), camera.GetFStop(), camera.GetFocusDistance());
}

/// What the projection takes to -1 and 1.
Camera::Window screen_window(const GfMatrix4d& projection, const Camera& camera) {
  const double unit = camera.orthographic.value_or(std::tan(camera.fov_degrees * std::numbers::pi / 360));
  const auto edge = [&](int axis, double side) {
    const double shift = camera.orthographic ? -projection[3][axis] : projection[2][axis];
    return (side + shift) / projection[axis][axis] / unit;
  };
  return {edge(0, -1), edge(0, 1), edge(1, -1), edge(1, 1)};
}

}  // namespace

Viewpoint viewpoint_of(const HdRenderPassState& state, int buffer_width, int buffer_height) {
  PixelBox window{0, 0, buffer_width, buffer_height};
  if (state.GetFraming().IsValid()) {
    const GfRect2i& data = state.GetFraming().dataWindow;
    window = {data.GetMinX(), data.GetMinY(), data.GetMaxX() + 1, data.GetMaxY() + 1};
  } else if (const GfVec4f& viewport = state.GetViewport(); viewport[2] > 1 || viewport[3] > 1) {
    // Hosts size their buffers as the viewport, wherever that is in their window.
    window = {0, buffer_height - static_cast<int>(viewport[3]), static_cast<int>(viewport[2]), buffer_height};
  }
  return {window, state.GetWorldToViewMatrix(), state.GetProjectionMatrix()};
}

Camera camera_of(const HdRenderPassState& state, const HdRenderIndex& index, const Viewpoint& viewpoint,
                 const usd::Shutter& shutter, Diagnostics& findings) {
  const HdCamera& source = *state.GetCamera();
  const std::string path = source.GetId().GetString();
  // A camera need not be in the index.
  const std::vector<Transform> keys = Motion(index, source.GetId(), shutter).transform_keys(source.GetTransform());
  try {
    Camera camera = usd::translate_camera(path, lens_of(source), keys, findings);
    camera.window = screen_window(viewpoint.clip_from_eye, camera);
    camera.exposure_scale = source.GetLinearExposureScale();
    return camera;
  } catch (const Error& error) {
    throw Error(Location{path}, "{}", error.what());
  }
}

}  // namespace motu::hydra
