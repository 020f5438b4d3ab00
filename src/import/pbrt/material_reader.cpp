#include "import/pbrt/material_reader.h"

#include <algorithm>
#include <optional>
#include <variant>

#include "import/pbrt/hair.h"
#include "import/pbrt/named_spectra.h"
#include "import/pbrt/subsurface.h"

namespace motu::pbrt {
namespace {

constexpr Roughness::Mapping v3_mapping = Roughness::Mapping::log_polynomial;
constexpr Roughness::Mapping v4_mapping = Roughness::Mapping::square_root;
/// What pbrt-v3's conversion makes of its default metal.
constexpr ComplexIndex v3_copper{{0.2004f, 0.9241f, 1.1021f}, {3.9129f, 2.4529f, 2.1420f}};

template <class T>
bool is_zero(const Input<T>& input) {
  return input.texture == TextureId::none && input.value == T{};
}

struct MaterialReader {
  const Parameters& p;
  Context& context;
  Colors& colors;
  Textures& textures;
  MaterialTraits& traits;

  template <class T>
  Input<T> noted(const Input<T>& input) {
    traits.note(input.texture, textures);
    return input;
  }
  ColorInput color(std::string_view name, const Rgb& otherwise) { return noted(textures.color(p, name, otherwise)); }
  ColorInput color(std::string_view name, float grey) { return color(name, {grey, grey, grey}); }
  FloatInput number(std::string_view name, float otherwise) { return noted(textures.number(p, name, otherwise)); }
  FloatInput amount(std::string_view name, float otherwise) { return number(name, p.not_negative(name, otherwise)); }

  /// A colour of one of v4's materials, which never reflect more than they receive.
  ColorInput albedo(std::string_view name, float grey) {
    ColorInput input = color(name, grey);
    if (const Parameter* rgb = p.find(name, type::rgb); rgb && std::ranges::max(rgb->numbers(3)) > 1)
      context.report(Finding::fallback, rgb->place, "\"{}\" is over 1, and is clamped", name);
    input.value = {std::min(input.value.x, 1.f), std::min(input.value.y, 1.f), std::min(input.value.z, 1.f)};
    return input;
  }

  bool has_number(std::string_view name) const { return p.find(name, type::real | type::texture) != nullptr; }
  bool has_color(std::string_view name) const { return p.find(name, type::color | type::texture) != nullptr; }

  /// Files converted from OBJ often have an index of 0. v4 takes that for 1. In v3 it reflects everything, as the
  /// lowest of ours does.
  FloatInput index(std::string_view name, float lowest = 0.01f, float highest = 100) {
    const Parameter* spectrum = context.v3() ? nullptr : p.find(name, type::color);
    FloatInput eta = spectrum ? FloatInput{colors.index_of_refraction(*spectrum)} : amount(name, 1.5f);
    if (eta.texture != TextureId::none) return eta;
    if (eta.value == 0) return {context.v3() ? lowest : 1};
    const float nearest = std::clamp(eta.value, lowest, highest);
    if (nearest != eta.value)
      context.unsupported(p.place, "an index of refraction outside {} to {} (\"{}\"), clamped", lowest, highest, name);
    return {nearest};
  }
  FloatInput v3_index() { return index(has_number("eta") ? "eta" : "index"); }

  /// `shared` is what a missing "uroughness" or "vroughness" takes. `layer` comes before those names.
  Roughness alphas(Roughness::Mapping mapping, const FloatInput& shared, bool per_axis, const std::string& layer = {}) {
    const auto axis = [&](const std::string& name) {
      return per_axis && has_number(name) ? amount(name, shared.value) : shared;
    };
    const Roughness result{axis(layer + "uroughness"), axis(layer + "vroughness"),
                           p.boolean("remaproughness", true) ? mapping : Roughness::Mapping::alpha};
    traits.anisotropic |= result.u.value != result.v.value || result.u.texture != result.v.texture;
    return result;
  }
  Roughness roughness(Roughness::Mapping mapping, const FloatInput& shared, bool per_axis = true) {
    Roughness result = alphas(mapping, shared, per_axis);
    result.distribution = static_cast<Roughness::Distribution>(p.choice("distribution", {"ggx", "beckmann"}));
    return result;
  }
  Roughness v4_roughness() { return roughness(v4_mapping, amount("roughness", 0)); }

  Material plastic() {
    return PlasticMaterial{color("Kd", 0.25f), color("Ks", 0.25f),
                           roughness(v3_mapping, amount("roughness", 0.1f), false)};
  }

  Material uber() {
    const FloatInput along_u = amount(has_number("uroughness") ? "uroughness" : "roughness", 0.1f);
    p.ignore({"roughness"});
    return UberMaterial{color("Kd", 0.25f), color("Ks", 0.25f),  color("Kr", 0),
                        color("Kt", 0),     color("opacity", 1), roughness(v3_mapping, along_u),
                        v3_index()};
  }

  Material translucent() {
    return TranslucentMaterial{color("Kd", 0.25f), color("Ks", 0.25f), color("reflect", 0.5f), color("transmit", 0.5f),
                               roughness(v3_mapping, amount("roughness", 0.1f), false)};
  }

