#include "import/pbrt/hair.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "packed/hair_pigments.h"

namespace motu::pbrt {
namespace {

void read_pigment(const Parameters& p, Context& context, Textures& textures, HairMaterial& hair) {
  const auto gives_color = [&](std::string_view name) { return p.find(name, type::color | type::texture); };
  const auto gives_number = [&](std::string_view name) { return p.find(name, type::real | type::texture); };
  const Parameter *sigma_a = gives_color("sigma_a"), *reflectance = gives_color("reflectance"),
                  *color = gives_color("color"), *brown = gives_number("eumelanin"), *red = gives_number("pheomelanin");
  const Parameter* chosen = sigma_a ? sigma_a : reflectance ? reflectance : color;
  for (const Parameter* other : {reflectance, color, brown, red}) {
    if (chosen && other && other != chosen)
      context.report(Finding::note, other->place, "the hair's \"{}\" gives way to \"{}\"", other->name, chosen->name);
  }
  if (chosen) {
    hair.pigment = sigma_a ? HairMaterial::Pigment::absorption : HairMaterial::Pigment::reflectance;
    (sigma_a ? hair.absorption : hair.reflectance) = textures.color(p, chosen->name, {});
  } else if (brown || red) {
    hair.eumelanin = textures.number(p, "eumelanin", 0);
    hair.pheomelanin = textures.number(p, "pheomelanin", 0);
    for (float* concentration : {&hair.eumelanin.value, &hair.pheomelanin.value})
      *concentration = std::max(*concentration, 0.f);
  }
}

/// pbrt-v4 absorbs each wavelength by itself, which leaves brown hair up to a tenth darker than three channels do.
void absorb_spectrally(const Parameters& p, Colors& colors, HairMaterial& hair) {
  using enum HairMaterial::Pigment;
  if (hair.pigment == reflectance) return;
  for (const TextureId texture : {hair.absorption.texture, hair.eumelanin.texture, hair.pheomelanin.texture})
    if (texture != TextureId::none) return;
  if (hair.pigment == melanin) hair.absorption.value = melanin_absorption(hair.eumelanin.value, hair.pheomelanin.value);
  const Parameter* given = p.find("sigma_a", type::spectrum);
  const Spectrum sampled = given ? colors.spectrum(*given) : Spectrum{};
  constexpr double chord = 1.8;  // The mean, in radii, of those that refracted rays take.
  hair.pigment = absorption;
  hair.absorption.value = rgb_of_absorption(sampled ? sampled : smooth_spectrum(hair.absorption.value), chord);
}

}  // namespace

HairMaterial read_hair(const Parameters& p, Context& context, Colors& colors, Textures& textures,
                       MaterialTraits& traits) {
  HairMaterial hair{.eta = textures.number(p, "eta", 1.55f),
                    .roughness = textures.number(p, "beta_m", 0.3f),
                    .azimuthal_roughness = textures.number(p, "beta_n", 0.3f),
                    .scale_tilt = textures.number(p, "alpha", 2),
                    .clearance = context.v3() ? 2.f : 1.f};
  for (float* roughness : {&hair.roughness.value, &hair.azimuthal_roughness.value})
    *roughness = std::clamp(*roughness, 0.f, 1.f);
  if (float& tilt = hair.scale_tilt.value; std::abs(tilt) > 90) {  // pbrt takes only its sine.
    constexpr double degree = std::numbers::pi / 180;
    tilt = static_cast<float>(std::asin(std::sin(tilt * degree)) / degree);
  }
  read_pigment(p, context, textures, hair);
  if (!context.v3()) absorb_spectrally(p, colors, hair);

  traits.anisotropic = true;
  for (const TextureId texture :
       {hair.absorption.texture, hair.reflectance.texture, hair.eumelanin.texture, hair.pheomelanin.texture,
        hair.eta.texture, hair.roughness.texture, hair.azimuthal_roughness.texture, hair.scale_tilt.texture})
    traits.note(texture, textures);
  if (!context.v3()) p.ignore({"normalmap"});
  context.report_unused(p, "Material", "hair");
  return hair;
}

}  // namespace motu::pbrt
