#pragma once
#include "import/pbrt/material_reader.h"

namespace motu::pbrt {

/// The material `hair`, which has no relief in either dialect.
HairMaterial read_hair(const Parameters& p, Context& context, Colors& colors, Textures& textures,
                       MaterialTraits& traits);

}  // namespace motu::pbrt
