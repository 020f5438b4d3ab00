#pragma once
#include <string_view>

#include "import/pbrt/textures.h"
#include "motu/materials.h"

namespace motu::pbrt {

struct MaterialTraits {
  bool invisible = false;  ///< It only bounds a medium.
  bool textured = false, anisotropic = false;
};

/// Translates one material of either dialect. Its name, not the file's dialect, chooses its conventions.
Material read_material(std::string_view kind, const Parameters& parameters, Context& context, Colors& colors,
                       Textures& textures, MaterialTraits& traits);

}  // namespace motu::pbrt
