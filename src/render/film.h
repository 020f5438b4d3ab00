#pragma once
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

 private:
  struct Pixel {
    Vec3d radiance{0, 0, 0};
    std::int32_t alpha = 0, weight = 0, samples = 0;
  };

  int width_, height_;
  PixelBox window_;
  float clamp_, scale_;
  std::vector<Pixel> pixels_;
};

}  // namespace motu
