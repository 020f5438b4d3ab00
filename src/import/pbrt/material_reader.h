#pragma once
#include <string_view>

#include "import/pbrt/textures.h"
#include "motu/materials.h"

namespace motu::pbrt {

struct MaterialTraits {
  bool invisible = false;  ///< It only bounds a medium.
  bool textured = false, anisotropic = false;
  std::string_view ptex_name;  ///< Of the first Ptex file that it reads.

  /// Of an input that the material reads.
  void note(TextureId texture, const Textures& textures) {
    textured |= texture != TextureId::none;
    if (ptex_name.empty()) ptex_name = textures.ptex_name(texture);
  }
};

/// The parameter that `Appearance::color` stands in for; empty if it is not to be used for this kind of material.
std::string_view main_color_of(std::string_view kind);

/// Translates one material of either dialect. Its name, not the file's dialect, chooses its conventions.
Material read_material(std::string_view kind, const Parameters& parameters, Context& context, Colors& colors,
                       Textures& textures, MaterialTraits& traits);

}  // namespace motu::pbrt
