#include "import/pbrt/colorimetry.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace motu::pbrt {
namespace {

constexpr int first_wavelength = 360, last_wavelength = 830;
using Weights = std::array<Vec3d, last_wavelength - first_wavelength + 1>;

/// The CIE 1931 observer, by the multi-lobe fit of Wyman, Sloan and Shirley 2013. Each curve sums to 1.
const Weights& observer() {
  static const Weights table = [] {
    Weights weights;
    Vec3d sum{0, 0, 0};
    for (int wavelength = first_wavelength; wavelength <= last_wavelength; ++wavelength) {
      const auto lobe = [&](double centre, double below, double above) {
        const double t = (wavelength - centre) * (wavelength < centre ? below : above);
        return std::exp(-0.5 * t * t);
      };
      sum += weights[wavelength - first_wavelength] = {
          0.362 * lobe(442.0, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) -
              0.065 * lobe(501.1, 0.0490, 0.0382),
          0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
          1.217 * lobe(437.0, 0.0845, 0.0278) + 0.681 * lobe(459.0, 0.0385, 0.0725)};
    }
    for (Vec3d& weight : weights) weight = weight / sum;
    return weights;
  }();
  return table;
}

/// CIE standard illuminant D65.
const Spectrum& daylight() {
  static const Spectrum spectrum = [] {
    constexpr float every_10nm_from_400[] = {
        82.8,  91.5, 93.4, 86.7, 104.9, 117.0, 117.8, 114.9, 115.9, 108.8, 109.4, 107.8, 104.8, 107.7, 104.4, 104.0,
        100.0, 96.3, 95.8, 88.7, 90.0,  89.6,  87.7,  83.3,  83.7,  80.0,  80.2,  82.3,  78.3,  69.7,  71.6};
    std::vector<Vec2f> samples;
    for (const float power : every_10nm_from_400) samples.push_back({400.f + 10.f * samples.size(), power});
    return sampled_spectrum(std::move(samples), true);
  }();
  return spectrum;
}

/// By `ColorSpace`, from each standard. pbrt gives DCI-P3 a D65 white.
constexpr Chromaticities color_spaces[] = {rec709,
                                           {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.3290},
                                           {0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290},
                                           {0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767}};

}  // namespace

Spectrum sampled_spectrum(std::vector<Vec2f> samples, bool holds_ends) {
  return [samples = std::move(samples), holds_ends](double wavelength) -> double {
    const auto above = std::ranges::lower_bound(samples, wavelength, {}, &Vec2f::x);
    if (above == samples.end()) return holds_ends ? samples.back().y : 0;
    if (above == samples.begin()) return holds_ends || above->x == wavelength ? above->y : 0;
    const Vec2f below = above[-1];
    return std::lerp(double{below.y}, double{above->y}, (wavelength - below.x) / (double{above->x} - below.x));
  };
}

Spectrum blackbody_spectrum(double kelvin) {
  constexpr double second_radiation_constant = 1.438777e7, wien_constant = 2.897772e6;  // In nm K.
  const auto planck = [kelvin](double wavelength) {
    return 1 / (std::pow(wavelength, 5) * std::expm1(second_radiation_constant / (wavelength * kelvin)));
  };
  return [planck, peak = planck(wien_constant / kelvin)](double wavelength) { return planck(wavelength) / peak; };
}

Vec3d xyz_of(const Spectrum& spectrum) {
  Vec3d sum{0, 0, 0};
  double wavelength = first_wavelength;
  for (const Vec3d& weight : observer()) sum += weight * spectrum(wavelength++);
  return sum;
}

Vec3d rgb_of_xyz(const Vec3d& xyz) {
  static const Matrix3<double> rgb_from_xyz = xyz_from_rgb(rec709).inverse();
  return rgb_from_xyz * xyz;
}

Vec3d rgb_of(const Vec3d& color, ColorSpace space) {
  return space == ColorSpace::srgb ? color : rgb_of_xyz(xyz_from_rgb(color_spaces[static_cast<int>(space)]) * color);
}

Vec3d rgb_of_reflectance(const Spectrum& reflectance) {
  static const Vec3d white = rgb_of_xyz(xyz_of(daylight()));
  return rgb_of_xyz(xyz_of([&](double wavelength) { return reflectance(wavelength) * daylight()(wavelength); })) /
         white;
}

ComplexIndex fit_complex_index(const Spectrum& eta, const Spectrum& k) {
  const auto sqr = [](double x) { return x * x; };
  const Vec3d reflected = rgb_of_reflectance([&](double wavelength) {
    const double n = eta(wavelength), k2 = sqr(k(wavelength));
    return (sqr(n - 1) + k2) / (sqr(n + 1) + k2);
  });
  const Vec3d mean_eta = rgb_of_reflectance(eta);
  ComplexIndex fit{};
  for (int channel = 0; channel < 3; ++channel) {
    const double r = std::clamp(reflected[channel], 0., 0.999);  // Gold's red is outside the gamut.
    // With a k of 0, these are the two values of eta that reflect r. Between them, some k makes up the rest.
    const double most = (1 + std::sqrt(r)) / (1 - std::sqrt(r));
    const double n = std::clamp(mean_eta[channel], 1 / most, most);
    fit.eta[channel] = static_cast<float>(n);
    fit.k[channel] = static_cast<float>(std::sqrt(std::max(0., (r * sqr(n + 1) - sqr(n - 1)) / (1 - r))));
  }
  return fit;
}

}  // namespace motu::pbrt