  Material metal() {
    return ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::complex_index,
                             .eta = color("eta", v3_copper.eta),
                             .k = color("k", v3_copper.k),
                             .roughness = roughness(v3_mapping, amount("roughness", 0.01f))};
  }

  DielectricMaterial glass() {
    DielectricMaterial material{v3_index(), color("Kr", 1), color("Kt", 1), roughness(v3_mapping, {0})};
    // v3's polynomial does not take 0 to 0, but its glass is smooth then.
    if (is_zero(material.roughness.u) && is_zero(material.roughness.v))
      material.roughness.mapping = Roughness::Mapping::alpha;
    return material;
  }

  Material subsurface(std::string_view kind) {
    DielectricMaterial material =
        context.v3() || kind == "kdsubsurface" ? glass() : DielectricMaterial{.roughness = v4_roughness()};
    material.eta = {p.positive("eta", 1.33f)};
    material.subsurface = read_subsurface(kind, material.eta.value, p, context, textures, traits);
    return material;
  }

  Material disney() {
    PrincipledMaterial material{.color = color("color", 0.5f),
                                .metallic = number("metallic", 0),
                                .eta = index("eta", 0.1f, 10),
                                .roughness = amount("roughness", 0.5f),
                                .specular_tint = number("speculartint", 0),
                                .anisotropic = number("anisotropic", 0),
                                .sheen = number("sheen", 0),
                                .sheen_tint = number("sheentint", 0.5f),
                                .clearcoat = number("clearcoat", 0),
                                .clearcoat_gloss = number("clearcoatgloss", 1),
                                .specular_transmission = number("spectrans", 0),
                                .thin = p.boolean("thin", false),
                                .flatness = number("flatness", 0),
                                .diffuse_transmission = textures.scaled(p.place, number("difftrans", 1), 0.5f)};
    traits.anisotropic = !is_zero(material.anisotropic);
    material.scatter_distance = color("scatterdistance", 0);
    if (context.v3() && !context.heeds_subsurface && !material.thin && !is_zero(material.scatter_distance))
      context.report(Finding::note, p.place,
                     "\"scatterdistance\" scatters, although the scene's integrator ignores it");
    return material;
  }

  /// The colour of a v4 metal, whose parameters' names begin with `layer`, under a medium of index `outside`.
  void read_metal(auto& material, const std::string& layer = {}, float outside = 1) {
    const std::string eta_name = layer + "eta", k_name = layer + "k";
    if (has_color("reflectance")) {
      if (has_color(eta_name) || has_color(k_name))
        throw Error(p.place, "the conductor has \"reflectance\" and {:?} or {:?}; expected one or the other", eta_name,
                    k_name);
      material.reflectance = albedo("reflectance", 0.9f);
      return;
    }
    const auto spectrum = [&](std::string_view name, std::string_view copper) {
      if (const Parameter* given = p.find(name, type::spectrum)) return colors.spectrum(*given);
      if (!has_color(name)) return named_index(copper);
      // v4 makes a spectrum of each colour before it applies Fresnel's equations, which changes a gold's red by 5%.
      const ColorInput rgb = color(name, 1);
      if (rgb.texture != TextureId::none) return Spectrum{};
      return smooth_spectrum({std::max(rgb.value.x, 0.f), std::max(rgb.value.y, 0.f), std::max(rgb.value.z, 0.f)});
    };
    const Spectrum eta = spectrum(eta_name, "metal-Cu-eta"), k = spectrum(k_name, "metal-Cu-k");
    material.fresnel = ConductorMaterial::Fresnel::complex_index;
    if (eta && k) {
      const ComplexIndex fit = fit_complex_index([&](double wavelength) { return eta(wavelength) / outside; },
                                                 [&](double wavelength) { return k(wavelength) / outside; });
      material.eta = {fit.eta * outside};
      material.k = {fit.k * outside};
    } else {
      material.eta = color(eta_name, rgb_of_reflectance(named_index("metal-Cu-eta")).as<float>());
      material.k = color(k_name, rgb_of_reflectance(named_index("metal-Cu-k")).as<float>());
    }
  }

  Material conductor() {
    ConductorMaterial material{.roughness = v4_roughness()};
    read_metal(material);
    return material;
  }

  FloatInput coat_index(std::string_view name) { return index(name, 1, 10); }

  CoatInterior coat_interior() {
    p.ignore({"nsamples"});  // It changes only pbrt's noise.
    CoatInterior interior{albedo("albedo", 0), number("g", 0), p.integer("maxdepth", 10, 0), true};
    interior.asymmetry.value = std::clamp(interior.asymmetry.value, -1.f, 1.f);
    if (interior.max_depth > CoatInterior::depth_limit && !is_zero(interior.albedo))
      context.report(Finding::fallback, p.place, "a coat's \"maxdepth\" is cut to {}", CoatInterior::depth_limit);
    interior.max_depth = std::min(interior.max_depth, CoatInterior::depth_limit);
    return interior;
  }

