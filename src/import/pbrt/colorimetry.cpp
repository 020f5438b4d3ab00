#include "import/pbrt/colorimetry.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "import/pbrt/cie_tables.h"

namespace motu::pbrt {
namespace {

/// One for each nanometre.
using Weights = std::array<Vec3d, last_wavelength - first_wavelength + 1>;

/// The CIE 1931 observer, by a Catmull-Rom spline through its table. Y sums to 1.
const Weights& observer() {
  static const Weights table = [] {
    const auto knot = [](int i) {
      return observer_every_5nm[std::clamp<int>(i, 0, std::size(observer_every_5nm) - 1)];
    };
    Weights weights;
    double sum = 0;
    for (int i = 0; i < std::ssize(weights); ++i) {
      const Vec3d a = knot(i / 5 - 1), b = knot(i / 5), c = knot(i / 5 + 1), d = knot(i / 5 + 2);
      const double t = i % 5 / 5.;
      weights[i] = b + (c - a + (a * 2. - b * 5. + c * 4. - d + (d - a + (b - c) * 3.) * t) * t) * (t / 2);
      sum += weights[i].y;
    }
    for (Vec3d& weight : weights) weight = weight / sum;
    return weights;
  }();
  return table;
}

/// What each wavelength of a surface adds to its colour in daylight. Each channel sums to 1.
const Weights& daylit_observer() {
  static const Weights table = [] {
    Weights weights;
    Vec3d white{0, 0, 0};
    for (int i = 0; i < std::ssize(weights); ++i) {
      const double power = std::lerp(daylight_every_10nm[i / 10], daylight_every_10nm[(i + 9) / 10], i % 10 / 10.);
      white += weights[i] = rgb_of_xyz(observer()[i]) * power;
    }
    for (Vec3d& weight : weights) weight = weight / white;
    return weights;
  }();
  return table;
}

Vec3d weighted_sum(const Weights& weights, const Spectrum& spectrum) {
  Vec3d sum{0, 0, 0};
  double wavelength = first_wavelength;
  for (const Vec3d& weight : weights) sum += weight * spectrum(wavelength++);
  return sum;
}

/// The terms of a parabola over the visible range.
Vec3d parabola_terms(double wavelength) {
  const double t = (wavelength - 550) / 100;
  return {1, t, t * t};
}

double sigmoid(double x) { return 0.5 + 0.5 * x / std::sqrt(1 + x * x); }

/// The parabola whose sigmoid has a colour with channels from 0 to 0.5, by Newton's method.
Vec3d fit_sigmoid(const Vec3d& color) {
  Vec3d parabola{0, 0, 0};
  for (int step = 0; step < 100; ++step) {
    Vec3d error = -color;
    Matrix3<double> slopes{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    double wavelength = first_wavelength;
    for (const Vec3d& weight : daylit_observer()) {
      const Vec3d terms = parabola_terms(wavelength++);
      const double x = dot(parabola, terms), slope = 0.5 / ((1 + x * x) * std::sqrt(1 + x * x));
      error += weight * sigmoid(x);
      slopes.x += weight * (slope * terms.x);
      slopes.y += weight * (slope * terms.y);
      slopes.z += weight * (slope * terms.z);
    }
    if (length(error) < 1e-7) break;
    // A long step could land where the sigmoid is flat, and has no slope to come back by.
    const Vec3d change = slopes.inverse() * error;
    parabola = parabola - change * std::min(1., (0.5 + 0.3 * length(parabola)) / length(change));
  }
  return parabola;
}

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

Vec3d xyz_of(const Spectrum& spectrum) { return weighted_sum(observer(), spectrum); }

Vec3d rgb_of_xyz(const Vec3d& xyz) {
  static const Matrix3<double> rgb_from_xyz = xyz_from_rgb(rec709).inverse();
  return rgb_from_xyz * xyz;
}

Vec3d rgb_of(const Vec3d& color, ColorSpace space) {
  return space == ColorSpace::srgb ? color
                                   : rgb_of_xyz(xyz_from_rgb(chromaticities_of(static_cast<Primaries>(space))) * color);
}

Vec3d rgb_of_reflectance(const Spectrum& reflectance) { return weighted_sum(daylit_observer(), reflectance); }

Spectrum smooth_spectrum(const Rgb& color) {
  const double scale = 2. * std::max({color.x, color.y, color.z});
  const Vec3d parabola = scale > 0 ? fit_sigmoid(color.as<double>() / scale) : Vec3d{0, 0, 0};
  return [=](double wavelength) { return scale * sigmoid(dot(parabola, parabola_terms(wavelength))); };
}

Rgb rgb_of_absorption(const Spectrum& coefficient, double least_distance) {
  const Vec3d mean = rgb_of_reflectance(coefficient);
  const double largest = std::max({mean.x, mean.y, mean.z});
  Rgb fit{};
  for (int channel = 0; largest > 0 && channel < 3; ++channel) {
    // A channel that is hardly absorbed is judged while the others still matter.
    const double distance = std::max(1.5 / std::max(mean[channel], largest / 4), least_distance);
    const double passed = rgb_of_reflectance(
        [&](double wavelength) { return std::exp(-std::max(coefficient(wavelength), 0.) * distance); })[channel];
    // What is left of a channel that is absorbed most may be outside the gamut.
    const double depth = passed > 0 ? -std::log(passed) : HUGE_VAL;
    fit[channel] = static_cast<float>(std::clamp(depth / distance, 0., 2 * largest));
  }
  return fit;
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
