#include "shading/camera/camera_setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "motu/aim.h"
#include "motu/error.h"

namespace motu {
namespace {

void require_within(std::string_view name, double value, double low, double high) {
  if (!(value >= low && value <= high)) throw Error("{} is {}; expected {:g} to {:g}", name, value, low, high);
}

void check_window(const Camera::Window& window) {
  const auto [left, right, bottom, top] = window;
  for (const double edge : {left, right, bottom, top}) require_within("an edge of the screen window", edge, -1e6, 1e6);
  if (left == right || bottom == top)
    throw Error("the screen window is [{} {} {} {}]; expected some width and height", left, right, bottom, top);
}

double scale_of(const Matrix3<double>& linear) { return std::cbrt(std::abs(linear.determinant())); }

/// What rounding to float leaves out.
Vec3f fine_part(const Vec3d& position) { return (position - position.as<float>().as<double>()).as<float>(); }

std::vector<Transform> checked_keys(const Camera& camera) {
  require_within("the camera's number of keys", static_cast<double>(camera.later_keys.size() + 1), 1, max_keys);
  std::vector<Transform> keys{camera.world_from_camera};
  keys.insert(keys.end(), camera.later_keys.begin(), camera.later_keys.end());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string at = keys.size() > 1 ? fmt::format(" at key {} of {}", i + 1, keys.size()) : "";
    const auto& [linear, position] = keys[i];
    const double scale = scale_of(linear);
    if (!keys[i].is_finite() || !(length(linear.x) + length(linear.y) + length(linear.z) < 1e6 * scale))
      throw Error("the camera's transform{} is singular or not finite; expected one that can be inverted", at);
    require_within("the scale of the camera's transform" + at, scale, 1e-12, 1e8);
    require_within("the camera's distance from the origin" + at, length(position), 0, 1e18);
    if (linear.determinant() * keys[0].linear.determinant() < 0)
      throw Error("the camera's transform{} is a mirror image of the first; expected all keys to mirror, or none", at);
  }
  return keys;
}

/// Replaces the projection and the lens of a record.
void make_panorama(Camera::Panorama panorama, int width, int height, CameraRecord& record) {
  record.projection = panorama == Camera::Panorama::equal_area ? Projection::equal_area : Projection::equirectangular;
  record.top_left = {0, 0};
  record.pixel_step = {1 / static_cast<float>(width), 1 / static_cast<float>(height)};
  record.pixel_angle = static_cast<float>(std::sqrt(4 * std::numbers::pi / width / height));
  record.pixel_width = record.lens_radius = 0;
}

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

/// Mitchell and Netravali 1988, for x from 0 to 2.
double mitchell(double x, double b, double c) {
  if (x <= 1) return ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + (6 - 2 * b);
  return (x - 2) * (x - 2) * (2 * b + 6 * c - (b + 6 * c) * x);
}

/// One axis of a tabulated filter, up to a positive factor.
double profile(const Filter& filter, double x, double radius) {
  if (filter.kind == Filter::Kind::mitchell) return mitchell(2 * x / radius, filter.b, filter.c);
  if (filter.kind == Filter::Kind::sinc) return sinc(x) * sinc(x / filter.tau);
  const auto bell = [&](double at) { return std::expm1(-0.5 * (at / filter.sigma) * (at / filter.sigma)); };
  return bell(x) - bell(radius);
}

void append_quantiles(const Filter& filter, double radius, std::vector<float>& quantiles) {
  // A narrow Gaussian would fall between the steps. Beyond 8 sigma it has 1e-15 of its weight.
  const double reach = filter.kind == Filter::Kind::gaussian ? std::min(radius, 8.0 * filter.sigma) : radius;
  constexpr int steps = 4 * FilterTable::bins;
  const double step = reach / steps;
  std::vector<double> sums{0};
  double signed_sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double value = profile(filter, (i + 0.5) * step, radius);
    sums.push_back(sums.back() + std::abs(value));
    signed_sum += value;
  }
  if (!(signed_sum > 0.1 * sums.back()))
    throw Error("the pixel filter's negative lobes cancel its positive ones; expected a smaller radius, B or C");

  const auto quantile = [&](double bin) {
    const double sum = sums.back() * (bin / FilterTable::bins);
    const auto end = std::lower_bound(sums.begin() + 1, sums.end(), sum);
    return step * (static_cast<double>(end - sums.begin()) - (sum < *end ? (*end - sum) / (*end - end[-1]) : 0));
  };
  const auto is_negative = [&](double x) { return profile(filter, x, radius) < 0; };
  for (int bin = 0; bin < FilterTable::bins; ++bin) {
    const bool negative = is_negative(quantile(bin + 0.5));
    double start = quantile(bin);
    if (bin > 0 && negative != std::signbit(quantiles.back())) {
      // A bin has one sign, so it must start where its lobe does.
      start = quantile(bin - 0.5);
      while (is_negative(start) != negative && start < quantile(bin + 0.5)) start += step;
    }
    quantiles.push_back(static_cast<float>(negative ? -start : start));
  }
  // The last bin is filled evenly, so it ends where that gives the filter's tail its true median.
  const double last_start = quantile(FilterTable::bins - 1), last_median = quantile(FilterTable::bins - 0.5);
  quantiles.push_back(static_cast<float>(std::min(2 * last_median - last_start, radius)));
}

}  // namespace

