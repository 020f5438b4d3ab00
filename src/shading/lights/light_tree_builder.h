#pragma once
#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "packed/light_records.h"

namespace motu {

struct LightBox {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Vec3d lower{far, far, far}, upper{-far, -far, -far};

  static LightBox at(const Vec3d& point) { return {point, point}; }
  void grow(const LightBox& other) {
    lower = {std::min(lower.x, other.lower.x), std::min(lower.y, other.lower.y), std::min(lower.z, other.lower.z)};
    upper = {std::max(upper.x, other.upper.x), std::max(upper.y, other.upper.y), std::max(upper.z, other.upper.z)};
  }
  Vec3d centre() const { return (lower + upper) * 0.5; }
  Vec3d half() const { return (upper - lower) * 0.5; }
};

/// Bounds one light or several.
struct LightCluster {
  LightBox positions;
  LightBox normals;  ///< The unit normals of all emitting sides.
  double power = 0;  ///< The sum of the lights' peak intensities.

  void grow(const LightCluster& other) {
    positions.grow(other.positions);
    normals.grow(other.normals);
    power += other.power;
  }
};

struct LightLeaf {
  LightCluster bounds;  ///< Finite, with some power.
  std::int32_t light;
};

struct LightTree {
  std::vector<LightNode> nodes;
  std::vector<std::int32_t> roots;
  Vec3f anchor{0, 0, 0};
};

/// Builds on all threads; the result does not depend on their number.
LightTree build_light_tree(std::vector<LightLeaf> leaves);

}  // namespace motu
