#pragma once
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "import/pbrt/colors.h"
#include "import/pbrt/context.h"
#include "import/pbrt/scoped_names.h"
#include "import/pbrt/transforms.h"

namespace motu::pbrt {

/// Such images are taken to be sRGB unless the scene says otherwise.
inline bool is_integer(TexelType type) { return type == TexelType::u8 || type == TexelType::u16; }

/// Remembers `Texture` directives, and gives each to the sink when a material first needs it.
class Textures {
 public:
  Textures(Context& context, Colors& colors, Transforms& transforms)
      : context_(context), colors_(colors), transforms_(transforms) {}

  /// `value_type` is "float" or "spectrum". They have separate names.
  void define(const std::string& name, const std::string& value_type, const std::string& kind, Parameters& parameters);
  ScopedNames& names() { return names_; }

  /// In v3, where names are redefined, fixes what the textures in `parameters` mean from now on.
  void bind(Parameters& parameters) const;
  /// What that would give one parameter.
  std::array<int, 2> meanings(const Parameter& parameter) const;
  /// False in v4 while `parameters` lead to a name that a later directive may yet define.
  /// `of_color` says that their owner is a spectrum texture or a metal, whose operands or index are colours.
  bool are_defined(const Parameters& parameters, bool of_color = false, int depth = 0);

  /// A parameter that may be a constant or a texture.
  ColorInput color(const Parameters& parameters, std::string_view name, const Rgb& otherwise);
  FloatInput number(const Parameters& parameters, std::string_view name, float otherwise);
  FloatInput scaled(const Place& place, const FloatInput& input, float factor);
  FloatInput product(const Place& place, const FloatInput& a, const FloatInput& b);
  /// Whether it reads positions.
  bool is_solid(TextureId texture) const { return solids_.contains(texture); }
  /// For pbrt-v4's displacement, which takes a mesh's own positions for ones in its rendering space.
  TextureId in_render_space(const Place& place, TextureId texture);

  struct Multiple {
    TextureId texture = TextureId::none;
    float factor = 1;
  };
  /// A colour parameter's texture, less the constant "scale" textures around it.
  Multiple unscaled(const Parameters& parameters, std::string_view name);

  /// An image that a material or light names itself. `as_data` is what v4's encoding "linear" does. None if it is
  /// missing.
  TextureId image(const Parameter& file, ImageTexture::Wrap wrap, bool as_data);
  /// The stem of the first Ptex file that a texture reads; empty if it reads none. Lasts as long as this object.
  std::string_view ptex_name(TextureId texture) const;

 private:
  struct Definition {
    std::string kind;
    bool is_color;
    Parameters parameters;
    Transform world_from_texture;
    bool all_defined = false;
    std::optional<ColorInput> result;  ///< A float is in all three channels.
  };
  using Creator = ColorInput (Textures::*)(const Definition&);

  /// Lasts until the next call.
  std::string& key_of(const std::string& name, bool is_color) const;
  int find(const std::string& name, bool is_color) const;
  Definition* find(const Parameters& parameters, std::string_view name, bool is_color);
  ColorInput input(const Parameters& parameters, std::string_view name, bool is_color, const Rgb& otherwise);
  ColorInput operand(const Definition& definition, std::string_view name, float otherwise);
  Rgb constant(const Parameters& parameters, std::string_view name, bool is_color, const Rgb& otherwise);
  ColorInput result_of(Definition& texture);
  ColorInput product(const Place& place, const ColorInput& a, const ColorInput& b);
  ColorInput add(const Place& place, const Texture& texture);

  /// Null for a kind that pbrt lacks.
  static Creator creator_of(const std::string& kind, bool is_color);
  ColorInput create_constant(const Definition& definition);
  ColorInput create_scale(const Definition& definition);
  ColorInput create_mix(const Definition& definition);
  ColorInput create_ptex(const Definition& definition);
  ColorInput create_image(const Definition& definition) { return create_scaled_image(definition, 1); }
  ColorInput create_scaled_image(const Definition& definition, float factor);
  /// The channel that a float texture reads.
  ImageTexture::Channel channel_of(const ImageTexture& texture, const Parameter& file, std::string_view filter);

  // In patterns.cpp.
  ColorInput create_checks(const Definition& definition);
  ColorInput create_dots(const Definition& definition);
  ColorInput create_bilinear(const Definition& definition);
  ColorInput create_direction_mix(const Definition& definition);
  ColorInput create_noise(const Definition& definition);
  Transform solid_space(const Definition& definition) const;
  UvMapping uv_mapping(const Parameters& parameters);
  /// Adds a texture that has the `uv_mapping`, and the rest of the definition's mapping.
  ColorInput add_mapped(const Definition& definition, const Texture& texture);

  Context& context_;
  Colors& colors_;
  Transforms& transforms_;
  std::deque<Definition> definitions_;
  std::unordered_map<std::string, int> by_fingerprint_;
  ScopedNames names_;
  /// By file, curve, gamma, scale and whether channels are averaged.
  std::map<std::tuple<std::filesystem::path, Encoding::Curve, float, float, bool>, ColorInput> ptex_files_;
  std::map<std::array<std::uint32_t, 8>, ColorInput> products_;  ///< By the bits of the factors.
  std::map<TextureId, std::string> ptex_names_;
  std::map<TextureId, Texture> solids_;
  std::map<TextureId, TextureId> in_render_space_;
  mutable std::string key_;  ///< Kept for its memory: v3 defines a texture for each shape.
  int depth_ = 0;
};

}  // namespace motu::pbrt
