#pragma once
#include <vector>

#include "traversal/embree_tracer.h"

namespace motu::bench {

/// The rays of one tile at one step of its paths. Directions have unit length, and floats hold the origins exactly.
using Wave = std::vector<Ray>;

inline constexpr int recorded_bounces = 5;

/// Each tile gives a wave of camera rays, then a wave of shadow rays and one of bounce rays for every bounce.
inline RayKind kind_of_wave(std::size_t index) {
  const std::size_t step = index % (1 + 2 * recorded_bounces);
  return step == 0 ? RayKind::camera : step % 2 ? RayKind::shadow : RayKind::bounce;
}

/// How far from a surface a ray must start, in floats, to be clear of it after travelling `distance` to `point`.
float clearance(const Vec3f& point, float distance);

/// One diffuse path for each pixel, in tiles of 64 by 64, with no roulette.
std::vector<Wave> record_paths(const EmbreeTracer& tracer, const FlatScene& scene, const FlatCamera& camera, int width,
                               int height);

}  // namespace motu::bench
