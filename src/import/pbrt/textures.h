#pragma once
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "import/pbrt/colors.h"
#include "import/pbrt/context.h"
#include "import/pbrt/scoped_names.h"

namespace motu::pbrt {

/// Remembers `Texture` directives, and gives each to the sink when a material first needs it.
class Textures {
 public:
  Textures(Context& context, Colors& colors) : context_(context), colors_(colors) {}

  /// `value_type` is "float" or "spectrum". They have separate names.
  void define(const std::string& name, const std::string& value_type, const std::string& kind, Parameters& parameters);
  ScopedNames& names() { return names_; }

  /// In v3, where names are redefined, fixes what the textures in `parameters` mean from now on.
  void bind(Parameters& parameters) const;
  /// False in v4 while `parameters` lead to a name that a later directive may yet define.
  bool are_defined(const Parameters& parameters, int depth = 0);

  /// A parameter that may be a constant or a texture.
  ColorInput color(const Parameters& parameters, std::string_view name, const Rgb& otherwise);
  FloatInput number(const Parameters& parameters, std::string_view name, float otherwise);
  /// Like `number`, but none if it varies. Reads no image.
  std::optional<float> constant(const Parameters& parameters, std::string_view name, float otherwise);
  FloatInput scaled(const Place& place, const FloatInput& input, float factor);

 private:
  struct Definition {
    std::string kind;
    bool is_color;
    Parameters parameters;
    bool all_defined = false;
    std::optional<ColorInput> result;  ///< A float is in all three channels.
  };

  int find(const std::string& name, bool is_color) const;
  Definition* find(const Parameters& parameters, std::string_view name, bool is_color);
  ColorInput input(const Parameters& parameters, std::string_view name, bool is_color, const Rgb& otherwise);
  ColorInput create(const Definition& texture);
  ColorInput create_image(const Definition& texture);
  UvMapping mapping(const Parameters& parameters);
  ColorInput product(const Place& place, const ColorInput& a, const ColorInput& b);
  ColorInput add(const Place& place, const Texture& texture);

  Context& context_;
  Colors& colors_;
  std::deque<Definition> definitions_;
  std::unordered_map<std::string, int> by_fingerprint_;
  ScopedNames names_;
  int depth_ = 0;
};

}  // namespace motu::pbrt
