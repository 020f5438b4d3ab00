#include "usd/camera/camera.h"

#include <algorithm>
#include <numbers>

#include "motu/error.h"
#include "shading/camera/camera_setup.h"

namespace motu::usd {

Camera translate_camera(const std::string& path, const GfCamera& camera, TransformKeys keys, Diagnostics& diagnostics) {
  const auto positive = [](const char* name, double value) {
    if (!(value > 0) || std::isinf(value)) throw Error("{} is {}; expected more than 0", name, value);
    return value;
  };
  const double width = positive("horizontalAperture", camera.GetHorizontalAperture());
  const double height = positive("verticalAperture", camera.GetVerticalAperture()) / width;
  const double x = 2 * camera.GetHorizontalApertureOffset() / width, y = 2 * camera.GetVerticalApertureOffset() / width;
  // USD's cameras look along -z.
  const auto looking_ahead = [](const Transform& key) { return key * Transform::scale({1, 1, -1}); };
  Camera own{.name = path,
             .world_from_camera = looking_ahead(keys[0]),
             .fov_axis = Camera::FovAxis::horizontal,
             .window = Camera::Window{x - 1, x + 1, y - height, y + height},
             .near_clip = camera.GetClippingRange().GetMin(),
             .far_clip = camera.GetClippingRange().GetMax()};
  for (const Transform& key : keys.subspan(1)) own.later_keys.push_back(looking_ahead(key));

  if (camera.GetProjection() == GfCamera::Orthographic) {
    own.orthographic = width * GfCamera::APERTURE_UNIT / 2;
  } else {
    const double focal_length = positive("focalLength", camera.GetFocalLength());
    own.fov_degrees = std::atan(width / 2 / focal_length) * 360 / std::numbers::pi;
    own.near_clip = std::max(own.near_clip, 0.);
    if (camera.GetFocusDistance() > 0) own.focus_distance = camera.GetFocusDistance();
    if (camera.GetFocusDistance() > 0 && camera.GetFStop() > 0)
      own.lens_radius = focal_length * GfCamera::FOCAL_LENGTH_UNIT / camera.GetFStop() / 2;
  }
  const CameraStore checked(own, 1, 1);
  if (!camera.GetClippingPlanes().empty())
    diagnostics.report(Finding::unsupported, {path},
                       "a camera's clippingPlanes were left out; only its clippingRange clips");
  return own;
}

Camera framing_camera(const Vec3d& lower, const Vec3d& upper, bool z_is_up, double aspect) {
  constexpr double fov_degrees = 40, margin = 1.1;
  const Vec3d up = z_is_up ? Vec3d{0, 0, 1} : Vec3d{0, 1, 0}, front = z_is_up ? Vec3d{0, -1, 0} : Vec3d{0, 0, 1};
  const Vec3d ahead = -normalize(front + Vec3d{0.45, 0, 0} + up * 0.4), right = normalize(cross(ahead, up));
  const Matrix3<double> axes{right, cross(right, ahead), ahead};

  const bool has_size = lower.x <= upper.x && length(upper - lower) > 0 && length(upper - lower) < 1e15;
  const Vec3d centre = has_size ? (lower + upper) * 0.5 : Vec3d{0, 0, 0};
  const Vec3d half = has_size ? (upper - lower) * 0.5 : Vec3d{1, 1, 1};
  const double slope = std::tan(fov_degrees * std::numbers::pi / 360) / margin;
  double distance = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3d seen =
        axes.transposed() * (half * Vec3d{corner & 1 ? 1. : -1., corner & 2 ? 1. : -1., corner & 4 ? 1. : -1.});
    distance = std::max(distance, std::max(std::abs(seen.x), std::abs(seen.y) * aspect) / slope - seen.z);
  }
  return {.world_from_camera = {axes, centre - ahead * distance},
          .fov_degrees = fov_degrees,
          .fov_axis = Camera::FovAxis::horizontal,
          .focus_distance = distance};
}

}  // namespace motu::usd
