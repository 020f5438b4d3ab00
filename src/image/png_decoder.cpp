#include <png.h>

#include <algorithm>
#include <cmath>
#include <csetjmp>

#include "image/decoder.h"

namespace motu {
namespace {

class PngDecoder final : public Decoder {
 public:
  explicit PngDecoder(const ImageFile& file) : path_(file.path), file_(file.stream()) {
    png_.state = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    png_.info = png_create_info_struct(png_.state);
    if (!png_.info) throw std::bad_alloc();
    png_set_read_fn(png_.state, this, on_read);
    guarded([&] { png_read_info(png_.state, png_.info); });
    const png_uint_32 width = png_get_image_width(png_.state, png_.info);
    const png_uint_32 height = png_get_image_height(png_.state, png_.info);
    const int texel_bits = png_get_bit_depth(png_.state, png_.info) * png_get_channels(png_.state, png_.info);
    check_size(file, width, height, 8. * 1032 / texel_bits);  // Deflate's best is 1,032 bytes in one.
    double gamma = 0;
    png_get_gAMA(png_.state, png_.info, &gamma);
    if (std::abs(gamma - 1) < 0.1) hints.is_srgb = false;
    if (std::abs(gamma - 1 / 2.2) < 0.1 || png_get_valid(png_.state, png_.info, PNG_INFO_sRGB)) hints.is_srgb = true;
    hints.is_alpha_keyed = png_get_valid(png_.state, png_.info, PNG_INFO_tRNS) != 0;
    guarded([&] {
      png_set_expand(png_.state);  // Palettes, fewer than 8 bits, and transparent colours.
      png_set_swap(png_.state);
      passes_ = png_set_interlace_handling(png_.state);
      png_read_update_info(png_.state, png_.info);
    });
    shape = {static_cast<int>(width), static_cast<int>(height), png_get_channels(png_.state, png_.info),
             png_get_bit_depth(png_.state, png_.info) == 16 ? TexelType::u16 : TexelType::u8};
  }

  void read_strips(const std::function<void(const Image&)>& use) override {
    const std::size_t row_bytes = png_get_rowbytes(png_.state, png_.info);
    const int rows = passes_ > 1 ? shape.height : 32;  // No row of an interlaced image is whole until the last passes.
    Image strip = shape;
    for (int top = 0; top < shape.height; top += rows) {
      strip.height = std::min(rows, shape.height - top);
      strip.texels.resize(strip.height * row_bytes);
      guarded([&] {
        for (int row = 0; row < passes_ * strip.height; ++row)
          png_read_row(png_.state, reinterpret_cast<png_bytep>(&strip.texels[row % strip.height * row_bytes]), nullptr);
      });
      use(strip);
    }
    guarded([&] { png_read_end(png_.state, nullptr); });
  }

  Image read_tile(int, const PixelBox&) override { throw std::logic_error("a PNG file has no tiles"); }

 private:
  struct Handles {
    ~Handles() { png_destroy_read_struct(&state, &info, nullptr); }
    png_structp state = nullptr;
    png_infop info = nullptr;
  };

  /// libpng leaves by `longjmp`, so `calls` must hold nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_.state))) throw_damaged(path_, offset_, cause_);
    calls();
  }

  static void on_error(png_structp state, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(state))->cause_ = message;
    png_longjmp(state, 1);
  }

  static void on_read(png_structp state, png_bytep to, std::size_t bytes) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(state));
    self.offset_ += self.file_->read(reinterpret_cast<char*>(to), static_cast<std::streamsize>(bytes)).gcount();
    if (!*self.file_) png_error(state, "the file ends too soon");
  }

  std::filesystem::path path_;
  std::unique_ptr<std::istream> file_;
  std::uint64_t offset_ = 0;
  std::string cause_;
  Handles png_;
  int passes_ = 1;
};

}  // namespace

std::unique_ptr<Decoder> open_png(const ImageFile& file) { return std::make_unique<PngDecoder>(file); }

}  // namespace motu
