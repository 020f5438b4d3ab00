#include "image/primaries.h"

#include <algorithm>
#include <cstring>

namespace motu {

const Chromaticities& chromaticities_of(Primaries primaries) {
  static constexpr Chromaticities spaces[] = {rec709,
                                              {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.3290},
                                              {0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290},
                                              {0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767}};
  return spaces[static_cast<int>(primaries)];
}

Vec3d xyz_of_chromaticity(double x, double y) { return {x / y, 1, (1 - x - y) / y}; }

Matrix3<double> xyz_from_rgb(const Chromaticities& space) {
  const auto xyz = [&](int i) { return Vec3d{space[i], space[i + 1], 1 - space[i] - space[i + 1]}; };
  const Vec3d amounts = Matrix3<double>{xyz(0), xyz(2), xyz(4)}.inverse() * xyz_of_chromaticity(space[6], space[7]);
  return {xyz(0) * amounts.x, xyz(2) * amounts.y, xyz(4) * amounts.z};
}

Image to_rec709(Image image, const Chromaticities& space) {
  const bool same = std::ranges::equal(space, rec709, [](double a, double b) { return std::abs(a - b) < 1e-3; });
  if (same || image.channels < 3) return image;
  const Matrix3<float> convert = (xyz_from_rgb(rec709).inverse() * xyz_from_rgb(space)).as<float>();
  const std::size_t texel_bytes = image.channels * sizeof(float);
  Image converted{image.width, image.height, image.channels, TexelType::f32};
  converted.texels.resize(texel_bytes * image.width * image.height);
  std::byte* to = converted.texels.data();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, to += texel_bytes) {
      const Rgb rgb = convert * Rgb{image.value(x, y, 0), image.value(x, y, 1), image.value(x, y, 2)};
      const float texel[] = {rgb.x, rgb.y, rgb.z, image.value(x, y, image.channels - 1)};
      std::memcpy(to, texel, texel_bytes);
    }
  }
  return converted;
}

}  // namespace motu
