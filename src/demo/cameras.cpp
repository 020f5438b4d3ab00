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
  return {
      look("shot", {-11, 4.6, 36}, {-22, 9.5, -64}, 36),       look("beach", {-3, 1.6, 24}, {-2, 3.5, -20}, 30),
      look("palms", {-14, 1.5, 6}, {2, 6.5, -4}, 34),          look("birdseye", {-430, 190, 230}, {-10, 10, -230}, 30),
      look("grass", {5, 1.25, 16}, {5.5, 1.2, 12}, 26, 0.012), look("lagoon", {-50, 22, 30}, {-4, 0, -14}, 32)};
}

}  // namespace motu::demo
