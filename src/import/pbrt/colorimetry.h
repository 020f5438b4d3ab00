// From spectra and other colour spaces to linear Rec.709. Wavelengths are in nanometres.
#pragma once
#include <functional>
#include <vector>

#include "image/primaries.h"
#include "import/pbrt/parameters.h"
#include "motu/vector.h"

namespace motu::pbrt {

using Spectrum = std::function<double(double wavelength)>;

/// Straight lines between samples, whose `x` is the wavelength and rises.
/// Beyond them it holds the end values, or else is zero.
Spectrum sampled_spectrum(std::vector<Vec2f> samples, bool holds_ends);
/// Planck's law, scaled to a peak of 1.
Spectrum blackbody_spectrum(double kelvin);

/// CIE 1931 tristimulus values, scaled so that the constant 1 has a Y of 1.
Vec3d xyz_of(const Spectrum& spectrum);
Vec3d rgb_of_xyz(const Vec3d& xyz);
/// Without chromatic adaptation.
Vec3d rgb_of(const Vec3d& color, ColorSpace space);
/// The colour of a surface in daylight (D65), such that a constant spectrum is grey.
Vec3d rgb_of_reflectance(const Spectrum& reflectance);

/// The smooth spectrum that pbrt-v4 takes a colour of any size for: a sigmoid of a parabola, whose `rgb_of_reflectance`
/// is that colour (Jakob and Hanika 2019). No channel may be negative.
Spectrum smooth_spectrum(const Rgb& color);
/// Three coefficients that let through the colour that a spectral one does. No three do so at every distance: each
/// is right where its channel has fallen to about a fifth, or at `least_distance` if that is further.
Rgb rgb_of_absorption(const Spectrum& coefficient, double least_distance);

struct ComplexIndex {
  Rgb eta, k;
};
/// An RGB index that reflects, head on, the colour that the spectral one does. Converting eta and k one by one
/// would not, because Fresnel's equations are not linear.
ComplexIndex fit_complex_index(const Spectrum& eta, const Spectrum& k);

}  // namespace motu::pbrt
