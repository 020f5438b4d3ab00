#pragma once
#include "import/pbrt/context.h"
#include "motu/settings.h"

namespace motu::pbrt {

/// A `Film` directive. `shutter_seconds` is how long the shutter is open, which pbrt-v4 exposes for.
void read_film(Context& context, const std::string& kind, const Parameters& parameters, ColorSpace space,
               float shutter_seconds, SceneSettings& settings);

/// The "pixelbounds" of a pbrt-v3 integrator: the film keeps its size, and is black outside them.
void read_sampled_pixels(Context& context, const Parameters& parameters, RenderSettings& render);

}  // namespace motu::pbrt
