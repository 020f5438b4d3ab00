#pragma once
#include <optional>
#include <string_view>

#include "motu/vector.h"

namespace motu::pbrt {

/// For each millimetre. The scattering is the reduced one, which goes with an anisotropy of 0.
struct MeasuredMedium {
  Rgb absorption, scattering;
};

/// What both dialects fall back on.
MeasuredMedium default_measured_medium();

/// By the name that pbrt gives it, such as "Skin1".
std::optional<MeasuredMedium> measured_medium(std::string_view name);

}  // namespace motu::pbrt
