#pragma once
#include <atomic>
#include <vector>

#include "kernels/module.h"
#include "motu/settings.h"

namespace motu {

/// The sums of each pixel's samples. Threads may add to different pixels at once.
class Film {
 public:
  explicit Film(const RenderSettings& settings);

  const PixelBox& window() const { return window_; }
  /// A pixel's batches must come in the order of their samples.
  void add(const Batch& batch, std::span<const Sample> samples);
  Picture picture() const;
  /// Samples that were not finite, and counted as black.
  std::uint64_t dropped_samples() const { return dropped_samples_; }

 private:
  struct Sums {
    Vec3d radiance{0, 0, 0};
    std::int32_t alpha = 0, samples = 0;
  };
  /// Of the samples in the filter's positive lobes, and of those in its negative ones.
  using Pixel = std::array<Sums, 2>;

  int width_, height_;
  PixelBox window_;
  float clamp_, scale_;
  std::vector<Pixel> pixels_;
  std::atomic<std::uint64_t> dropped_samples_ = 0;
};

}  // namespace motu
