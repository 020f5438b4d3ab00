#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

namespace motu {

enum class TexelType : std::uint8_t { u8, u16, f16, f32 };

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

/// A rendered picture, or the part of one that was cropped.
struct Picture {
  int width = 0, height = 0;  ///< Of the whole frame.
  PixelBox window;            ///< What `rgba` covers.
  std::vector<float> rgba;    ///< Linear Rec.709, premultiplied, top row first.
};

}  // namespace motu
