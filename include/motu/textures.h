#pragma once
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "motu/image.h"
#include "motu/vector.h"

namespace motu {

enum class TextureId : std::int32_t { none = -1 };

/// A constant, or a texture that replaces it. A `FloatInput` reads a texture's first channel.
template <class T>
struct Input {
  T value{};
  TextureId texture = TextureId::none;

  friend bool operator==(const Input&, const Input&) = default;
};
using FloatInput = Input<float>;
using ColorInput = Input<Rgb>;

/// Texture coordinates are `(u, v) * scale + (v, u) * shear + offset`.
struct UvMapping {
  Vec2f scale{1, 1}, offset{0, 0};
  Vec2f shear{0, 0};  ///< A turn by the angle a has the scale (cos a, cos a) and the shear (-sin a, sin a).

  friend bool operator==(const UvMapping&, const UvMapping&) = default;
};

/// A mip-mapped image. (0, 0) is its bottom left corner.
struct ImageTexture {
  enum class Wrap : std::uint8_t { repeat, clamp, black, mirror };
  /// Other than `color`, one number is given in all three channels.
  enum class Channel : std::uint8_t { color, average, luminance, alpha, red, green, blue };
  /// Other than by `uv`, the image holds values on a shape's Ptex faces, in rows from its top left. Its width is then a
  /// power of two, and `mapping` and the wraps do nothing.
  enum class Layout : std::uint8_t {
    uv,
    faces,         ///< A texel for each.
    face_corners,  ///< Two by two texels for each, of which the top left is its (0,0) and the top right its (1,0).
  };

  std::shared_ptr<const Image> image;  ///< Textures that share an image share its texels.
  Encoding encoding;
  UvMapping mapping;
  Wrap wrap = Wrap::repeat;
  Channel channel = Channel::color;
  bool nearest = false;  ///< No interpolation between texels.
  float scale = 1;
  bool invert = false;  ///< max(0, 1 - value), after scaling.
  /// In place of `image`, texels that are read when a lookup needs them; see `open_image`.
  std::shared_ptr<const TileSource> source;
  std::optional<Wrap> wrap_v;  ///< If set, `wrap` is for u alone.
  Layout layout = Layout::uv;

  friend bool operator==(const ImageTexture&, const ImageTexture&) = default;
};

/// A Ptex file, looked up by a mesh's face ids. Textures that name one file share its texels.
/// It gives the first three channels other than alpha, or the first in all three if there are fewer, premultiplied.
struct PtexTexture {
  std::filesystem::path file;
  Encoding encoding;  ///< Applies to values from 0 to 1; others pass unchanged.
  float scale = 1;
  bool average = false;        ///< Gives the mean of the three, once decoded.
  std::optional<int> channel;  ///< Gives this channel of the file in all three.
  bool nearest = false;        ///< The texel of the finest level, unfiltered.
  /// If set, the file's bytes. `file` is then only a name.
  std::shared_ptr<const std::string> contents;

  friend bool operator==(const PtexTexture&, const PtexTexture&) = default;
};

struct ProductTexture {
  ColorInput a, b;

  friend bool operator==(const ProductTexture&, const ProductTexture&) = default;
};

/// `a` where `amount` is 0, `b` where it is 1.
struct MixTexture {
  ColorInput a, b;
  FloatInput amount{0.5f};

  friend bool operator==(const MixTexture&, const MixTexture&) = default;
};

/// `even` on the unit square at the origin.
struct CheckerTexture {
  ColorInput even, odd;
  UvMapping mapping;

  friend bool operator==(const CheckerTexture&, const CheckerTexture&) = default;
};

/// `matrix * input + offset`: a scale and bias, a choice of channels, or a change of primaries.
struct MatrixTexture {
  ColorInput input;
  Matrix3<float> matrix;
  Rgb offset{0, 0, 0};

  friend bool operator==(const MatrixTexture&, const MatrixTexture&) = default;
};

/// Works on each channel.
struct MathTexture {
  enum class Operation : std::uint8_t {
    sum,
    quotient,  ///< 0 where `b` is.
    power,     ///< `a` itself where that is not above 0.
    minimum,
    maximum,
    threshold,  ///< 1 where `a` is at least `b`, else 0.
  };
  Operation operation = Operation::sum;
  ColorInput a, b;

  friend bool operator==(const MathTexture&, const MathTexture&) = default;
};

/// An image on each unit square of the texture coordinates, in rows of ten from the origin.
struct UdimTexture {
  static constexpr int first_number = 1001, columns = 10, max_tiles = 9999 - first_number + 1;

  /// Each is an `ImageTexture`, which sees its square as 0 to 1, or none. The first is tile 1001.
  std::vector<TextureId> tiles;
  Rgb fallback{0, 0, 0};  ///< Where there is no tile.
  UvMapping mapping;

  friend bool operator==(const UdimTexture&, const UdimTexture&) = default;
};

using Texture = std::variant<ImageTexture, PtexTexture, ProductTexture, MixTexture, CheckerTexture, MatrixTexture,
                             MathTexture, UdimTexture>;

}  // namespace motu
