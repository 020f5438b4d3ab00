#include "demo/parts.h"

namespace motu::demo {
namespace {

/// `fov_degrees` is vertical. The lens is focused on `target`.
Camera look(std::string name, const Vec3d& eye, const Vec3d& target, double fov_degrees, double lens_radius = 0) {
  const Vec3d forward = normalize(target - eye), right = normalize(cross(forward, up.as<double>()));
  return {.name = std::move(name),
          .world_from_camera = {{right, cross(right, forward), forward}, eye},
          .fov_degrees = fov_degrees,
          .lens_radius = lens_radius,
          .focus_distance = length(target - eye)};
}

}  // namespace

std::vector<Camera> make_cameras() {
  std::vector<Camera> cameras;
  cameras.push_back(look("shot", {-13, 4.2, 36}, {-22, 10.5, -64}, 37));
  cameras.push_back(look("beach", {-2.5, 1.1, 22}, {-5, 5, -20}, 38));
  cameras.push_back(look("palms", {-22, 2.5, 2}, {0, 5.5, 4}, 38));
  cameras.push_back(look("birdseye", {-400, 130, 150}, {-30, 30, -230}, 30));
  cameras.push_back(look("grass", {10.2, 1.5, 5}, {10.4, 1.45, 2}, 30, 0.008));
  cameras.push_back(look("lagoon", {-40, 18, 34}, {-4, 2, -12}, 34));
  return cameras;
}

}  // namespace motu::demo
