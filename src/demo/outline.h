#pragma once
#include <vector>

#include "demo/numbers.h"

namespace motu::demo {

/// A smooth closed curve at sea level, such as a coast. Seen from above, it runs clockwise.
class Outline {
 public:
  struct Station {
    Vec3f position;
    Vec3f inward;  ///< A level unit vector.
  };

  /// Rounds off the polygon of (x, z) `corners` (Chaikin 1974).
  explicit Outline(const std::vector<Vec2f>& corners);

  float length() const { return distances_.back(); }

  /// The place `along` metres from the start, in either direction, and then `inside` metres inward.
  Station at(float along, float inside = 0) const;

  /// How far `p` lies within the curve; negative outside it.
  float depth_inside(const Vec3f& p) const;

 private:
  std::vector<Station> stations_;  ///< The last is the first again.
  std::vector<float> distances_;
};

}  // namespace motu::demo
