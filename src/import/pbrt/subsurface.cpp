#include "import/pbrt/subsurface.h"

#include <algorithm>

#include "import/pbrt/measured_media.h"
#include "shading/media/slab.h"

namespace motu::pbrt {
namespace {

/// v4 scatters each wavelength by itself. Gives three channels the absorption that reflects the same colour.
void match_spectral_color(Subsurface& under, float eta) {
  if (under.absorption.texture != TextureId::none || under.scattering.texture != TextureId::none) return;
  Rgb &absorption = under.absorption.value, &scattering = under.scattering.value;
  for (int channel = 0; channel < 3; ++channel)
    if (!(absorption[channel] >= 0 && scattering[channel] > 0 && absorption[channel] + scattering[channel] < 1e12f))
      return;
  const Slab slab(eta, std::clamp(under.anisotropy, -0.99f, 0.99f), 0.9f);
  const Spectrum absorbed = smooth_spectrum(absorption), scattered = smooth_spectrum(scattering);
  const Vec3d color = rgb_of_reflectance([&](double wavelength) {
    return slab.reflectance(
        static_cast<float>(1 / (1 + absorbed(wavelength) / std::max(scattered(wavelength), 1e-30))));
  });
  for (int channel = 0; channel < 3; ++channel) {
    const float albedo = slab.albedo(std::clamp(static_cast<float>(color[channel]), 1e-4f, 1.f));
    absorption[channel] = scattering[channel] * (1 / albedo - 1);
  }
}

}  // namespace

Subsurface read_subsurface(std::string_view kind, float eta, const Parameters& p, Context& context, Textures& textures,
                           MaterialTraits& traits) {
  const auto gives = [&](std::string_view name) { return p.find(name, type::color | type::texture) != nullptr; };
  const auto color = [&](std::string_view name, const Rgb& otherwise) {
    const ColorInput input = textures.color(p, name, otherwise);
    traits.textured |= input.texture != TextureId::none;
    return input;
  };
  Subsurface under{.scale = p.not_negative("scale", 1), .anisotropy = p.number("g", 0)};
  const bool by_kd = kind == "kdsubsurface";
  const std::string_view name = by_kd ? "" : p.text("name", "");
  if (by_kd || (name.empty() && !gives("sigma_a") && !gives("sigma_s") && !context.v3() && gives("reflectance"))) {
    under.form = Subsurface::Form::reflectance;
    under.reflectance = color(by_kd ? "Kd" : "reflectance", {0.5f, 0.5f, 0.5f});
    under.mean_free_path = color("mfp", {1, 1, 1});
  } else {
    const std::optional<MeasuredMedium> named = measured_medium(name);
    if (!named && !name.empty())
      context.mistake(p.place, "the subsurface name is {:?}; expected a measured medium, such as \"Skin1\"", name);
    if (named) under.anisotropy = 0;
    const MeasuredMedium base = named.value_or(default_measured_medium());
    // v3 lets a parameter replace a named medium's value.
    const bool is_settled = named && !context.v3();
    under.form = Subsurface::Form::coefficients;
    under.absorption = is_settled ? ColorInput{base.absorption} : color("sigma_a", base.absorption);
    under.scattering = is_settled ? ColorInput{base.scattering} : color("sigma_s", base.scattering);
    if (!context.v3()) match_spectral_color(under, eta);
  }
  context.has_met_subsurface = true;
  if (context.heeds_subsurface) return under;
  context.report(Finding::note, p.place, "the scene's integrator ignores subsurface scattering, and shows clear glass");
  return {};
}

}  // namespace motu::pbrt
