#pragma once
#include <cstdint>
#include <vector>

#include "math/bounds.h"
#include "packed/light_records.h"

namespace motu {

/// Bounds one light or several.
struct LightCluster {
  Bounds positions;
  Bounds normals;    ///< The unit normals of all emitting sides.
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
