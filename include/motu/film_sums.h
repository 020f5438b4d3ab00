// A render before it is averaged: all that it takes to go on with it.
#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "motu/picture.h"
#include "motu/settings.h"

namespace motu {

/// Each pixel's samples, added up in their order. A pixel that has n has the samples 0 to n - 1. The number may differ
/// between blocks of `block_side` pixels, which start at the window's corner, but not within one.
struct FilmSums {
  static constexpr int block_side = 4;

  struct Light {
    Vec3d radiance;  ///< After the clamp, and before the film's scale.
    std::int32_t alpha, samples;
  };
  struct Detail {
    Vec3d albedo, normal;
    double cost;
  };

  PixelBox window;
  // Top row first. Entry 0 is of the samples in the filter's positive lobes, and entry 1 of those in its negative ones.
  // In a bake, entry 1 is of the points that other geometry encloses.
  std::array<std::vector<Light>, 2>
      light;  ///< The second is empty unless the filter `has_negative_lobes`, or it is a bake.
  std::array<std::vector<Detail>, 2> details;  ///< Likewise, and both unless a layer that `is_sampled` was traced.
  std::uint64_t dropped_samples = 0;           ///< As in `RenderStats`.

  int samples(std::size_t pixel) const {
    return light[0][pixel].samples + (light[1].empty() ? 0 : light[1][pixel].samples);
  }
  int least_samples() const;
  int most_samples() const;
};

bool has_negative_lobes(const Filter& filter);

/// The settings with the crop and the layers that `render` traces for them: the denoiser and `show` need more.
RenderSettings traced_settings(RenderSettings settings);

/// The picture of the sums' window, with those of the settings' layers that are sampled, if there are `details`.
/// It reads only the settings' size, layers and brightness, and has no metadata.
Picture develop(const FilmSums& sums, const RenderSettings& settings);

}  // namespace motu
