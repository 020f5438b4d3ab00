// The Quite OK Image format, version 1.0 (qoiformat.org). OpenImageIO does not write it.
#include <array>
#include <cstring>
#include <utility>

#include "image/encoders.h"

namespace motu {

std::string encode_qoi(const Image& pixels) {
  constexpr int seen_before = 0x00, small_step = 0x40, luma_step = 0x80, repeat = 0xc0, rgb = 0xfe, rgba = 0xff;
  constexpr int longest_run = 62;
  std::string bytes = "qoif";
  const auto put = [&](auto... values) { (bytes.push_back(static_cast<char>(values)), ...); };
  for (const int side : {pixels.width, pixels.height}) put(side >> 24, side >> 16, side >> 8, side);
  put(pixels.channels, 0);  // 0: sRGB.

  using Texel = std::array<std::uint8_t, 4>;
  std::array<Texel, 64> seen{};
  Texel last{0, 0, 0, 255}, texel = last;
  int run = 0;
  for (std::size_t at = 0; at < pixels.texels.size(); at += pixels.channels, last = texel) {
    std::memcpy(texel.data(), &pixels.texels[at], pixels.channels);
    if (texel == last && ++run < longest_run) continue;
    if (run > 0) put(repeat | (std::exchange(run, 0) - 1));
    if (texel == last) continue;

    const int place = (3 * texel[0] + 5 * texel[1] + 7 * texel[2] + 11 * texel[3]) % 64;
    const auto step = [&](int channel) { return ((texel[channel] - last[channel] + 128) & 255) - 128; };
    const int red = step(0), green = step(1), blue = step(2);
    const auto fits = [](int value, int half) { return value >= -half && value < half; };
    if (std::exchange(seen[place], texel) == texel) {
      put(seen_before | place);
    } else if (texel[3] != last[3]) {
      put(rgba, texel[0], texel[1], texel[2], texel[3]);
    } else if (fits(red, 2) && fits(green, 2) && fits(blue, 2)) {
      put(small_step | (red + 2) << 4 | (green + 2) << 2 | (blue + 2));
    } else if (fits(green, 32) && fits(red - green, 8) && fits(blue - green, 8)) {
      put(luma_step | (green + 32), (red - green + 8) << 4 | (blue - green + 8));
    } else {
      put(rgb, texel[0], texel[1], texel[2]);
    }
  }
  if (run > 0) put(repeat | (run - 1));
  put(0, 0, 0, 0, 0, 0, 0, 1);
  return bytes;
}

}  // namespace motu
