#pragma once
#include <array>

#include "demo/pbrt/textures.h"

namespace motu::pbrt_out {

/// The parameters of `MakeNamedMaterial`. In pbrt-v4 a principled material becomes the nearest that it has.
/// Any other that the dialect cannot express throws `Error`.
/// `parts` are the names of a mix's two materials.
std::string material_parameters(const Material& material, const Layout& layout, Textures& textures,
                                const std::array<std::string, 2>& parts = {});

/// `material` with what `Appearance::color` does to it. A mix leaves that to its parts.
Material with_color(Material material, TextureId color, Textures& textures);

}  // namespace motu::pbrt_out
