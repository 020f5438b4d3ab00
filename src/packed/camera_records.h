#pragma once
#include <cstdint>

#include "motu/vector.h"

namespace motu {

struct CameraRecord {
  Vec3f coarse, fine;                ///< The centre of the lens is their sum.
  Matrix3<float> world_from_camera;  ///< Its overall scale is moved into the two lengths below.
  Vec2f top_left, pixel_step;        ///< On the camera's plane z = 1.
  float lens_radius, focus_distance;
  float pixel_angle;  ///< Radians across one pixel on the optical axis.
};

/// A separable, even pixel filter.
struct FilterTable {
  enum class Shape : std::uint8_t { box, triangle, tabulated };
  static constexpr int bins = 2048;

  Shape shape;
  Vec2f radius;
  /// If `tabulated`: for x and then for y, the `bins` + 1 offsets that cut 0..radius into equal shares of |filter|.
  /// Each has the sign that the filter has in the bin that it starts.
  const float* quantiles;
};

}  // namespace motu
