#include "import/pbrt/subsurface.h"

#include "import/pbrt/measured_media.h"

namespace motu::pbrt {

Subsurface read_subsurface(std::string_view kind, const Parameters& p, Context& context, Textures& textures,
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
  }
  if (context.heeds_subsurface) return under;
  context.report(Finding::note, p.place, "the scene's integrator ignores subsurface scattering, and shows clear glass");
  return {};
}

}  // namespace motu::pbrt