CameraStore::CameraStore(const Camera& camera, int width, int height) {
  if (width < 1 || height < 1) throw Error("the resolution is {}x{}; expected at least 1x1", width, height);
  if (!(camera.fov_degrees > 0 && camera.fov_degrees < 180))
    throw Error("the field of view is {} degrees; expected more than 0 and less than 180", camera.fov_degrees);
  require_within("the lens radius", camera.lens_radius, 0, 1e9);
  const bool has_lens = camera.lens_radius > 0;
  if (has_lens) require_within("the focus distance", camera.focus_distance, 1e-6 * camera.lens_radius, 1e30);

  if (camera.orthographic) require_within("the orthographic camera's half size", *camera.orthographic, 1e-12, 1e12);
  require_within("the near clipping distance", camera.near_clip, camera.orthographic ? -1e18 : 0, 1e18);
  if (!(camera.far_clip > camera.near_clip))
    throw Error("the far clipping distance is {}; expected more than the near one, {}", camera.far_clip,
                camera.near_clip);
  require_within("the camera's exposure scale", camera.exposure_scale, 0, 1e30);

  require_within("the shutter's opening time", camera.shutter_open, -1e6, 1e6);
  require_within("the shutter's closing time", camera.shutter_close, camera.shutter_open, 1e6);

  const std::vector<Transform> keys = checked_keys(camera);
  const bool moves = std::ranges::any_of(keys, [&](const Transform& key) { return key != keys[0]; });
  const auto [linear, position] =
      moves ? TransformKeys(keys).at((camera.shutter_open + camera.shutter_close) / 2) : keys[0];
  const double scale = scale_of(linear);
  if (moves && std::max(camera.shutter_open, 0.) < std::min(camera.shutter_close, 1.)) {
    for (std::size_t i = 1; i < keys.size(); ++i) {
      const auto [halfway, motion] = MotionSegment(keys[i - 1], keys[i]);
      segments_.push_back({halfway.translation.as<float>(), fine_part(halfway.translation),
                           (halfway.linear * (1 / scale)).as<float>(), motion.as<float>()});
    }
  }

  if (camera.window) check_window(*camera.window);
  const Camera::Window window = window_of(camera, width, height);
  const double unit =
      camera.orthographic ? *camera.orthographic * scale : std::tan(camera.fov_degrees * std::numbers::pi / 360);
  const double step_x = unit * (window.right - window.left) / width;
  const double step_y = unit * (window.bottom - window.top) / height;
  const double pixel_size = std::sqrt(std::abs(step_x * step_y)),
               clip_depth = (camera.far_clip - camera.near_clip) * scale;
  record_ = {.coarse = position.as<float>(),
             .fine = fine_part(position),
             .world_from_camera = (linear * (1 / scale)).as<float>(),
             .axis = normalize(cross(linear.x, linear.y) / linear.determinant()).as<float>(),
             .top_left = {static_cast<float>(unit * window.left), static_cast<float>(unit * window.top)},
             .pixel_step = {static_cast<float>(step_x), static_cast<float>(step_y)},
             .lens_radius = static_cast<float>(camera.lens_radius * scale),
             .focus_distance = has_lens ? static_cast<float>(camera.focus_distance * scale) : 1.f,
             .pixel_angle = camera.orthographic ? 0 : static_cast<float>(2 * std::atan(pixel_size / 2)),
             .shutter_open = static_cast<float>(camera.shutter_open),
             .shutter_close = static_cast<float>(camera.shutter_close),
             .segments = nullptr,
             .segment_count = 0,
             .projection = camera.orthographic ? Projection::orthographic : Projection::perspective,
             .pixel_width = camera.orthographic ? static_cast<float>(pixel_size) : 0,
             .near_clip = static_cast<float>(camera.near_clip * scale),
             .clip_depth = clip_depth < 1e30 ? static_cast<float>(clip_depth) : std::numeric_limits<float>::infinity()};
  if (camera.panorama != Camera::Panorama::none) make_panorama(camera.panorama, width, height, record_);
}

FilterStore::FilterStore(const Filter& filter) : radius_(filter.radius) {
  for (const float radius : {radius_.x, radius_.y}) require_within("the pixel filter's radius", radius, 1e-6, 256);
  switch (filter.kind) {
    case Filter::Kind::box:
      shape_ = FilterTable::Shape::box;
      return;
    case Filter::Kind::triangle:
      shape_ = FilterTable::Shape::triangle;
      return;
    case Filter::Kind::gaussian:
      require_within("the Gaussian filter's sigma", filter.sigma, 1e-6, 1e6);
      break;
    case Filter::Kind::mitchell:
      require_within("the Mitchell filter's B", filter.b, -100, 100);
      require_within("the Mitchell filter's C", filter.c, -100, 100);
      break;
    case Filter::Kind::sinc:
      require_within("the sinc filter's tau", filter.tau, 0.1, 1e6);
      break;
  }
  for (const float radius : {radius_.x, radius_.y}) append_quantiles(filter, radius, quantiles_);
}

}  // namespace motu
