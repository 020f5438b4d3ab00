#pragma once
#include "import/pbrt/material_reader.h"

namespace motu::pbrt {

/// What lies under a `subsurface` or `kdsubsurface` material; nothing if the scene's integrator would not look there.
Subsurface read_subsurface(std::string_view kind, float eta, const Parameters& p, Context& context, Textures& textures,
                           MaterialTraits& traits);

}  // namespace motu::pbrt
