#pragma once
#include "import/pbrt/context.h"
#include "motu/settings.h"

namespace motu::pbrt {

/// The projection and lens of a `Camera` directive. `render` must have the film's size and scale.
/// `film_diagonal` is in millimetres.
void read_camera(Context& context, const std::string& kind, const Parameters& parameters, float film_diagonal,
                 RenderSettings& render);

}  // namespace motu::pbrt
