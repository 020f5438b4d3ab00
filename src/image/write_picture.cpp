#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "image/encoders.h"
#include "image/exr.h"
#include "motu/error.h"
#include "motu/files.h"
#include "motu/image_io.h"

namespace motu {
namespace {

enum class Format : std::uint8_t { exr, pfm, png, jpeg, tga, qoi };

std::optional<Format> find_format(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension == ".exr") return Format::exr;
  if (extension == ".pfm") return Format::pfm;
  if (extension == ".png") return Format::png;
  if (extension == ".jpg" || extension == ".jpeg") return Format::jpeg;
  if (extension == ".tga") return Format::tga;
  if (extension == ".qoi") return Format::qoi;
  return {};
}

Format format_of(const std::filesystem::path& path) {
  if (const auto format = find_format(path)) return *format;
  throw Error(Location{path.string()}, "the extension is \"{}\"; expected .exr, .pfm, .png, .jpg, .tga or .qoi",
              path.extension().string());
}

std::string pfm_header(const PixelBox& box) {
  return fmt::format("PF\n{} {}\n{}\n", box.width(), box.height(), std::endian::native == std::endian::little ? -1 : 1);
}

/// From the bottom up.
void append_pfm_rows(const Picture& picture, std::string& bytes) {
  const std::size_t width = picture.window.width(), height = picture.window.height();
  for (std::size_t y = height; y-- > 0;)
    for (std::size_t x = 0; x < width; ++x)
      bytes.append(reinterpret_cast<const char*>(&picture.rgba[4 * (y * width + x)]), 3 * sizeof(float));
}

/// NaN gives 0.
std::byte to_byte(float value) {
  return static_cast<std::byte>(value > 0 ? std::lround(255 * std::min(value, 1.f)) : 0);
}

/// The sRGB curve, rounded to 8 bits, without a `pow` for each value.
class SrgbBytes {
 public:
  SrgbBytes() {
    for (int code = 0; code < 255; ++code)
      next_starts_[code] = Encoding{Encoding::Curve::srgb}.to_linear((static_cast<float>(code) + 0.5f) / 255);
    next_starts_[255] = 2;
    for (int step = 0; step <= steps; ++step)
      codes_[step] = std::ranges::upper_bound(next_starts_, static_cast<float>(step) / steps) - next_starts_.begin();
  }

  /// NaN gives 0.
  std::byte operator()(float linear) const {
    const float value = linear > 0 ? std::min(linear, 1.f) : 0;
    const int code = codes_[static_cast<int>(value * steps)];
    return static_cast<std::byte>(code + (value >= next_starts_[code]));
  }

 private:
  static constexpr int steps = 4096;  ///< More than 255 times the curve's steepest slope, so none spans three codes.

  std::array<float, 256> next_starts_;
  std::array<std::uint8_t, steps + 1> codes_;
};

bool is_opaque(const Picture& picture) {
  for (std::size_t i = 3; i < picture.rgba.size(); i += 4)
    if (to_byte(picture.rgba[i]) != std::byte{255}) return false;
  return true;
}

/// 8 bits, with unassociated alpha or else over black. Rows that `is_wanted` says no to stay black.
Image display_pixels(const Picture& picture, const ViewTransform& view, bool with_alpha,
                     const std::function<bool()>& is_wanted = {}) {
  static const SrgbBytes to_srgb_byte;
  const float exposure = picture.is_diagram ? 1 : std::exp2(view.exposure_stops);
  const bool needs_curve = !picture.is_diagram && !view.display;
  Image pixels{picture.window.width(), picture.window.height(), with_alpha ? 4 : 3, TexelType::u8};
  const std::size_t width = pixels.width;
  pixels.texels.resize(width * pixels.height * pixels.channels);
  tbb::parallel_for(0, pixels.height, [&](int y) {
    if (is_wanted && !is_wanted()) return;
    const float* rgba = &picture.rgba[4 * width * y];
    std::vector<Rgb> colors(width);
    for (std::size_t x = 0; x < width; ++x) {
      const float alpha = rgba[4 * x + 3];
      colors[x] = Rgb{rgba[4 * x], rgba[4 * x + 1], rgba[4 * x + 2]} / (with_alpha && alpha > 0 ? alpha : 1) * exposure;
    }
    if (!picture.is_diagram && view.display) view.display(colors);
    std::byte* to = &pixels.texels[width * y * pixels.channels];
    for (std::size_t x = 0; x < width; ++x) {
      for (const float value : {colors[x].x, colors[x].y, colors[x].z})
        *to++ = needs_curve ? to_srgb_byte(value) : to_byte(value);
      if (with_alpha) *to++ = to_byte(rgba[4 * x + 3]);
    }
  });
  return pixels;
}

std::string encode_bytes(Format format, const Image& pixels, bool is_srgb) {
  if (format == Format::qoi) return encode_qoi(pixels);
  return encode_8_bit(format == Format::png ? "png" : format == Format::jpeg ? "jpeg" : "targa", pixels, is_srgb);
}

std::string encode(Format format, const Picture& picture, const ViewTransform& view) {
  // Only EXR can hold overscan. A crop that lies wholly in it is written as it is.
  const PixelBox& box = picture.window;
  const PixelBox shown{std::max(box.x0, 0), std::max(box.y0, 0), std::min(box.x1, picture.width),
                       std::min(box.y1, picture.height)};
  if (format != Format::exr && shown != box && shown.width() > 0 && shown.height() > 0)
    return encode(format, cropped(picture, shown), view);
  if (format == Format::exr) return encode_exr(picture);
  if (format != Format::pfm) {
    return encode_bytes(format, display_pixels(picture, view, format != Format::jpeg && !is_opaque(picture)),
                        picture.is_diagram || !view.display);
  }
  std::string bytes = pfm_header(box);
  append_pfm_rows(picture, bytes);
  return bytes;
}

void check_sizes(const Picture& picture, const Location& where) {
  const PixelBox& box = picture.window;
  if (box.x0 >= box.x1 || box.y0 >= box.y1 || picture.width < 1 || picture.height < 1)
    throw Error(where, "the picture's window is {},{},{},{} of {}x{}; expected at least one pixel", box.x0, box.y0,
                box.x1, box.y1, picture.width, picture.height);
  const auto require = [&](std::string_view name, std::size_t size, std::size_t channels) {
    if (size != channels * box.width() * box.height())
      throw Error(where, "the picture's {} has {} numbers for {}x{} pixels; expected {} for each", name, size,
                  box.width(), box.height(), channels);
  };
  require("colour", picture.rgba.size(), 4);
  if (!picture.noisy.empty()) require("noisy colour", picture.noisy.size(), 4);
  for (const auto& [aov, layer] : picture.layers)
    require(name_of(aov), is_id(aov) ? layer.ids.size() : layer.values.size(), channel_count(aov));
}

}  // namespace

