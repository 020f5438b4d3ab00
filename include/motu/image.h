#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

namespace motu {

enum class TexelType : std::uint8_t { u8, u16, f16, f32 };

constexpr int bytes_of(TexelType type) { return type == TexelType::u8 ? 1 : type == TexelType::f32 ? 4 : 2; }

/// A texture or sky as its file holds it: top row first, channels interleaved, not yet decoded to linear.
struct Image {
  int width = 0, height = 0;
  int channels = 0;  ///< Grey, grey and alpha, RGB, or RGB and alpha.
  TexelType type = TexelType::f32;
  std::vector<std::byte> texels;

  /// One stored value; integers are scaled to 0..1.
  float value(int x, int y, int channel) const;
};

/// How stored values turn into linear ones.
struct Encoding {
  enum class Curve : std::uint8_t { linear, srgb, gamma };
  Curve curve = Curve::linear;
  float gamma = 1;

  float to_linear(float stored) const;
  friend bool operator==(const Encoding&, const Encoding&) = default;
};

/// Pixels counted from the top left; `x1` and `y1` are excluded.
struct PixelBox {
  int x0 = 0, y0 = 0, x1 = 0, y1 = 0;

  int width() const { return x1 - x0; }
  int height() const { return y1 - y0; }
  friend bool operator==(const PixelBox&, const PixelBox&) = default;
};

/// Its width or height is 0 or less if they do not meet.
inline PixelBox intersection(const PixelBox& a, const PixelBox& b) {
  return {std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1), std::min(a.y1, b.y1)};
}

/// An image that stays in its file until the texture cache asks for it. Any thread may call it, and each call throws
/// `Error` if what it reads is damaged.
class TileSource {
 public:
  static constexpr int max_side = 1 << 16, max_texels = 1 << 28;
  static constexpr bool is_tile_size(int size) { return size == 32 || size == 64 || size == 128 || size == 256; }

  std::filesystem::path file;
  int width = 0, height = 0, channels = 0;  ///< As in `Image`.
  TexelType type = TexelType::f32;
  /// If not 0, every mip level, down to one texel, is stored in square tiles of this size.
  /// Each level halves the width and height, rounding down.
  int tile_size = 0;

  virtual ~TileSource() = default;

  /// Gives level 0 to `use` in strips of whole rows, from the top.
  virtual void read_strips(const std::function<void(const Image&)>& use) const = 0;
  /// Only with a `tile_size`. `box` is one tile, cut off at the level's edges.
  virtual Image read_tile(int level, const PixelBox& box) const = 0;
};

}  // namespace motu
