// The values that flow through a shading network, and the textures that they come to.
#pragma once
#include <pxr/base/tf/token.h>

#include <stdexcept>
#include <vector>

#include "motu/ptex.h"
#include "usd/looks/look.h"

namespace motu::usd::looks {

class TextureGraph;

/// What a network does cannot be done with motu's textures. The message says what that is.
struct Untranslatable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Three numbers that may vary over a surface: `matrix * source + offset`, where the source is a texture, or else
/// (u, v, 0) of a uv set, or else nothing. A single number is in all three. Whatever is affine folds into the matrix,
/// so that a scale and bias, or a chain of transforms, costs one step of a lookup or none.
struct Signal {
  Rgb offset;
  Matrix3<float> matrix{{}, {}, {}};
  TextureGraph* graph = nullptr;  ///< Set along with `texture`.
  TextureId texture = TextureId::none;
  pxr::TfToken uv_set;

  Signal(float value = 0) : offset{value, value, value} {}
  Signal(const Rgb& value) : offset(value) {}
  static Signal coordinates(const pxr::TfToken& uv_set);

  bool is_constant() const { return !graph && uv_set.IsEmpty(); }
  bool is(float value) const { return is_constant() && offset == Rgb{value, value, value}; }
  bool is_grey() const;

  Signal transformed(const Matrix3<float>& by, const Rgb& then_add = {0, 0, 0}) const;
  /// In all three channels.
  Signal channel(int index) const;
  Signal weighted_sum(const Rgb& weights) const;
  /// Of coordinates. Throws `Untranslatable` for a texture.
  UvMapping mapping() const;
};

// Each throws `Untranslatable` if it would take more steps than a texture may have, or is not affine in coordinates.
Signal operator+(const Signal& a, const Signal& b);
Signal operator-(const Signal& a, const Signal& b);
Signal operator*(const Signal& a, const Signal& b);
Signal operator/(const Signal& a, const Signal& b);  ///< 0 where `b` is.
Signal power(const Signal& base, const Signal& exponent);
Signal minimum(const Signal& a, const Signal& b);
Signal maximum(const Signal& a, const Signal& b);
Signal at_least(const Signal& a, const Signal& threshold);  ///< 1 or 0.
Signal blend(const Signal& at_0, const Signal& at_1, const Signal& amount);
/// Turns x and y anticlockwise.
Signal turned(const Signal& coordinates, float degrees);

/// All the textures that translating one network has made, of which a look keeps those that it uses.
class TextureGraph {
 public:
  /// What is known of a texture beyond its definition.
  struct Facts {
    bool is_grey = false;
    pxr::TfToken uv_set;
    std::optional<PtexHeader> ptex;
    std::optional<Rgb> stand_in;  ///< For a Ptex file, the colour of the shapes that have none.
  };

  Signal add(Texture texture, Facts facts);

  // A constant stays one. These throw `Untranslatable` for coordinates, and for what is not finite.
  ColorInput color(const Signal& signal);
  FloatInput number(const Signal& signal, float low = 0, float high = 1);
  TextureId texture(const Signal& signal);

  /// How the image or the tiles behind `signal` lie, if it has only those.
  std::optional<UvMapping> mapping_of(const Signal& signal) const;
  /// Gives `look` the textures that it names here, numbered from 0, and what follows from them. Returns the uv sets
  /// that they read besides the look's.
  std::vector<pxr::TfToken> move_into(Look& look);

  const Facts& facts(TextureId id) const { return nodes_[static_cast<std::size_t>(id)].facts; }
  // Each gives a copy of an image, of tiles or of a Ptex file that does the work itself, if there can be one.
  std::optional<Signal> one_channel_of(TextureId id, int channel);
  std::optional<Signal> raised(TextureId id, float exponent);

 private:
  struct Entry {
    Texture texture;
    Facts facts;
    int steps = 1, nesting = 0;  ///< As `TextureStore` counts them.
  };

  const Entry& entry(TextureId id) const { return nodes_[static_cast<std::size_t>(id)]; }
  std::optional<Signal> scaled(TextureId id, float factor);

  std::vector<Entry> nodes_;
};

}  // namespace motu::usd::looks