bool is_picture_format(const std::filesystem::path& path) { return find_format(path).has_value(); }

bool holds_layers(const std::filesystem::path& path) { return find_format(path) == Format::exr; }

bool holds_floats(const std::filesystem::path& path) { return holds_layers(path) || find_format(path) == Format::pfm; }

void check_writable(const std::filesystem::path& path) {
  format_of(path);
  check_can_write_file(path);
}

void write_picture(const std::filesystem::path& path, const Picture& picture, const ViewTransform& view) {
  write_file(path, encode_picture(path, picture, view));
}

void write_picture(const std::filesystem::path& path, const Picture& outline, const PictureRows& rows,
                   const ViewTransform& view) {
  constexpr int strip_rows = 128;
  const Format format = format_of(path);
  const int strips = (outline.height + strip_rows - 1) / strip_rows;
  const auto strip = [&](int i) {
    const PixelBox box{0, i * strip_rows, outline.width, std::min((i + 1) * strip_rows, outline.height)};
    return Picture{.window = box, .rgba = rows(box.y0, box.y1), .is_diagram = outline.is_diagram};
  };
  if (format == Format::exr)
    return write_file(path, [&](const WriteAt& write) { write_exr(outline, rows, strip_rows, write); });
  if (format == Format::pfm) {
    return write_file(path, [&](const WriteAt& write) {
      std::string bytes = pfm_header(outline.window);
      std::uint64_t offset = 0;
      for (int i = strips; i-- > 0; bytes.clear()) {
        append_pfm_rows(strip(i), bytes);
        write(std::exchange(offset, offset + bytes.size()), bytes);
      }
    });
  }
  bool with_alpha = false;
  for (int i = 0; i < strips && format != Format::jpeg && !with_alpha; ++i) with_alpha = !is_opaque(strip(i));
  Image pixels{outline.width, outline.height, with_alpha ? 4 : 3, TexelType::u8};
  pixels.texels.reserve(std::size_t{1} * pixels.width * pixels.height * pixels.channels);
  for (int i = 0; i < strips; ++i) {
    const Image part = display_pixels(strip(i), view, with_alpha);
    pixels.texels.insert(pixels.texels.end(), part.texels.begin(), part.texels.end());
  }
  write_file(path, encode_bytes(format, pixels, outline.is_diagram || !view.display));
}

std::string encode_picture(const std::filesystem::path& name, const Picture& picture, const ViewTransform& view) {
  check_sizes(picture, {name.string()});
  return encode(format_of(name), picture, view);
}

std::optional<Image> screen_pixels(const Picture& picture, const ViewTransform& view,
                                   const std::function<bool()>& is_wanted) {
  check_sizes(picture, {});
  Image pixels = display_pixels(picture, view, false, is_wanted);
  return is_wanted() ? std::optional(std::move(pixels)) : std::nullopt;
}

}  // namespace motu
