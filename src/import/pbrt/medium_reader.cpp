#include "import/pbrt/medium_reader.h"

#include <algorithm>
#include <cmath>

#include "import/pbrt/measured_media.h"

namespace motu::pbrt {
namespace {

/// pbrt-v4 scales most lights to a luminance of 1, but not those that vary through a grid. They are brighter by the
/// integral of the CIE's luminous efficiency, in nanometres.
constexpr float unscaled_emission = 106.857f;

class MediumReader {
 public:
  Medium medium;

  MediumReader(const Parameters& parameters, const Transform& world_from_medium, Context& context, Colors& colors)
      : p_(parameters), world_from_medium_(world_from_medium), context_(context), colors_(colors) {
    medium.anisotropy = p_.number("g", 0);
  }

  /// False if it is left out.
  bool read(std::string_view kind) {
    if (kind == "homogeneous") return read_homogeneous();
    if (kind == "heterogeneous") return read_v3_grid();
    if (kind == "uniformgrid") return read_grid();
    if (kind == "rgbgrid") return read_rgb_grid();
    if (kind == "cloud") return read_cloud();
    if (kind == "nanovdb") {
      context_.unsupported(p_.place, "a NanoVDB medium, left out");
    } else {
      context_.mistake(p_.place, "the medium's type is {:?}; expected homogeneous, {}", kind,
                       context_.v3() ? "or heterogeneous" : "uniformgrid, rgbgrid, cloud or nanovdb");
    }
    return false;
  }

 private:
  std::optional<MeasuredMedium> preset() {
    const std::string_view name = p_.text("preset", "");
    const std::optional<MeasuredMedium> found = measured_medium(name);
    if (!found && !name.empty()) context_.report(Finding::fallback, p_.place, "the preset {:?} is unknown", name);
    return found;
  }

  void read_coefficients(const MeasuredMedium& otherwise, float scale) {
    const auto read = [&](std::string_view name, const Rgb& fallback) {
      const Parameter* given = p_.find(name, type::color);
      return (given ? colors_.reflectance(*given) : fallback) * scale;
    };
    medium.absorption = read("sigma_a", otherwise.absorption);
    medium.scattering = read("sigma_s", otherwise.scattering);
  }
  void read_v3_coefficients() {
    const std::optional<MeasuredMedium> named = preset();
    read_coefficients(named.value_or(default_measured_medium()), scale());
  }
  void read_v4_coefficients(float scale) { read_coefficients({{1, 1, 1}, {1, 1, 1}}, scale); }
  float scale() const { return p_.not_negative("scale", 1); }

  Rgb emission() {
    const Parameter* given = p_.find("Le", type::color);
    return given ? colors_.emission(*given) : Rgb{0, 0, 0};
  }

  /// The corners in the medium's own space. v4 puts them in order.
  std::pair<Vec3d, Vec3d> read_box(bool sorts) {
    Vec3d lower = p_.point("p0", {0, 0, 0}), upper = p_.point("p1", {1, 1, 1});
    for (int axis = 0; sorts && axis < 3; ++axis)
      if (lower[axis] > upper[axis]) std::swap(lower[axis], upper[axis]);
    medium.world_from_cube = world_from_medium_ * Transform::translate(lower) * Transform::scale(upper - lower);
    return {lower, upper};
  }

  Voxels& begin_voxels(bool sorts) {
    read_box(sorts);
    return medium.pattern.emplace<Voxels>(
        Voxels{{p_.integer("nx", 1, 1), p_.integer("ny", 1, 1), p_.integer("nz", 1, 1)}});
  }

  bool read_density(Voxels& voxels) {
    voxels.density = array_of<float>(p_.find("density", type::real));
    const double count = 1. * voxels.size[0] * voxels.size[1] * voxels.size[2];
    if (static_cast<double>(voxels.density.size()) == count) return true;
    context_.mistake(p_.place, "the medium has {} densities; expected nx * ny * nz = {}", voxels.density.size(), count);
    return false;
  }

  bool read_homogeneous() {
    if (context_.v3()) {
      read_v3_coefficients();
    } else if (const std::optional<MeasuredMedium> named = preset()) {
      medium.absorption = named->absorption * scale();
      medium.scattering = named->scattering * scale();
    } else {
      read_v4_coefficients(scale());
    }
    if (context_.v3()) return true;
    medium.emission = emission() * p_.not_negative("Lescale", 1);
    // v4 absorbs each wavelength at its own rate, which gives deep liquids another colour than three rates would.
    const Rgb& rate = medium.absorption;
    if (std::min({rate.x, rate.y, rate.z}) >= 0 && std::isfinite(rate.x + rate.y + rate.z) &&
        rate != Rgb{rate.x, rate.x, rate.x} && dot(rate - medium.scattering, {1, 1, 1}) > 0)
      medium.absorption = rgb_of_absorption(smooth_spectrum(rate), 0);
    return true;
  }

