#pragma once
#include <array>

#include "motu/image.h"
#include "motu/settings.h"

namespace motu {

/// The CIE x and y of red, green, blue and white.
using Chromaticities = std::array<double, 8>;
constexpr Chromaticities rec709{0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};

const Chromaticities& chromaticities_of(Primaries primaries);

Vec3d xyz_of_chromaticity(double x, double y);  ///< With a Y of 1.
Matrix3<double> xyz_from_rgb(const Chromaticities& space);

/// A linear colour image in Rec.709, without chromatic adaptation, as in pbrt. It becomes floats if it has to change.
Image to_rec709(Image image, const Chromaticities& space);

}  // namespace motu
