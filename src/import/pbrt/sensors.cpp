#include "import/pbrt/sensors.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "image/primaries.h"
#include "import/pbrt/colorimetry.h"
#include "motu/error.h"

namespace motu::pbrt {
namespace {

/// A matrix, row by row.
using Thousandths = std::array<std::int16_t, 9>;

/// pbrt weighs spectra by a camera's curves, which no matrix on RGB does exactly. These are least-squares fits to
/// the 27 colours whose channels are 0.15, 0.4 or 0.8, under D65, with greys weighted 30 times. The last two are
/// fitted to pbrt-v4's pictures of them at ten white balances from 2500 to 12000 K. From 3000 to 9000 K greys are
/// within 2.6%; the worst channel of a colour is off by 1 to 3% on average at 6500 K, and by up to 5.3% at 3000 K.
struct CameraFit {
  std::string_view name;
  Thousandths channels;  ///< What its curves measure of those colours' spectra.
  Thousandths cast;      ///< What it does at 6500 K, after Bradford's adaptation.
  Thousandths drift;     ///< What is added to `cast`, times 6500 K / the white balance - 1.
};

constexpr CameraFit camera_fits[] = {
    {"canon_eos_100d",
     {229, 162, 26, 61, 716, 191, 8, 214, 500},
     {1012, -19, -5, -1, 1038, -46, 3, 31, 962},
     {-217, 238, -66, -15, -26, 40, -50, 116, -82}},
    {"canon_eos_1dx_mkii",
     {242, 196, 26, 51, 741, 214, 3, 239, 472},
     {1007, -17, 5, 1, 1042, -52, 0, 43, 949},
     {-198, 230, -60, -15, -26, 40, -62, 120, -85}},
    {"canon_eos_200d",
     {253, 203, 31, 55, 729, 224, 12, 220, 466},
     {1013, -31, 11, 0, 1051, -63, 4, 25, 970},
     {-212, 238, -70, -19, -26, 42, -47, 108, -77}},
    {"canon_eos_200d_mkii",
     {239, 205, 27, 52, 735, 229, 10, 226, 469},
     {1009, -27, 12, 1, 1051, -62, 1, 30, 964},
     {-204, 236, -67, -20, -25, 41, -48, 103, -74}},
    {"canon_eos_5d",
     {229, 129, 18, 45, 668, 155, -10, 205, 459},
     {1009, -10, -18, 5, 1007, -15, -13, 86, 909},
     {-229, 233, -59, -8, -15, 27, -94, 140, -101}},
    {"canon_eos_5d_mkii",
     {201, 146, 16, 46, 698, 167, -4, 186, 453},
     {1009, -19, -1, 3, 1028, -37, -4, 56, 939},
     {-212, 235, -62, -10, -23, 36, -65, 112, -81}},
    {"canon_eos_5d_mkiii",
     {215, 153, 19, 55, 715, 174, 1, 212, 430},
     {1009, -10, -7, 1, 1030, -38, -1, 51, 941},
     {-207, 231, -58, -13, -23, 38, -62, 120, -87}},
    {"canon_eos_5d_mkiv",
     {222, 188, 25, 54, 739, 216, 2, 280, 484},
     {1008, -21, 5, 3, 1039, -49, -7, 61, 931},
     {-207, 232, -62, -12, -23, 39, -79, 122, -89}},
    {"canon_eos_5ds",
     {211, 152, 23, 45, 720, 208, 0, 208, 426},
     {1010, -24, 3, 3, 1041, -52, -5, 52, 941},
     {-216, 235, -66, -14, -23, 39, -72, 122, -88}},
    {"canon_eos_m",
     {234, 150, 25, 58, 716, 185, 7, 207, 503},
     {1013, -18, -9, -1, 1039, -46, 4, 30, 965},
     {-223, 241, -66, -15, -26, 40, -46, 111, -80}},
    {"hasselblad_l1d_20c",
     {182, 92, 24, 64, 727, 165, -3, 209, 402},
     {1004, 10, -29, 3, 1035, -45, -9, 67, 927},
     {-201, 223, -47, -8, -24, 38, -85, 133, -96}},
    {"nikon_d810",
     {229, 131, 42, 45, 668, 199, -8, 243, 533},
     {1004, 26, -43, 3, 1008, -15, -9, 74, 921},
     {-194, 221, -39, -13, -15, 29, -70, 109, -81}},
    {"nikon_d850",
     {251, 104, 17, 34, 683, 132, -12, 240, 460},
     {1005, 18, -38, 4, 1021, -30, -11, 82, 912},
     {-207, 225, -43, -7, -20, 33, -89, 133, -96}},
    {"sony_ilce_6400",
     {188, 110, 41, 72, 717, 229, 4, 182, 477},
     {1006, 17, -33, -3, 1023, -27, 6, 32, 965},
     {-187, 218, -46, -14, -25, 38, -41, 109, -76}},
    {"sony_ilce_7m3",
     {185, 113, 45, 49, 675, 214, 3, 191, 486},
     {1005, 16, -31, 0, 1016, -23, 3, 39, 957},
     {-186, 216, -45, -18, -19, 33, -43, 106, -75}},
    {"sony_ilce_7rm3",
     {181, 107, 38, 50, 679, 214, 1, 192, 484},
     {1004, 18, -33, 1, 1014, -21, 0, 46, 949},
     {-189, 217, -44, -16, -18, 31, -50, 106, -76}},
    {"sony_ilce_9",
     {187, 116, 53, 51, 673, 220, 9, 193, 526},
     {1007, 9, -21, -1, 1021, -29, 11, 19, 979},
     {-178, 212, -49, -20, -21, 35, -30, 106, -73}},
};

Matrix3<double> matrix_of(const Thousandths& n) {
  const auto column = [&](int i) { return Vector3<int>{n[i], n[3 + i], n[6 + i]}.as<double>() / 1000; };
  return {column(0), column(1), column(2)};
}

/// XYZ, with a Y of 1, of the CIE's daylight (CIE 15:2004). That is not defined below 4000 K, where pbrt takes a
/// black body.
Vec3d daylight_white(double kelvin) {
  const double t = kelvin * 1.4388 / 1.4380;  // The illuminants were named before Planck's constant was revised.
  if (t < 4000) {
    const Vec3d xyz = xyz_of(blackbody_spectrum(t));
    return xyz / xyz.y;
  }
  const double x = t <= 7000 ? 0.244063 + (99.11 + (2.9678e6 - 4.607e9 / t) / t) / t
                             : 0.23704 + (247.48 + (1.9018e6 - 2.0064e9 / t) / t) / t;
  return xyz_of_chromaticity(x, (2.87 - 3 * x) * x - 0.275);
}

/// Bradford's chromatic adaptation (Lam 1985), on linear Rec.709, between two whites in XYZ.
Matrix3<double> adaptation(const Vec3d& from, const Vec3d& to) {
  const Matrix3<double> cones{{0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}};
  const Vec3d gains = (cones * to) / (cones * from);
  const Matrix3<double> cones_from_rgb = cones * xyz_from_rgb(rec709);
  return cones_from_rgb.inverse() * Matrix3<double>{{gains.x, 0, 0}, {0, gains.y, 0}, {0, 0, gains.z}} * cones_from_rgb;
}

Vec3d white_of(Primaries primaries) { return xyz_from_rgb(chromaticities_of(primaries)) * Vec3d{1, 1, 1}; }

}  // namespace

Sensor sensor_named(std::string_view name, double kelvin, Primaries primaries) {
  if (name == "cie1931")
    return {xyz_from_rgb(rec709),
            kelvin == 0 ? Matrix3<double>{} : adaptation(daylight_white(kelvin), white_of(primaries))};
  const auto* fit = std::ranges::find(camera_fits, name, &CameraFit::name);
  if (fit == std::end(camera_fits))
    throw Error("the sensor is {:?}; expected cie1931 or one of {}", name,
                fmt::join(camera_fits | std::views::transform(&CameraFit::name), ", "));

  if (kelvin == 0) kelvin = 6500;
  const Matrix3<double> cast = matrix_of(fit->cast);
  const Matrix3<double> drift = matrix_of(fit->drift) * (6500 / std::clamp(kelvin, 2500., 12000.) - 1);
  const Vec3d d65 = white_of(Primaries::rec709);
  return {matrix_of(fit->channels), adaptation(d65, white_of(primaries)) *
                                        Matrix3<double>{cast.x + drift.x, cast.y + drift.y, cast.z + drift.z} *
                                        adaptation(daylight_white(kelvin), d65)};
}

}  // namespace motu::pbrt
