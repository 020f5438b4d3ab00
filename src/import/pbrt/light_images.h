// The images that lights name, as each version of pbrt holds them.
#pragma once
#include <functional>
#include <memory>

#include "motu/image.h"
#include "motu/vector.h"

namespace motu::pbrt {

struct LightImage {
  std::shared_ptr<const Image> image;
  Encoding encoding;

  /// Integer texels are sRGB. pbrt-v3 takes them as linear in a light.
  static LightImage as_in_v4(std::shared_ptr<const Image> image);

  Rgb color(int x, int y) const;
  /// Of `value(colour, place)` over all texels. The place is a texel's centre in the unit square, from the top left.
  double mean(const std::function<double(const Rgb&, const Vector2<double>&)>& value) const;
  bool is_square() const { return image->width == image->height; }
  /// Twice as wide as high, give or take what odd sizes and cropping do.
  bool is_panorama() const;
};

/// pbrt-v3 enlarges each side of a linear image to a power of two with a Lanczos filter, and cuts off what rings below
/// zero, which brightens a small sun. A large image is returned as it is, since there that hardly shows.
/// Columns always wrap around.
std::shared_ptr<const Image> resampled_as_in_v3(std::shared_ptr<const Image> image, bool wraps_rows);

}  // namespace motu::pbrt
