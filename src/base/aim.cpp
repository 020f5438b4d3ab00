#include "motu/aim.h"

#include <algorithm>
#include <cmath>

namespace motu {
namespace {

/// Rounds outward, so that it is never empty.
PixelBox scaled(const PixelBox& box, Vector2<int> from, Vector2<int> to) {
  constexpr double largest = 1 << 30;
  const auto down = [&](double x, int from, int to) {
    return static_cast<int>(std::clamp(std::floor(x * to / from), -largest, largest));
  };
  const auto up = [&](double x, int from, int to) { return -down(-x, from, to); };
  return {down(box.x0, from.x, to.x), down(box.y0, from.y, to.y), up(box.x1, from.x, to.x), up(box.y1, from.y, to.y)};
}

}  // namespace

void aim(Camera& camera, const Vec3d& eye, const Vec3d& target, const Vec3d& up, const Location& where) {
  const double distance = length(target - eye);
  if (!std::isnormal(distance))
    throw Error(where, "the eye is {} from its target; expected two different points", distance);
  const Vec3d forward = (target - eye) / distance, side = cross(normalize(up), forward);
  if (!(length(side) > 1e-9))
    throw Error(where, "up is {},{},{}; expected a direction that is not along the line of sight", up.x, up.y, up.z);
  const Vec3d right = normalize(side);
  const double volume = camera.world_from_camera.linear.determinant();
  const bool mirrored = volume < 0;
  if (camera.orthographic) *camera.orthographic *= std::cbrt(std::abs(volume));
  camera.near_clip = Camera{}.near_clip;
  camera.far_clip = Camera{}.far_clip;
  camera.world_from_camera = {{mirrored ? -right : right, cross(forward, right), forward}, eye};
  camera.later_keys.clear();
  camera.focus_distance = distance;
}

void resize(RenderSettings& settings, Vector2<int> size) {
  for (std::optional<PixelBox>* box : {&settings.crop, &settings.overscan, &settings.canvas})
    if (*box) *box = scaled(**box, {settings.width, settings.height}, size);
  // A screen window would stretch a picture of another shape. It keeps its width and centre instead.
  const double same_shape_height = static_cast<double>(settings.height) * size.x / settings.width;
  if (auto& window = settings.camera.window; window && std::abs(size.y - same_shape_height) >= 1) {
    const double centre = (window->top + window->bottom) / 2;
    const double half = (window->top - centre) * size.y / same_shape_height;
    window->bottom = centre - half;
    window->top = centre + half;
  }
  settings.width = size.x;
  settings.height = size.y;
}

void set_horizontal_fov(Camera& camera, double degrees) {
  camera.fov_degrees = degrees;
  camera.orthographic.reset();
  camera.panorama = Camera::Panorama::none;
  camera.near_clip = std::max(camera.near_clip, 0.);
  camera.fov_axis = Camera::FovAxis::horizontal;
  if (auto& window = camera.window) {
    const double half = std::abs(window->right - window->left) / 2;
    window = Camera::Window{window->left / half, window->right / half, window->bottom / half, window->top / half};
  }
}

PixelBox pixels_of_shares(const std::array<float, 4>& shares, int width, int height) {
  // In float, as pbrt does it: in double, 0.1f of 100 pixels would round up to 11.
  const auto edge = [](float share, int size) {
    return static_cast<int>(std::ceil(static_cast<float>(size) * std::clamp(share, 0.f, 1.f)));
  };
  return pixels_of_edges(
      {edge(shares[0], width), edge(shares[1], width), edge(shares[2], height), edge(shares[3], height)}, width,
      height);
}

PixelBox pixels_of_edges(const std::array<int, 4>& edges, int width, int height) {
  const auto [x0, x1] = std::minmax({std::clamp(edges[0], 0, width), std::clamp(edges[1], 0, width)});
  const auto [y0, y1] = std::minmax({std::clamp(edges[2], 0, height), std::clamp(edges[3], 0, height)});
  return {x0, y0, x1, y1};
}

void disable_jitter(RenderSettings& settings) {
  settings.filter = Filter::pixel_centre();
  Camera& camera = settings.camera;
  camera.lens_radius = 0;
  camera.shutter_open = camera.shutter_close = (camera.shutter_open + camera.shutter_close) / 2;
  if (settings.texture_footprint > 0) settings.texture_footprint = 1;  // Nothing else antialiases textures now.
}

Camera::Window window_of(const Camera& camera, int width, int height) {
  if (camera.window) return *camera.window;
  const double unit = camera.fov_axis == Camera::FovAxis::horizontal ? width : std::min(width, height);
  return {-width / unit, width / unit, -height / unit, height / unit};
}

}  // namespace motu
