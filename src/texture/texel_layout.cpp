#include "texture/texel_layout.h"

#include <bit>
#include <cmath>

namespace motu {
namespace {

/// Infinity is nearly always a half that overflowed, so it becomes the largest one.
template <class T>
T made_finite(float value) {
  constexpr float largest_half = 65504;
  const bool fits = std::abs(value) <= (sizeof(T) == 2 ? largest_half : std::numeric_limits<float>::max());
  return static_cast<T>(fits ? value : std::copysign(largest_half, value));
}

template <class T>
T component_of(const std::byte* texels, std::size_t first, int channel) {
  if (channel >= 0) return get<T>(texels, first + channel);
  if (channel == TexelLayout::opaque) return static_cast<T>(full_scale<T>());
  const auto at = [&](int c) { return static_cast<float>(get<T>(texels, first + c)); };
  return static_cast<T>(luminance(Rgb{at(0), at(1), at(2)}) + (std::is_integral_v<T> ? 0.5f : 0.f));
}

template <class T>
std::optional<std::size_t> pack_as(const TexelLayout layout, std::span<const std::byte> from, int file_channels,
                                   std::byte* to) {
  std::optional<std::size_t> first_nan;
  const std::size_t count = from.size() / (file_channels * sizeof(T)), stride = layout.texel_bytes() / sizeof(T);
  for (int c = 0; c < layout.channels; ++c) {
    const int channel = layout.taken[c];
    for (std::size_t i = 0; i < count; ++i) {
      T value = component_of<T>(from.data(), i * file_channels, channel);
      if constexpr (!std::is_integral_v<T>) {
        float number = value;
        if (std::isnan(number)) {
          first_nan = std::min(i, first_nan.value_or(i));
          number = 0.5f;
        }
        value = made_finite<T>(layout.decodes_above_one || number <= 1 ? layout.encoding.to_linear(number) : number);
      }
      put(to, i * stride + c, value);
    }
  }
  return first_nan;
}

}  // namespace

std::optional<std::size_t> TexelLayout::pack(std::span<const std::byte> from, int file_channels, std::byte* to) const {
  if (type == TexelType::u8 && channels == 3 && taken == std::array{0, 1, 2} && !from.empty()) {
    // The usual case, a word at a time. The fourth byte is never read, and the last texel may not have one.
    const std::size_t last = from.size() / file_channels - 1;
    for (std::size_t i = 0; i < last; ++i) std::memcpy(to + 4 * i, &from[i * file_channels], 4);
    std::memcpy(to + 4 * last, &from[last * file_channels], 3);
    return {};
  }
  return with_component(type, [&]<class T>(T) { return pack_as<T>(*this, from, file_channels, to); });
}

Words TexelLayout::grey(std::size_t texels) const {
  Words words(words_for(texels));
  with_component(type, [&]<class T>(T) {
    for (std::size_t i = 0; i < words.size() * 4 / sizeof(T); ++i)
      put(bytes_in(words).data(), i, static_cast<T>(full_scale<T>() / 2));
  });
  return words;
}

std::vector<float> decode_table(TexelType type, const Encoding& encoding) {
  if (type == TexelType::f32) return {};
  std::vector<float> table(type == TexelType::u8 ? 1 << 8 : 1 << 16);
  for (std::size_t code = 0; code < table.size(); ++code)
    table[code] = is_integer(type) ? encoding.to_linear(static_cast<float>(code) / static_cast<float>(table.size() - 1))
                                   : static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(code)));
  return table;
}

}  // namespace motu