  Material coated_diffuse() {
    return CoatedDiffuseMaterial{.reflectance = albedo("reflectance", 0.5f),
                                 .roughness = v4_roughness(),
                                 .eta = coat_index("eta"),
                                 .thickness = amount("thickness", 0.01f),
                                 .interior = coat_interior()};
  }

  Material coated_conductor() {
    const auto layer = [&](const std::string& name) {
      return alphas(v4_mapping, amount(name + "roughness", 0), true, name);
    };
    CoatedConductorMaterial material{.roughness = layer("conductor."),
                                     .coat_roughness = layer("interface."),
                                     .coat_eta = coat_index("interface.eta"),
                                     .thickness = amount("thickness", 0.01f),
                                     .interior = coat_interior()};
    read_metal(material, "conductor.", std::max(material.coat_eta.value, 1.f));
    return material;
  }

  Material matte() {
    DiffuseMaterial material{color("Kd", 0.5f), number("sigma", 0)};
    material.sigma.value = std::max(material.sigma.value, 0.f);
    const Rgb& rgb = material.reflectance.value;
    material.may_gain = material.reflectance.texture != TextureId::none || std::max({rgb.x, rgb.y, rgb.z}) > 1;
    return material;
  }

  std::optional<Material> supported(std::string_view kind) {
    if (kind == "matte") return matte();
    if (kind == "plastic") return plastic();
    if (kind == "uber") return uber();
    if (kind == "translucent") return translucent();
    if (kind == "substrate")
      return SubstrateMaterial{color("Kd", 0.5f), color("Ks", 0.5f), roughness(v3_mapping, {0.1f})};
    if (kind == "metal") return metal();
    if (kind == "mirror")
      return ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::constant, .reflectance = color("Kr", 0.9f)};
    if (kind == "glass") return glass();
    if (kind == "disney") return disney();
    if (kind == "subsurface" || kind == "kdsubsurface") return subsurface(kind);
    if (kind == "diffuse") return DiffuseMaterial{albedo("reflectance", 0.5f)};
    if (kind == "diffusetransmission")
      return DiffuseTransmissionMaterial{albedo("reflectance", 0.25f), albedo("transmittance", 0.25f),
                                         p.not_negative("scale", 1)};
    if (kind == "conductor") return conductor();
    if (kind == "dielectric") return DielectricMaterial{.eta = index("eta"), .roughness = v4_roughness()};
    if (kind == "coateddiffuse") return coated_diffuse();
    if (kind == "coatedconductor") return coated_conductor();
    if (kind == "thindielectric") return DielectricMaterial{.eta = index("eta"), .thin = true};
    return {};
  }

  Material substitute(std::string_view kind) {
    if (context.v3() && !is_one_of(kind, {"fourier", "measured"})) {
      context.report(Finding::fallback, p.place, "Material {:?} is unknown, and is drawn as matte", kind);
      return matte();
    }
    const auto as = [&](std::string_view other, const Material& material) {
      context.unsupported(p.place, "Material {:?}, drawn as {}", kind, other);
      return material;
    };
    // Most of the surfaces that people measure are glossy.
    if (is_one_of(kind, {"fourier", "measured"}))
      return as("glossy grey", CoatedDiffuseMaterial{.roughness = {{0.1f}, {0.1f}}});
    return as("diffuse", DiffuseMaterial{color(p.has("Kd") ? "Kd" : "reflectance", 0.5f)});
  }

  /// A constant height tilts nothing, and is left out.
  Relief relief(std::string_view kind) {
    Relief result{number("bumpmap", 0).texture};
    if (context.v3() && !is_v4_material(kind)) return result;
    if (p.has("displacement")) result.bump = number("displacement", 0).texture;
    if (const Parameter* file = p.find("normalmap", type::string); file && !file->text().empty())
      result.normal_map = noted(ColorInput{{}, textures.image(*file, ImageTexture::Wrap::repeat, true)}).texture;
    return result;
  }
};

}  // namespace

std::string_view main_color_of(std::string_view kind) {
  if (kind == "disney") return "color";
  if (is_one_of(kind, {"matte", "plastic", "substrate", "uber", "translucent"})) return "Kd";
  return is_one_of(kind, {"diffuse", "coateddiffuse", "diffusetransmission"}) ? "reflectance" : "";
}

Material read_material(std::string_view kind, const Parameters& parameters, Context& context, Colors& colors,
                       Textures& textures, MaterialTraits& traits) {
  traits.invisible = is_one_of(kind, {"", "none", "interface"});
  if (traits.invisible) return UberMaterial{.opacity = {}};  // As v3 draws it under an area light.
  if (kind == "hair") return read_hair(parameters, context, colors, textures, traits);
  MaterialReader reader{parameters, context, colors, textures, traits};
  const std::optional<Material> supported = reader.supported(kind);
  Material material = supported ? *supported : reader.substitute(kind);
  std::visit(
      [&](auto& chosen) {
        chosen.relief = reader.relief(kind);
        if constexpr (requires { chosen.passes_shadows; })
          chosen.passes_shadows = parameters.boolean("passshadows", false);
      },
      material);
  if (supported) context.report_unused(parameters, "Material", kind);
  return material;
}

}  // namespace motu::pbrt
