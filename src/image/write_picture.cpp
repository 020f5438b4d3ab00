#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <optional>
#include <span>

#include "image/codec.h"
#include "motu/error.h"
#include "motu/files.h"
#include "motu/image_io.h"

namespace motu {
namespace {

enum class Format : std::uint8_t { exr, pfm, png, jpeg };

std::optional<Format> find_format(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension == ".exr") return Format::exr;
  if (extension == ".pfm") return Format::pfm;
  if (extension == ".png") return Format::png;
  if (extension == ".jpg" || extension == ".jpeg") return Format::jpeg;
  return {};
}

Format format_of(const std::filesystem::path& path) {
  if (const auto format = find_format(path)) return *format;
  throw Error(Location{path.string()}, "the extension is \"{}\"; expected .exr, .pfm, .png or .jpg",
              path.extension().string());
}

std::string encode_pfm(const Picture& picture) {
  const std::size_t width = picture.window.width(), height = picture.window.height();
  std::string bytes =
      fmt::format("PF\n{} {}\n{}\n", width, height, std::endian::native == std::endian::little ? -1 : 1);
  for (std::size_t y = height; y-- > 0;)
    for (std::size_t x = 0; x < width; ++x)
      bytes.append(reinterpret_cast<const char*>(&picture.rgba[4 * (y * width + x)]), 3 * sizeof(float));
  return bytes;
}

Image linear_pixels(const Picture& picture) {
  const auto bytes = std::as_bytes(std::span(picture.rgba));
  return {picture.window.width(), picture.window.height(), 4, TexelType::f32, {bytes.begin(), bytes.end()}};
}

/// NaN gives 0.
std::byte to_byte(float value) {
  return static_cast<std::byte>(value > 0 ? std::lround(255 * std::min(value, 1.f)) : 0);
}

float to_srgb(float linear) {
  return linear <= 0.0031308f ? 12.92f * linear : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f;
}

bool is_opaque(const Picture& picture) {
  for (std::size_t i = 3; i < picture.rgba.size(); i += 4)
    if (to_byte(picture.rgba[i]) != std::byte{255}) return false;
  return true;
}

/// 8-bit sRGB: with unassociated alpha, or else over black.
Image display_pixels(const Picture& picture, const ViewTransform& view, bool with_alpha) {
  Image pixels{picture.window.width(), picture.window.height(), with_alpha ? 4 : 3, TexelType::u8};
  pixels.texels.reserve(picture.rgba.size());
  const float exposure = std::exp2(view.exposure_stops);
  for (std::size_t i = 0; i < picture.rgba.size(); i += 4) {
    const float alpha = picture.rgba[i + 3];
    const float gain = with_alpha && alpha > 0 ? exposure / alpha : exposure;
    for (int c = 0; c < 3; ++c) pixels.texels.push_back(to_byte(to_srgb(gain * picture.rgba[i + c])));
    if (with_alpha) pixels.texels.push_back(to_byte(alpha));
  }
  return pixels;
}

std::string encode(Format format, const Picture& picture, const ViewTransform& view) {
  switch (format) {
    case Format::exr:
      return encode_image("openexr", linear_pixels(picture), picture);
    case Format::png:
      return encode_image("png", display_pixels(picture, view, !is_opaque(picture)), picture);
    case Format::jpeg:
      return encode_image("jpeg", display_pixels(picture, view, false), picture);
    case Format::pfm:
      break;
  }
  return encode_pfm(picture);
}

}  // namespace

bool is_picture_format(const std::filesystem::path& path) { return find_format(path).has_value(); }

void check_writable(const std::filesystem::path& path) {
  format_of(path);
  check_can_write_file(path);
}

void write_picture(const std::filesystem::path& path, const Picture& picture, const ViewTransform& view) {
  const PixelBox& box = picture.window;
  if (box.x0 < 0 || box.y0 < 0 || box.x0 >= box.x1 || box.y0 >= box.y1 || box.x1 > picture.width ||
      box.y1 > picture.height || picture.rgba.size() != std::size_t{4} * box.width() * box.height())
    throw Error(Location{path.string()},
                "the picture has {} numbers for the window {},{},{},{} of {}x{}; expected 4 for each pixel of a "
                "window inside the frame",
                picture.rgba.size(), box.x0, box.y0, box.x1, box.y1, picture.width, picture.height);
  write_file(path, encode(format_of(path), picture, view));
}

}  // namespace motu
