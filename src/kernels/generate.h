// The first stage: camera paths.
#pragma once
#include "kernels/module.h"
#include "kernels/path.h"
#include "shading/camera/camera.h"

namespace motu::inline MOTU_TARGET {

struct NewPath {
  Path path;
  Float weight;
};

/// `a / b`, for 0 <= a < 2^20.
MOTU_FN Int divide(Int a, int b) { return to_int((to_float(a) + 0.5f) / static_cast<float>(b)); }

/// Which sample of which pixel a path is.
struct PixelSample {
  Int x, y;
  Sampler sampler;
};

MOTU_FN PixelSample pixel_sample(const Batch& batch, Int index, std::uint32_t seed) {
  const int width = batch.pixels.x1 - batch.pixels.x0;
  const Int pixel = divide(index, batch.sample_count), row = divide(pixel, width);
  const Int x = pixel - row * width + batch.pixels.x0, y = row + batch.pixels.y0;
  return {x, y, {pixel_seed(x, y, seed), as_uint(index - pixel * batch.sample_count + batch.first_sample)}};
}

/// Path `index` of the batch, whose sum goes to `sample`.
MOTU_FN NewPath generate_path(const Job& job, const Batch& batch, Int index, Int sample, Mask active) {
  const auto [x, y, sampler] = pixel_sample(batch, index, job.seed);
  const FilterSample filter = sample_filter(job.filter, sampler.get2(std::uint32_t{dimension::pixel}), active);
  const Vec2 lens = job.camera.lens_radius > 0 ? sampler.get2(std::uint32_t{dimension::lens}) : Vec2{0.5f, 0.5f};
  const bool timed = job.scene.moves() || job.camera.segment_count > 0;
  const Float time = timed ? shutter_time(job.camera, sampler.get1(std::uint32_t{dimension::time})) : Float(0.5f);
  const CameraRay ray = generate_ray(
      job.camera, {to_float(x) + 0.5f + filter.offset.x, to_float(y) + 0.5f + filter.offset.y}, lens, time);
  const Cone cone{job.texture_footprint * (job.camera.pixel_width + job.camera.pixel_angle * job.camera.near_clip),
                  job.texture_footprint * job.camera.pixel_angle};
  return {{{ray.origin, ray.direction},
           {splat(1.f), float{infinity}, 1.f, sampler, 0u, sample},
           cone,
           splat(0.f),
           {.time = time, .volume = job.scene.media.of_cameras},
           ray.reach},
          filter.weight};
}

/// The path of a `Probe`, for pixel `index` of `pixels`.
MOTU_FN Path generate_probe(const Job& job, const PixelBox& pixels, Int index) {
  const int width = pixels.x1 - pixels.x0;
  const Int row = divide(index, width);
  const Vec2 centre{to_float(index - row * width + pixels.x0) + 0.5f, to_float(row + pixels.y0) + 0.5f};
  const Float time = shutter_time(job.camera, 0.5f);
  const CameraRay ray = generate_ray(job.camera, centre, {0.5f, 0.5f}, time);
  return {{ray.origin, ray.direction},
          {splat(1.f), 1.f, 1.f, {0u, 0u}, 0u, index},
          {0.f, 0.f},
          splat(0.f),
          {time},
          ray.reach};
}

}  // namespace motu::inline MOTU_TARGET
