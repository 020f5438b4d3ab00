#include "import/pbrt/named_spectra.h"

namespace motu::pbrt {
namespace {

/// Measured optical constants, resampled and rounded from those that pbrt uses. The colour of each metal stays
/// within 0.002 of that of the full data.
constexpr struct {
  std::string_view name;
  float every_20nm_from_400[16];
} metals[] = {
    {"metal-Ag-eta",
     {0.173, 0.167, 0.158, 0.143, 0.131, 0.13, 0.13, 0.129, 0.121, 0.12, 0.124, 0.131, 0.137, 0.14, 0.14, 0.142}},
    {"metal-Ag-k", {1.95, 2.18, 2.37, 2.57, 2.75, 2.92, 3.10, 3.26, 3.42, 3.58, 3.73, 3.88, 4.05, 4.21, 4.37, 4.52}},
    {"metal-Al-eta",
     {0.49, 0.539, 0.591, 0.646, 0.705, 0.769, 0.839, 0.916, 1.00, 1.10, 1.20, 1.30, 1.42, 1.54, 1.67, 1.84}},
    {"metal-Al-k", {4.86, 5.11, 5.35, 5.59, 5.84, 6.08, 6.32, 6.56, 6.81, 7.04, 7.26, 7.48, 7.69, 7.90, 8.12, 8.31}},
    {"metal-Au-eta",
     {1.66, 1.63, 1.57, 1.42, 1.19, 0.851, 0.572, 0.398, 0.317, 0.26, 0.22, 0.194, 0.175, 0.164, 0.16, 0.16}},
    {"metal-Au-k", {1.96, 1.95, 1.91, 1.84, 1.80, 1.89, 2.18, 2.55, 2.84, 2.95, 3.00, 3.06, 3.09, 3.27, 3.63, 3.96}},
    {"metal-Cu-eta",
     {1.18, 1.18, 1.17, 1.16, 1.15, 1.13, 1.11, 1.03, 0.861, 0.603, 0.39, 0.272, 0.227, 0.212, 0.211, 0.215}},
    {"metal-Cu-k", {2.13, 2.25, 2.35, 2.44, 2.51, 2.57, 2.60, 2.58, 2.59, 2.71, 2.94, 3.24, 3.51, 3.75, 3.96, 4.16}},
    {"metal-CuZn-eta",
     {1.45, 1.35, 1.19, 0.994, 0.816, 0.686, 0.602, 0.549, 0.505, 0.468, 0.45, 0.449, 0.444, 0.445, 0.444, 0.446}},
    {"metal-CuZn-k", {1.80, 1.79, 1.80, 1.88, 2.05, 2.25, 2.46, 2.67, 2.86, 3.06, 3.25, 3.43, 3.61, 3.78, 3.94, 4.11}},
    {"metal-MgO-eta", {1.76, 1.76, 1.75, 1.75, 1.75, 1.75, 1.74, 1.74, 1.74, 1.74, 1.74, 1.74, 1.73, 1.73, 1.73, 1.73}},
    {"metal-MgO-k", {}},
    {"metal-TiO2-eta",
     {3.40, 3.29, 3.20, 3.13, 3.08, 3.03, 3.00, 2.97, 2.94, 2.92, 2.90, 2.88, 2.87, 2.85, 2.84, 2.83}},
    {"metal-TiO2-k", {}},
};

/// Schott's glasses at 450, 550 and 650 nm, after refractiveindex.info (CC0). F5, F10 and F11 are its SF series.
constexpr struct {
  std::string_view name;
  float blue, green, red;
} glasses[] = {{"glass-BK7", 1.5253, 1.5185, 1.5145},   {"glass-BAF10", 1.6855, 1.6731, 1.6661},
               {"glass-FK51A", 1.4926, 1.4878, 1.4849}, {"glass-LASF9", 1.8796, 1.8558, 1.8431},
               {"glass-F5", 1.6959, 1.6771, 1.6671},    {"glass-F10", 1.7568, 1.7336, 1.7214},
               {"glass-F11", 1.8192, 1.7911, 1.7766}};

/// Chromaticities of the CIE's standard illuminants, and of the ACES white. D50 is that of pbrt's spectrum, which is
/// bluer than the standard's (0.3457, 0.3585).
constexpr struct {
  std::string_view name;
  double x, y;
} illuminants[] = {
    {"stdillum-A", 0.4476, 0.4074},     {"stdillum-D50", 0.3368, 0.3580}, {"stdillum-D65", 0.3127, 0.3290},
    {"stdillum-F1", 0.3131, 0.3373},    {"stdillum-F2", 0.3721, 0.3753},  {"stdillum-F3", 0.4091, 0.3943},
    {"stdillum-F4", 0.4402, 0.4033},    {"stdillum-F5", 0.3138, 0.3453},  {"stdillum-F6", 0.3779, 0.3883},
    {"stdillum-F7", 0.3129, 0.3293},    {"stdillum-F8", 0.3459, 0.3587},  {"stdillum-F9", 0.3742, 0.3728},
    {"stdillum-F10", 0.3461, 0.3590},   {"stdillum-F11", 0.3805, 0.3771}, {"stdillum-F12", 0.4369, 0.4044},
    {"illum-acesD60", 0.32168, 0.33767}};

}  // namespace

Spectrum named_index(std::string_view name) {
  for (const auto& metal : metals) {
    if (metal.name != name) continue;
    std::vector<Vec2f> samples;
    for (const float value : metal.every_20nm_from_400) samples.push_back({400.f + 20.f * samples.size(), value});
    return sampled_spectrum(std::move(samples), true);
  }
  for (const auto& glass : glasses)
    if (glass.name == name) return sampled_spectrum({{450, glass.blue}, {550, glass.green}, {650, glass.red}}, true);
  return {};
}

std::optional<Vec3d> named_illuminant(std::string_view name) {
  for (const auto& illuminant : illuminants)
    if (illuminant.name == name) return xyz_of_chromaticity(illuminant.x, illuminant.y);
  return {};
}

bool is_sensor_response(std::string_view name) {
  const std::string_view maker = name.substr(0, name.find('_'));
  return is_one_of(maker, {"canon", "hasselblad", "nikon", "sony"}) &&
         (name.ends_with("_r") || name.ends_with("_g") || name.ends_with("_b"));
}

}  // namespace motu::pbrt
