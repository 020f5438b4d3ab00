#pragma once
#include <optional>
#include <string_view>

#include "import/pbrt/colors.h"

namespace motu::pbrt {

struct AreaLight {
  Emission emission;
  float power = 0;  ///< If not 0, what each triangle, patch or sphere emits in all, as a multiple of the radiance.

  Emission over(double area) const;
};

/// None if it emits nothing.
std::optional<AreaLight> read_area_light(std::string_view kind, const Parameters& parameters, Context& context,
                                         Colors& colors);

void add_light(std::string_view kind, const Parameters& parameters, const Transform& world_from_light, Context& context,
               Colors& colors);

}  // namespace motu::pbrt
