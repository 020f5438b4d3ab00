#include "image/exr_primaries.h"

#include <algorithm>

namespace motu {

Primaries exr_primaries_of(const Picture& picture) {
  const auto attribute = picture.metadata.find("motu/primaries");
  const auto* name = attribute == picture.metadata.end() ? nullptr : std::get_if<std::string>(&attribute->second);
  const auto* known = name ? std::ranges::find(primaries_names, *name) : primaries_names.end();
  return known == primaries_names.end() ? Primaries::rec709 : static_cast<Primaries>(known - primaries_names.begin());
}

void convert_colors(Picture& picture, Primaries from, Primaries to) {
  if (from == to) return;
  const Matrix3<double> matrix = xyz_from_rgb(chromaticities_of(to)).inverse() * xyz_from_rgb(chromaticities_of(from));
  const auto convert = [&](std::vector<float>& values, std::size_t channels) {
    for (std::size_t i = 0; i < values.size(); i += channels) {
      const Rgb color = (matrix * Vec3d{values[i], values[i + 1], values[i + 2]}).as<float>();
      std::ranges::copy(std::array{color.x, color.y, color.z}, &values[i]);
    }
  };
  convert(picture.rgba, 4);
  convert(picture.noisy, 4);
  if (picture.layers.contains(Aov::albedo)) convert(picture.layers[Aov::albedo].values, 3);
}

}  // namespace motu
