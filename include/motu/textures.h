#pragma once
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "motu/image.h"
#include "motu/transform.h"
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
  /// `octahedral` is for a map of the sphere: past each edge lies the image after a half turn. It acts on both axes.
  enum class Wrap : std::uint8_t { repeat, clamp, black, mirror, octahedral };
  /// Other than `color`, one number is given in all three channels. `luma` is the luminance of the file's values, which
  /// is then decoded. Alpha is linear, unless it is `encoded_alpha`.
  enum class Channel : std::uint8_t { color, average, luminance, luma, alpha, encoded_alpha, red, green, blue };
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

/// Blends four colours over the unit square, and goes on beyond it.
struct BilinearTexture {
  Rgb at_00{0, 0, 0}, at_10{0, 0, 0}, at_01{1, 1, 1}, at_11{1, 1, 1};  ///< The digits are u and v.
  UvMapping mapping;
  bool repeats = false;  ///< Every unit square is the same.

  friend bool operator==(const BilinearTexture&, const BilinearTexture&) = default;
};

/// Dots of radius 0.35, near about half of the points with whole coordinates.
struct DotsTexture {
  ColorInput inside, outside;
  UvMapping mapping;

  friend bool operator==(const DotsTexture&, const DotsTexture&) = default;
};

/// A pattern that fills the world, with features of about one unit of its own space. Displacement looks it up with
/// the positions that a mesh is given with.
struct SolidTexture {
  static constexpr int max_octaves = 64;

  enum class Kind : std::uint8_t {
    checks,          ///< 0 in the unit cube at the origin, 1 in its neighbours.
    fbm,             ///< A sum of octaves of Perlin's noise, around 0.
    wrinkled,        ///< A sum of their sizes.
    windy,           ///< Waves in gusts, around 0. Its octaves and roughness are fixed.
    marble,          ///< Grey-blue layers across y.
    glaring_marble,  ///< pbrt-v3's, in which two thirds of the colours are extrapolated, up to 40.
  };
  Kind kind = Kind::fbm;
  Transform texture_from_world;
  int octaves = 8;
  float roughness = 0.5f;  ///< The strength of an octave, over that of the one before.
  float variation = 0.2f;  ///< How far noise moves marble's layers.
  float blur = 0.5f;       ///< A share of a ray's width. Octaves that are finer than about twice this are left out.

  friend bool operator==(const SolidTexture&, const SolidTexture&) = default;
};

/// The size of the cosine between the geometry's normal and a direction in the world. Displacement finds 0.
struct FacingTexture {
  Vec3f direction{0, 1, 0};  ///< Of any length but 0.

  friend bool operator==(const FacingTexture&, const FacingTexture&) = default;
};

/// Gives a texture uvs that follow from the position, in place of the shape's.
struct ProjectedTexture {
  enum class Kind : std::uint8_t {
    planar,       ///< x and y.
    spherical,    ///< u goes from +z to -z, and v once round, from +x towards +y.
    cylindrical,  ///< u goes once round, from -x towards -y, and v is z.
    radial,       ///< The same for the direction from the origin, so that v goes from -1 to 1.
  };
  /// A texture with a `UvMapping`, which still applies. The textures that it reads are not projected.
  TextureId input = TextureId::none;
  Kind kind = Kind::planar;
  Transform texture_from_world;

  friend bool operator==(const ProjectedTexture&, const ProjectedTexture&) = default;
};

using Texture =
    std::variant<ImageTexture, PtexTexture, ProductTexture, MixTexture, CheckerTexture, MatrixTexture, MathTexture,
                 UdimTexture, BilinearTexture, DotsTexture, SolidTexture, FacingTexture, ProjectedTexture>;

}  // namespace motu
