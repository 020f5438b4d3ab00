// What pbrt-v4's sensors and white balance do to colours.
#pragma once
#include <string_view>

#include "motu/settings.h"

namespace motu::pbrt {

/// Both take linear Rec.709.
struct Sensor {
  Matrix3<double> channels;  ///< To what it measures.
  Matrix3<double> balance;   ///< To the picture, in linear Rec.709.
};

/// Daylight of `kelvin` comes out as the white of `primaries`. With 0, "cie1931" changes nothing and a camera takes
/// 6500. Throws `Error` for a name that pbrt lacks.
Sensor sensor_named(std::string_view name, double kelvin, Primaries primaries);

}  // namespace motu::pbrt
