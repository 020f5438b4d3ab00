#pragma once
#include <vector>

#include "bvh/box.h"
#include "packed/geometry_records.h"

namespace motu {

/// Gives tight bounds of a written subtree under any linear map; its turned box could have three times the area.
/// It rests on the support function h(d), the largest dot(d, p) over the subtree's points.
class Silhouette {
 public:
  /// `box` bounds the subtree. If `uses` are many, h is tabulated first.
  Silhouette(const std::byte* object, Ref start, const Box& box, std::size_t uses);

  /// Bounds of `linear * p`, rounded outward.
  Box bounds(const Matrix3<float>& linear) const;

 private:
  float search(const Vec3f& direction) const;
  float interpolate(const Vec3f& direction) const;

  const std::byte* object_;
  Ref start_;
  Box box_;
  std::vector<float> table_;  ///< h on a grid over each face of the cube about the origin.
};

}  // namespace motu
