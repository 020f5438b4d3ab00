#pragma once
#include "import/pbrt/colors.h"

namespace motu::pbrt {

/// Translates one medium of either dialect, and gives it to the sink. None if it is left out, which is reported.
MediumId send_medium(const Parameters& parameters, const Transform& world_from_medium, Context& context,
                     Colors& colors);

}  // namespace motu::pbrt
