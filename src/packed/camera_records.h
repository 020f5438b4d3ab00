#pragma once
#include <cstdint>

#include "math/motion.h"

namespace motu {

/// A moving camera from one key to the next. The first three are halfway, and as in `CameraRecord`.
struct CameraSegment {
  Vec3f coarse, fine;
  Matrix3<float> world_from_camera;
  SegmentMotion<float> motion;
};

enum class Projection : std::uint8_t { perspective, orthographic, equirectangular, equal_area };

/// The first four are at mid-shutter.
struct CameraRecord {
  Vec3f coarse, fine;                ///< The centre of the lens is their sum.
  Matrix3<float> world_from_camera;  ///< Its overall scale is moved into the two lengths below.
  Vec3f axis;                        ///< Unit length, square to the picture's plane.
  /// On the camera's plane z = 1, or on any if it is orthographic. A panorama goes from 0 to 1, across and down.
  Vec2f top_left, pixel_step;
  float lens_radius, focus_distance;
  float pixel_angle;  ///< Radians across one pixel on the optical axis.

  float shutter_open, shutter_close;  ///< In scene time, but not clamped.
  const CameraSegment* segments;      ///< Evenly spaced over scene time.
  int segment_count;                  ///< 0 if the camera stands still while the shutter is open.

  Projection projection;
  float pixel_width;            ///< Of an orthographic camera, whose `pixel_angle` is 0.
  float near_clip, clip_depth;  ///< Rays start at this z, and end that much further; infinite if they never do.

  MOTU_FN bool is_panorama() const { return projection >= Projection::equirectangular; }
  /// Of what a camera ray meets after `distance`: along the axis, or in a panorama along the ray.
  MOTU_FN float depth_of(const Vec3f& direction, float distance) const {
    if (is_panorama()) return distance + near_clip;
    return distance * dot(direction, axis) + near_clip * dot(world_from_camera.z, axis);
  }
};

/// Ambient occlusion sends this many from where a camera ray lands.
constexpr int occlusion_rays = 4;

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
