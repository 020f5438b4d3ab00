#include "viewer/codecs.h"

#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <memory>
#include <stdexcept>

namespace motu::viewer {
namespace {

const unsigned char* bytes_of(const Image& image) {
  return reinterpret_cast<const unsigned char*>(image.texels.data());
}

struct PngWriter {
  png_structp state = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(state);
  std::string bytes;

  ~PngWriter() { png_destroy_write_struct(&state, &info); }
};

/// libpng jumps back here on a fault, so nothing in this frame has a destructor.
bool write_rows(PngWriter& png, const Image& rgb, const std::function<bool()>& is_wanted) {
  if (!png.info) throw std::bad_alloc();
  if (setjmp(png_jmpbuf(png.state))) throw std::runtime_error("cannot encode a PNG");
  const auto append = [](png_structp state, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(state))->append(reinterpret_cast<const char*>(data), size);
  };
  png_set_write_fn(png.state, &png.bytes, append, [](png_structp) {});
  png_set_IHDR(png.state, png.info, rgb.width, rgb.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_filter(png.state, PNG_FILTER_TYPE_BASE, PNG_FILTER_AVG);
  png_set_compression_level(png.state, 1);
  png_write_info(png.state, png.info);
  for (int y = 0; y < rgb.height; ++y) {
    if (!is_wanted()) return false;
    png_write_row(png.state, bytes_of(rgb) + std::size_t{3} * rgb.width * y);
  }
  png_write_end(png.state, nullptr);
  return true;
}

}  // namespace

std::optional<std::string> encode_png(const Image& rgb, const std::function<bool()>& is_wanted) {
  PngWriter png;
  return write_rows(png, rgb, is_wanted) ? std::optional(std::move(png.bytes)) : std::nullopt;
}

std::string encode_runs(std::span<const std::uint8_t> mask) {
  std::string bytes;
  for (bool is_inside = false; !mask.empty(); is_inside = !is_inside) {
    std::size_t run =
        std::ranges::find_if(mask, [&](std::uint8_t value) { return (value != 0) != is_inside; }) - mask.begin();
    mask = mask.subspan(run);
    for (; run >= 0x80; run >>= 7) bytes += static_cast<char>(run | 0x80);
    bytes += static_cast<char>(run);
  }
  return bytes;
}

}  // namespace motu::viewer
