#include "motu/image.h"

#include <cmath>
#include <cstring>

namespace motu {
namespace {

template <class T>
float stored(const std::vector<std::byte>& texels, std::size_t index) {
  T value;
  std::memcpy(&value, texels.data() + index * sizeof(T), sizeof(T));
  return static_cast<float>(value);
}

}  // namespace

float Image::value(int x, int y, int channel) const {
  const std::size_t index = (static_cast<std::size_t>(y) * width + x) * channels + channel;
  switch (type) {
    case TexelType::u8:
      return stored<std::uint8_t>(texels, index) / 255.f;
    case TexelType::u16:
      return stored<std::uint16_t>(texels, index) / 65535.f;
    case TexelType::f16:
      return stored<_Float16>(texels, index);
    case TexelType::f32:
      break;
  }
  return stored<float>(texels, index);
}

float Encoding::to_linear(float stored) const {
  if (curve == Curve::linear || stored <= 0) return stored;
  if (curve == Curve::gamma) return std::pow(stored, gamma);
  return stored <= 0.04045f ? stored / 12.92f : std::pow((stored + 0.055f) / 1.055f, 2.4f);
}

}  // namespace motu
