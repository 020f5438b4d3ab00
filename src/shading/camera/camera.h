// From a pixel to a ray.
#pragma once
#include "math/sphere_maps.h"
#include "math/warp.h"
#include "packed/camera_records.h"

namespace motu::inline MOTU_TARGET {

struct FilterSample {
  Vec2 offset;   ///< In pixels, from the pixel's centre.
  Float weight;  ///< +1 or -1: the film divides by the sum.
};

/// Samples in proportion to the filter's magnitude (Ernst et al. 2006).
MOTU_FN FilterSample sample_filter(const FilterTable& filter, const Vec2& u, Mask active) {
  Float weight = 1.f;
  const auto offset_along = [&](int axis, float radius, Float u_axis) -> Float {
    const Float centred = 2.f * u_axis - 1.f;
    if (filter.shape == FilterTable::Shape::box) return centred * radius;
    if (filter.shape == FilterTable::Shape::triangle)
      return copysign((1.f - safe_sqrt(1.f - abs(centred))) * radius, centred);

    const float* quantiles = filter.quantiles + axis * (FilterTable::bins + 1);
    const Float place = abs(centred) * float{FilterTable::bins};
    const Int bin = clamp(to_int(place), 0, FilterTable::bins - 1);
    const Float start = gather(quantiles, bin, active), end = gather(quantiles + 1, bin, active);
    weight *= copysign(1.f, start);
    return copysign(lerp(abs(start), abs(end), place - to_float(bin)), centred);
  };
  const Vec2 offset{offset_along(0, filter.radius.x, u.x), offset_along(1, filter.radius.y, u.y)};
  return {offset, weight};
}

struct CameraRay {
  Position origin;  ///< On the near plane.
  Vec3 direction;   ///< Unit length.
  Float reach;      ///< To the far plane.
};

/// The scene time, from 0 to 1, at the share `u` of the exposure.
MOTU_FN Float shutter_time(const CameraRecord& camera, Float u) {
  return saturate(lerp(camera.shutter_open, camera.shutter_close, u));
}

struct CameraPose {
  Position position;
  Matrix3<Float> world_from_camera;
};

/// Knuth's exact sum, so that the fine part stays small however far the camera goes.
MOTU_FN Position exact_sum(const Vec3& start, const Vec3& travel) {
  const Vec3 coarse = start + travel, taken = coarse - start;
  return {coarse, (start - (coarse - taken)) + (travel - taken)};
}

MOTU_FN CameraPose camera_pose(const CameraRecord& camera, Float time) {
  if (camera.segment_count == 0)
    return {{broadcast(camera.coarse), broadcast(camera.fine)}, camera.world_from_camera.as<Float>()};

  const KeyTime place(time, camera.segment_count);
  const Int word = place.segment * static_cast<std::int32_t>(sizeof(CameraSegment) / 4);
  const auto vector = [&](const Vec3f& of_first) {
    if (camera.segment_count == 1) return broadcast(of_first);
    return Vec3{gather(&of_first.x, word, true), gather(&of_first.y, word, true), gather(&of_first.z, word, true)};
  };
  const auto matrix = [&](const Matrix3<float>& m) { return Matrix3<Float>{vector(m.x), vector(m.y), vector(m.z)}; };

  const CameraSegment& first = *camera.segments;
  const SegmentMotion<Float> motion{vector(first.motion.velocity), vector(first.motion.spin),
                                    matrix(first.motion.stretch)};
  const Float s = place.within - 0.5f;
  return {exact_sum(vector(first.coarse), vector(first.fine) + motion.velocity * s),
          linear_at(matrix(first.world_from_camera), motion, s)};
}

/// In the camera's space. The pixel filter reaches past the picture's edges, where each map goes on over the sphere.
MOTU_FN Vec3 panorama_direction(Projection projection, const Vec2& uv) {
  // The octahedron folds about the middle of each edge.
  const Mask past_side = abs(uv.x - 0.5f) > 0.5f, past_end = abs(uv.y - 0.5f) > 0.5f;
  const auto folded = [](Float x, Mask turned) {
    const Float within = saturate(1.f - abs(1.f - abs(x)));
    return select(turned, 1.f - within, within);
  };
  const Vec3 z_up = projection == Projection::equal_area
                        ? direction_from_equal_area({folded(uv.x, past_end), folded(uv.y, past_side)})
                        : direction_from_lat_long(uv);
  return {z_up.x, z_up.z, z_up.y};
}

/// `raster` is in pixels from the picture's top left corner. A pinhole ignores `lens_u`, and a still camera `time`.
MOTU_FN CameraRay generate_ray(const CameraRecord& camera, const Vec2& raster, const Vec2& lens_u, Float time) {
  auto [origin, world_from_camera] = camera_pose(camera, time);
  Vec3 towards{camera.top_left.x + raster.x * camera.pixel_step.x, camera.top_left.y + raster.y * camera.pixel_step.y,
               1.f};
  if (camera.projection == Projection::orthographic) {
    origin = origin.nudged(world_from_camera * Vec3{towards.x, towards.y, 0.f});
    towards = {0.f, 0.f, 1.f};
  } else if (camera.is_panorama()) {
    towards = panorama_direction(camera.projection, {towards.x, towards.y});
  }
  if (camera.lens_radius > 0) {
    const Vec2 disk = sample_disk(lens_u);
    const Vec3 on_lens = Vec3{disk.x, disk.y, 0.f} * camera.lens_radius;
    origin = origin.nudged(world_from_camera * on_lens);
    towards = towards - on_lens / camera.focus_distance;
  }
  const Vec3 per_depth = world_from_camera * towards;
  if (camera.near_clip != 0) origin = exact_sum(origin.coarse, per_depth * camera.near_clip).nudged(origin.fine);
  return {origin, normalize(per_depth), length(per_depth) * camera.clip_depth};
}

}  // namespace motu::inline MOTU_TARGET
