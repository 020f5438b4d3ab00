#include "viewer/view_camera.h"

#include <fmt/ranges.h>

#include <numbers>

#include "motu/motion.h"

namespace motu::viewer {
namespace {

/// A camera's lens is measured in its own space, which its transform may scale.
double scale_of(const Camera& camera) { return std::cbrt(std::abs(pose_of(camera).linear.determinant())); }

bool is_perspective(const Camera& camera) { return !camera.orthographic && camera.panorama == Camera::Panorama::none; }

/// On the plane one unit ahead. For an orthographic camera, that of the perspective one which frames the same things
/// `distance` ahead.
Camera::Window image_plane(const RenderSettings& settings, double distance) {
  const Camera& camera = settings.camera;
  const auto [left, right, bottom, top] = window_of(camera, settings.width, settings.height);
  const double unit = camera.orthographic ? *camera.orthographic * scale_of(camera) / distance
                                          : std::tan(camera.fov_degrees * std::numbers::pi / 360);
  return {unit * left, unit * right, unit * bottom, unit * top};
}

double horizontal_fov(const RenderSettings& settings, double distance) {
  const Camera& camera = settings.camera;
  if (camera.fov_axis == Camera::FovAxis::horizontal && !camera.window && !camera.orthographic)
    return camera.fov_degrees;
  const Camera::Window plane = image_plane(settings, distance);
  return std::atan(std::abs(plane.right - plane.left) / 2) * 360 / std::numbers::pi;
}

LookAt look_at_of(const Camera& camera, double distance) {
  const auto [axes, eye] = pose_of(camera);
  return {eye, eye + normalize(axes.z) * distance, normalize(axes.y)};
}

}  // namespace

void ViewCamera::apply_changes(Camera& camera) const {
  if (const auto& view = changes.look_at) aim(camera, view->eye, view->target, view->up, {});
  if (changes.fov) set_horizontal_fov(camera, *changes.fov);
  camera.lens_radius = changes.lens_radius.value_or(camera.lens_radius);
  camera.focus_distance = changes.focus_distance.value_or(camera.focus_distance);
}

void ViewCamera::change(const Json& request, const Camera& now) {
  double scale = scale_of(now);
  const Member eye(request, "eye"), target(request, "target"), up(request, "up");
  if (eye.is_given() || target.is_given() || up.is_given()) {
    changes.look_at = {eye.vector(), target.vector(), up.vector()};
    // The page navigates in perspective.
    if (!is_perspective(now)) changes.fov = horizontal_fov({.width = 1, .height = 1, .camera = now}, target_distance);
    // Aiming would focus on the target, and takes the scale out of the transform.
    changes.lens_radius = now.lens_radius * scale;
    if (now.lens_radius > 0) changes.focus_distance = now.focus_distance * scale;
    scale = 1;
  }
  if (const Member fov(request, "fov"); fov.is_given()) changes.fov = fov.number(0.001, 179.9);
  if (const Member focus(request, "focus_distance"); focus.is_given())
    changes.focus_distance = focus.number(1e-9, 1e30) / scale;
  if (const Member radius(request, "lens_radius"); radius.is_given()) {
    changes.lens_radius = radius.number(0, 1e9) / scale;
    // A pinhole's own focus distance means nothing.
    if (now.lens_radius == 0 && !changes.focus_distance && !changes.look_at)
      changes.focus_distance = target_distance / scale;
  }
}

Json ViewCamera::describe(const RenderSettings& settings) const {
  const Camera& camera = settings.camera;
  const double scale = scale_of(camera);
  const Matrix3<double> axes = pose_of(camera).linear * (1 / scale);
  const LookAt view = changes.look_at.value_or(look_at_of(camera, target_distance));
  const Camera::Window plane = image_plane(settings, target_distance);
  const bool has_focus = camera.lens_radius > 0 || changes.focus_distance || changes.look_at;
  return {{"name", base.name},
          {"moved", changes.look_at || changes.fov || changes.lens_radius || changes.focus_distance},
          {"eye", json_of(view.eye)},
          {"target", json_of(view.target)},
          {"up", json_of(view.up)},
          {"mirrored", axes.determinant() < 0},
          {"panorama", camera.panorama != Camera::Panorama::none},
          {"fov", horizontal_fov(settings, target_distance)},
          {"lens_radius", camera.lens_radius * scale},
          {"focus_distance", has_focus ? camera.focus_distance * scale : target_distance},
          {"axes", {json_of(axes.x), json_of(axes.y), json_of(axes.z)}},
          {"window", {plane.left, plane.right, plane.bottom, plane.top}}};
}

std::vector<std::string> ViewCamera::arguments(const RenderSettings& settings, const Camera& own) const {
  const Camera& camera = settings.camera;
  CameraChanges spelt = changes;
  if (base != own) {
    const double scale = scale_of(camera);
    spelt = {changes.look_at.value_or(look_at_of(camera, target_distance)), horizontal_fov(settings, target_distance),
             camera.lens_radius * scale, camera.focus_distance * scale};
    if (!is_perspective(camera)) spelt.fov.reset();
  }
  // A panorama has no lens, and `motu render` refuses one.
  if (spelt.lens_radius == own.lens_radius || camera.panorama != Camera::Panorama::none) spelt.lens_radius.reset();
  if (camera.lens_radius == 0) spelt.focus_distance.reset();

  std::vector<std::string> words;
  if (argument) words = {"--camera", *argument};
  if (spelt.look_at) {
    const auto& [eye, target, up] = *spelt.look_at;
    const std::array numbers{eye.x, eye.y, eye.z, target.x, target.y, target.z, up.x, up.y, up.z};
    words.insert(words.end(), {"--look-at", fmt::to_string(fmt::join(numbers, ","))});
  }
  for (const auto& [option, value] : {std::pair{"--fov", spelt.fov},
                                      {"--lens-radius", spelt.lens_radius},
                                      {"--focus-distance", spelt.focus_distance}})
    if (value) words.insert(words.end(), {option, fmt::to_string(*value)});
  return words;
}

Transform pose_of(const Camera& camera) {
  if (camera.later_keys.empty()) return camera.world_from_camera;
  std::vector<Transform> keys{camera.world_from_camera};
  keys.insert(keys.end(), camera.later_keys.begin(), camera.later_keys.end());
  return TransformKeys(keys).at((camera.shutter_open + camera.shutter_close) / 2);
}

Vec3d up_axis(const Camera& camera) {
  const Matrix3<double> axes = pose_of(camera).linear;
  const Vec3d right = normalize(axes.x), up = normalize(axes.y);
  // A camera is seldom rolled, however far it looks down: its right stays level.
  const auto merit = [&](int axis) {
    return std::abs(up[axis]) + (std::abs(right[axis]) < 0.01 && std::abs(up[axis]) > 0.01);
  };
  const int best = std::ranges::max({1, 2, 0}, {}, merit);
  Vec3d axis{0, 0, 0};
  axis[best] = std::copysign(1., up[best]);
  return axis;
}

}  // namespace motu::viewer
