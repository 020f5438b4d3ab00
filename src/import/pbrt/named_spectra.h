// The spectra that pbrt-v4 knows by name.
#pragma once
#include <optional>
#include <string_view>

#include "import/pbrt/colorimetry.h"

namespace motu::pbrt {

/// An index of refraction or extinction, such as "metal-Au-k" or "glass-BK7"; empty if the name is not one.
Spectrum named_index(std::string_view name);
/// The XYZ of an illuminant, such as "stdillum-D65", with a Y of 1.
std::optional<Vec3d> named_illuminant(std::string_view name);
/// Whether the name is that of one channel of a camera's sensor, such as "nikon_d850_r".
bool is_sensor_response(std::string_view name);

}  // namespace motu::pbrt
