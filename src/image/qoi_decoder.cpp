// The Quite OK Image format, which OpenImageIO lacks. From its specification, version 1.0 (Szablewski 2022).
#include <algorithm>
#include <array>
#include <cstring>

#include "image/decoder.h"

namespace motu {
namespace {

class QoiDecoder final : public Decoder {
 public:
  explicit QoiDecoder(const ImageFile& file) : path_(file.path), file_(file.stream()) {
    next_word();  // The signature.
    const std::uint32_t width = next_word(), height = next_word();
    const int channels = next_byte(), is_linear = next_byte();
    if (channels < 3 || channels > 4 || is_linear > 1)
      throw_damaged(path_, offset_, "expected 3 or 4 channels, and the colour space 0 or 1");
    check_size(file, width, height, longest_run);
    shape = {static_cast<int>(width), static_cast<int>(height), channels, TexelType::u8};
    hints.is_srgb = !is_linear;
  }

  void read_strips(const std::function<void(const Image&)>& use) override {
    constexpr int rows = 32;
    Image strip = shape;
    for (int top = 0; top < shape.height; top += rows) {
      strip.height = std::min(rows, shape.height - top);
      strip.texels.resize(std::size_t{1} * strip.width * strip.height * strip.channels);
      for (std::size_t at = 0; at < strip.texels.size(); at += strip.channels, --repeats_) {
        if (repeats_ == 0) read_chunk();
        std::memcpy(&strip.texels[at], texel_.data(), strip.channels);
      }
      use(strip);
    }
    if (next_word() != 0 || next_word() != 1) throw_damaged(path_, offset_, "expected the mark of the end");
  }

  Image read_tile(int, const PixelBox&) override { throw std::logic_error("a QOI file has no tiles"); }

 private:
  using Texel = std::array<std::uint8_t, 4>;
  static constexpr int longest_run = 62;

  std::uint8_t next_byte() {
    const int byte = file_->rdbuf()->sbumpc();
    if (byte == std::istream::traits_type::eof()) throw_damaged(path_, offset_, "the file ends too soon");
    ++offset_;
    return byte;
  }

  std::uint32_t next_word() {
    std::uint32_t word = 0;
    for (int i = 0; i < 4; ++i) word = word << 8 | next_byte();
    return word;
  }

  /// Sets `texel_` and `repeats_`. Differences wrap around.
  void read_chunk() {
    enum Kind : std::uint8_t { seen_before, small_step, step_with_green, run };
    const int tag = next_byte(), kind = tag >> 6, low = tag & 63;
    repeats_ = 1;
    if (kind == seen_before) {
      texel_ = seen_[low];
    } else if (kind == small_step) {
      for (int c = 0; c < 3; ++c) texel_[c] += (low >> (4 - 2 * c) & 3) - 2;
    } else if (kind == step_with_green) {
      const int green = low - 32, others = next_byte();
      texel_[0] += green + (others >> 4) - 8;
      texel_[1] += green;
      texel_[2] += green + (others & 15) - 8;
    } else if (low < longest_run) {
      repeats_ += low;
    } else {  // The two longest runs stand for RGB and for RGBA in full.
      for (int c = 0; c < 3 + low - longest_run; ++c) texel_[c] = next_byte();
    }
    seen_[(3 * texel_[0] + 5 * texel_[1] + 7 * texel_[2] + 11 * texel_[3]) % 64] = texel_;
  }

  std::filesystem::path path_;
  std::unique_ptr<std::istream> file_;
  std::uint64_t offset_ = 0;
  Texel texel_{0, 0, 0, 255};
  std::array<Texel, 64> seen_{};
  int repeats_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_qoi(const ImageFile& file) { return std::make_unique<QoiDecoder>(file); }

}  // namespace motu
