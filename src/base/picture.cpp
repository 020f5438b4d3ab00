#include "motu/picture.h"

#include <algorithm>
#include <cmath>

namespace motu {

Picture cropped(const Picture& picture, const PixelBox& window) {
  const PixelBox& from = picture.window;
  const auto cut = [&]<class T>(const std::vector<T>& values) {
    const std::ptrdiff_t channels = std::ssize(values) / from.width() / from.height();
    std::vector<T> part;
    part.reserve(channels * window.width() * window.height());
    for (std::ptrdiff_t y = window.y0; y < window.y1; ++y) {
      const auto row = values.begin() + channels * ((y - from.y0) * from.width() + window.x0 - from.x0);
      part.insert(part.end(), row, row + channels * window.width());
    }
    return part;
  };
  Picture part{picture.width,    picture.height,    window, cut(picture.rgba), cut(picture.noisy), {},
               picture.metadata, picture.is_diagram};
  for (const auto& [aov, layer] : picture.layers) {
    Layer& kept = part.layers[aov] = {cut(layer.values), cut(layer.ids)};
    for (const std::uint32_t id : kept.ids)
      if (const auto name = layer.names.find(id); name != layer.names.end()) kept.names.insert(*name);
  }
  return part;
}

float typical_luminance(const Picture& picture) {
  double sum = 0, count = 0;
  for (std::size_t i = 0; i < picture.rgba.size(); i += 4) {
    const float value = luminance(Rgb{picture.rgba[i], picture.rgba[i + 1], picture.rgba[i + 2]});
    if (!(value > 1e-20f && value < 1e20f)) continue;
    sum += std::log(value);
    ++count;
  }
  return count > 0 ? static_cast<float>(std::exp(sum / count)) : 1;
}

void paste(const Picture& part, Picture& picture) {
  const PixelBox &from = part.window, &to = picture.window;
  const auto copy = [&]<class T>(const std::vector<T>& values, std::vector<T>& whole) {
    if (values.empty()) return;
    const std::ptrdiff_t channels = std::ssize(values) / from.width() / from.height();
    whole.resize(channels * to.width() * to.height());
    for (std::ptrdiff_t y = from.y0; y < from.y1; ++y) {
      std::copy_n(values.begin() + channels * (y - from.y0) * from.width(), channels * from.width(),
                  whole.begin() + channels * ((y - to.y0) * to.width() + from.x0 - to.x0));
    }
  };
  copy(part.rgba, picture.rgba);
  copy(part.noisy, picture.noisy);
  for (const auto& [aov, layer] : part.layers) {
    Layer& whole = picture.layers[aov];
    copy(layer.values, whole.values);
    copy(layer.ids, whole.ids);
    whole.names.insert(layer.names.begin(), layer.names.end());
  }
  picture.metadata.insert(part.metadata.begin(), part.metadata.end());
}

}  // namespace motu
