#include "usd/shot/arcs.h"

#include <algorithm>

#include "motu/motion.h"

namespace motu::usd {
namespace {

/// Each axis may be off by this share of its length, and the position by this share of its way through the shutter.
constexpr double arc_tolerance = 2e-3;
constexpr std::size_t most_arc_segments = 256;

bool is_followed(const Shutter& shutter, const std::function<Transform(double)>& at,
                 const std::vector<Transform>& keys) {
  // Not the middle, where two whole turns would pass for none.
  constexpr double probe = 0.381966;
  const auto segments = static_cast<double>(keys.size() - 1);
  double way = 0;
  for (std::size_t i = 1; i < keys.size(); ++i) way += length(keys[i].translation - keys[i - 1].translation);
  const auto is_near = [](const Vec3d& a, const Vec3d& b, double scale) {
    return length(a - b) <= arc_tolerance * scale + 1e-9 * length(a);
  };
  for (std::size_t i = 0; i + 1 < keys.size(); ++i) {
    const double time = (static_cast<double>(i) + probe) / segments;
    const Transform wanted = at(shutter.at(time)), blended = TransformKeys(keys).at(time);
    const auto& [x, y, z] = wanted.linear;
    if (!is_near(x, blended.linear.x, length(x)) || !is_near(y, blended.linear.y, length(y)) ||
        !is_near(z, blended.linear.z, length(z)) || !is_near(wanted.translation, blended.translation, way))
      return false;
  }
  return true;
}

}  // namespace

bool can_blend(std::span<const Transform> keys) {
  const double first = keys[0].linear.determinant();
  return std::ranges::all_of(
      keys, [&](const Transform& key) { return key.is_finite() && key.linear.determinant() * first > 0; });
}

void follow_arcs(const Shutter& shutter, std::size_t least, const std::function<Transform(double)>& at,
                 std::vector<Transform>& keys) {
  for (std::size_t segments = std::max<std::size_t>(least, 2) - 1;; segments *= 2) {
    keys.clear();
    for (const double offset : key_offsets(shutter, static_cast<int>(segments + 1))) keys.push_back(at(offset));
    if (keys.size() == 1) return;
    if (!can_blend(keys)) return keys.assign(1, at(0));
    if (2 * segments > most_arc_segments || is_followed(shutter, at, keys)) break;
  }
  if (std::ranges::count(keys, keys[0]) == std::ssize(keys)) keys.resize(1);
}

}  // namespace motu::usd
