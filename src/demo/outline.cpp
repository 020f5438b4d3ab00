#include "demo/outline.h"

#include <limits>

namespace motu::demo {

Outline::Outline(const std::vector<Vec2f>& corners) {
  std::vector<Vec3f> points;
  points.reserve(corners.size());
  for (const Vec2f& corner : corners) points.push_back({corner.x, 0, corner.y});
  for (int round = 0; round < 3; ++round) {
    std::vector<Vec3f> cut;
    for (std::size_t i = 0; i < points.size(); ++i)
      for (const float share : {0.25f, 0.75f}) cut.push_back(mix(points[i], points[(i + 1) % points.size()], share));
    points = std::move(cut);
  }

  const std::size_t count = points.size();
  for (std::size_t i = 0; i <= count; ++i) {
    const Vec3f &before = points[(i + count - 1) % count], &here = points[i % count];
    stations_.push_back({here, normalize(cross(points[(i + 1) % count] - before, up))});
    distances_.push_back(i == 0 ? 0 : distances_.back() + motu::length(here - before));
  }
}

Outline::Station Outline::at(float along, float inside) const {
  along -= length() * std::floor(along / length());
  const auto i = std::upper_bound(distances_.begin() + 1, distances_.end() - 1, along) - distances_.begin() - 1;
  const float share = (along - distances_[i]) / (distances_[i + 1] - distances_[i]);
  const Vec3f inward = normalize(mix(stations_[i].inward, stations_[i + 1].inward, share));
  return {mix(stations_[i].position, stations_[i + 1].position, share) + inward * inside, inward};
}

float Outline::depth_inside(const Vec3f& p) const {
  float nearest = std::numeric_limits<float>::infinity(), side = 0;
  for (std::size_t i = 0; i + 1 < stations_.size();) {
    const Station &start = stations_[i], &end = stations_[i + 1];
    const Vec3f edge = end.position - start.position, to_point = Vec3f{p.x, 0, p.z} - start.position;
    const float share = std::clamp(dot(to_point, edge) / dot(edge, edge), 0.f, 1.f);
    const Vec3f gap = to_point - edge * share;
    const float distance = motu::length(gap);
    if (distance < nearest) {
      nearest = distance;
      side = dot(gap, mix(start.inward, end.inward, share));
    }
    // The curve must run on for at least this far before it can come any nearer.
    const float skip_to = distances_[i + 1] + distance - nearest;
    for (++i; i + 1 < stations_.size() && distances_[i + 1] < skip_to;) ++i;
  }
  return std::copysign(nearest, side);
}

}  // namespace motu::demo
