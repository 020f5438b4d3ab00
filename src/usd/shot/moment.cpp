#include "usd/shot/moment.h"

#include <algorithm>
#include <cmath>

namespace motu::usd {

void set_shutter(Camera& camera, const Shutter& own, const Shutter& of_scene) {
  const auto scene_time = [&](double offset) {
    return of_scene.blurs() ? (offset - of_scene.open) / (of_scene.close - of_scene.open) : 0;
  };
  camera.shutter_open = scene_time(own.open);
  camera.shutter_close = scene_time(own.close);
}

std::vector<double> key_offsets(const Shutter& shutter, int count) {
  if (!shutter.blurs() || count < 2) return {shutter.at(0.5)};
  std::vector<double> offsets(count);
  for (int key = 0; key < count; ++key) offsets[key] = shutter.at(static_cast<double>(key) / (count - 1));
  offsets.back() = shutter.close;  // Exactly, or it might read past a sample that is there.
  return offsets;
}

std::vector<double> key_offsets(const Shutter& shutter, std::span<const double> sample_offsets) {
  constexpr int most_segments = 32;
  constexpr double near_enough = 1e-3;  // Of the shutter.
  std::vector<double> inner;
  for (const double offset : sample_offsets)
    if (offset > shutter.open && offset < shutter.close)
      inner.push_back((offset - shutter.open) / (shutter.close - shutter.open));
  for (int segments = 1; segments <= most_segments; ++segments) {
    const auto is_on_a_key = [&](double time) {
      return std::abs(time - std::round(time * segments) / segments) < near_enough;
    };
    if (std::ranges::all_of(inner, is_on_a_key)) return key_offsets(shutter, segments + 1);
  }
  return key_offsets(shutter, 1 + static_cast<int>(std::min<std::size_t>(4 * (inner.size() + 1), most_segments)));
}

pxr::GfVec3d Flight::at(std::size_t point, double seconds) const {
  pxr::GfVec3d position(positions[point]);
  if (!velocities.empty()) position += pxr::GfVec3d(velocities[point]) * seconds;
  if (!accelerations.empty()) position += pxr::GfVec3d(accelerations[point]) * (seconds * seconds / 2);
  return position;
}

pxr::VtVec3fArray Flight::keys(std::span<const double> seconds) const {
  pxr::VtVec3fArray all(positions.size() * seconds.size());
  pxr::GfVec3f* next = all.data();
  for (const double time : seconds)
    for (std::size_t point = 0; point < positions.size(); ++point) *next++ = pxr::GfVec3f(at(point, time));
  return all;
}

}  // namespace motu::usd