  bool read_v3_grid() {
    read_v3_coefficients();
    const Rgb extinction = medium.absorption + medium.scattering;
    if (std::abs(extinction.y - extinction.x) + std::abs(extinction.z - extinction.x) > 1e-4f * extinction.x)
      context_.report(Finding::fallback, p_.place, "sigma_a + sigma_s is not grey, so red counts, as in pbrt-v3");
    for (int channel = 0; channel < 3; ++channel) {
      medium.scattering[channel] = std::min(medium.scattering[channel], extinction.x);
      medium.absorption[channel] = extinction.x - medium.scattering[channel];
    }
    return read_density(begin_voxels(false));
  }

  bool read_grid() {
    read_v4_coefficients(scale());
    Voxels& voxels = begin_voxels(true);
    medium.emission = emission();
    voxels.glow = array_of<float>(p_.find("Lescale", type::real));
    // v4 then has a grid of one voxel, which fades to a half at each face.
    voxels.fades = voxels.glow.empty();
    const float offset = p_.number("temperatureoffset", p_.number("temperaturecutoff", 0));
    const float factor = p_.number("temperaturescale", 1);
    if (const auto temperatures = array_of<float>(p_.find("temperature", type::real)); !temperatures.empty()) {
      if (p_.has("Le")) throw Error(p_.place, "the medium has \"Le\" and \"temperature\"; expected one or the other");
      read_heat(temperatures, offset, factor, voxels);
    }
    return read_density(voxels);
  }

  void read_heat(std::span<const float> temperatures, float offset, float factor, Voxels& voxels) {
    constexpr int steps = 512;
    const float hottest = std::max(std::ranges::max(temperatures), 1e-6f);
    for (const float temperature : temperatures) heat_.push_back(temperature / hottest);
    for (int step = 0; step <= steps; ++step) {
      const double kelvin = (double{hottest} * step / steps - offset) * factor;
      heat_colors_.push_back(kelvin > 100 ? rgb_of_xyz(xyz_of(blackbody_spectrum(kelvin))).as<float>() : Rgb{0, 0, 0});
    }
    voxels.heat = heat_;
    voxels.heat_colors = heat_colors_;
    medium.emission = Rgb{1, 1, 1} * unscaled_emission;
  }

  std::span<const Rgb> color_grid(std::string_view name, std::vector<Rgb>& converted) const {
    const Parameter* given = p_.find(name, type::rgb);
    if (!given || given->color_space == ColorSpace::srgb) return array_of<Rgb>(given);
    const auto column = [&](const Vec3d& primary) { return rgb_of(primary, given->color_space).as<float>(); };
    const Matrix3<float> matrix{column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})};
    for (const Rgb& color : array_of<Rgb>(given)) converted.push_back(matrix * color);
    return converted;
  }

  bool read_rgb_grid() {
    Voxels& voxels = begin_voxels(true);
    voxels.absorption = color_grid("sigma_a", color_grids_[0]);
    voxels.scattering = color_grid("sigma_s", color_grids_[1]);
    voxels.emission = color_grid("Le", color_grids_[2]);
    if (voxels.absorption.empty() && (voxels.scattering.empty() || !voxels.emission.empty()))
      throw Error(p_.place, "the rgbgrid has no \"rgb sigma_a\"; expected it, or else sigma_s and no Le");
    medium.absorption = medium.scattering = Rgb{1, 1, 1} * scale();
    const float brightness = p_.not_negative("Lescale", 1) * unscaled_emission;
    if (!voxels.emission.empty()) medium.emission = Rgb{1, 1, 1} * brightness;
    return true;
  }

  bool read_cloud() {
    read_v4_coefficients(1);
    const auto [lower, upper] = read_box(true);
    medium.pattern = Cloud{lower.as<float>(), upper.as<float>(), p_.number("density", 1), p_.number("wispiness", 1),
                           p_.number("frequency", 5)};
    return true;
  }

  const Parameters& p_;
  const Transform& world_from_medium_;
  Context& context_;
  Colors& colors_;
  // What `medium` borrows, besides the parameters.
  std::vector<float> heat_;
  std::vector<Rgb> heat_colors_;
  std::array<std::vector<Rgb>, 3> color_grids_;
};

}  // namespace

MediumId send_medium(const Parameters& parameters, const Transform& world_from_medium, Context& context,
                     Colors& colors) {
  const std::string_view kind = parameters.text("type", "");
  MediumReader reader(parameters, world_from_medium, context, colors);
  if (!reader.read(kind)) return MediumId::none;
  context.report_unused(parameters, "Medium", kind);
  const MediumId id = context.send(parameters.place, [&](SceneSink& sink) { return sink.add_medium(reader.medium); });
  if (id == MediumId::none) context.unsupported(parameters.place, "participating medium, left out");
  return id;
}

}  // namespace motu::pbrt
