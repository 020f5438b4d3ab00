#include "demo/pbrt/materials.h"

#include "demo/pbrt/words.h"

namespace motu::pbrt_out {
namespace {

template <class T>
bool is_constant(const Input<T>& input, const T& value) {
  return input.texture == TextureId::none && input.value == value;
}

/// Adds one parameter a statement, so that textures are defined in the same order with any compiler.
struct MaterialText {
  const Layout& layout;
  Textures& textures;
  const std::array<std::string, 2>& parts;
  std::string text;
  bool passes_shadows = false;

  void type(std::string_view name) { text += fmt::format(R"("string type" [ "{}" ])", name); }
  void color(std::string_view name, const ColorInput& input) { text += textures.color(name, input); }
  void number(std::string_view name, const FloatInput& input) { text += textures.number(name, input); }

  void constant_eta(const FloatInput& eta, std::string_view name = "eta") {
    layout.require(eta.texture == TextureId::none, "textured index of refraction");
    number(name, eta);
  }

  void roughness(const Roughness& r, bool per_axis = true, const std::string& layer = {}) {
    alphas(r, per_axis, layer);
    text += flag(layout, "remaproughness", r.mapping != Roughness::Mapping::alpha);
  }

  void alphas(const Roughness& r, bool per_axis, const std::string& layer) {
    using enum Roughness::Mapping;
    layout.require(r.distribution == Roughness::Distribution::ggx, "Beckmann roughness");
    layout.require(r.mapping != (layout.v3() ? square_root : log_polynomial),
                   "roughness mapped as in the other dialect");
    layout.require(per_axis || (r.u.value == r.v.value && r.u.texture == r.v.texture),
                   "anisotropic plastic or translucent material");
    number(layer + (per_axis ? "uroughness" : "roughness"), r.u);
    if (per_axis) number(layer + "vroughness", r.v);
  }

  void under_coat(const FloatInput& thickness, const CoatInterior& interior) {
    number("thickness", thickness);
    if (interior.max_depth != CoatInterior{}.max_depth)
      text += fmt::format(R"( "integer maxdepth" [ {} ])", interior.max_depth);
    if (is_constant(interior.albedo, Rgb{})) return;
    color("albedo", interior.albedo);
    number("g", interior.asymmetry);
  }

  void relief(const Relief& relief) {
    if (relief.bump != TextureId::none) number(layout.v3() ? "bumpmap" : "displacement", {.texture = relief.bump});
    if (relief.normal_map == TextureId::none) return;
    layout.require(!layout.v3(), "normal maps");
    text += R"( "string normalmap" )" + textures.image_file(relief.normal_map);
  }

  void operator()(const DiffuseMaterial& m) {
    layout.require(layout.v3() || is_constant(m.sigma, 0.f), "Oren-Nayar material");
    type(layout.v3() ? "matte" : "diffuse");
    color(layout.v3() ? "Kd" : "reflectance", m.reflectance);
    if (layout.v3()) number("sigma", m.sigma);
  }

  void operator()(const DiffuseTransmissionMaterial& m) {
    layout.require(!layout.v3(), "diffuse transmission material");
    type("diffusetransmission");
    color("reflectance", m.reflectance);
    color("transmittance", m.transmittance);
    number("scale", {m.scale});
  }

  void operator()(const CoatedDiffuseMaterial& m) {
    layout.require(!layout.v3(), "coated diffuse material");
    type("coateddiffuse");
    color("reflectance", m.reflectance);
    roughness(m.roughness);
    constant_eta(m.eta);
    under_coat(m.thickness, m.interior);
  }

  void operator()(const CoatedConductorMaterial& m) {
    layout.require(!layout.v3(), "coated conductor material");
    layout.require(m.fresnel != ConductorMaterial::Fresnel::constant, "coated mirror without Fresnel");
    layout.require(m.roughness.mapping == m.coat_roughness.mapping, "layers whose roughness is mapped differently");
    type("coatedconductor");
    if (m.fresnel == ConductorMaterial::Fresnel::complex_index) {
      color("conductor.eta", m.eta);
      color("conductor.k", m.k);
    } else {
      color("reflectance", m.reflectance);
    }
    alphas(m.coat_roughness, true, "interface.");
    roughness(m.roughness, true, "conductor.");
    constant_eta(m.coat_eta, "interface.eta");
    under_coat(m.thickness, m.interior);
  }

  void operator()(const DielectricMaterial& m) {
    layout.require(!m.thin || !layout.v3(), "thin dielectric material");
    layout.require(m.subsurface.form == Subsurface::Form::none, "dielectric with subsurface scattering");
    type(layout.v3() ? "glass" : m.thin ? "thindielectric" : "dielectric");
    if (layout.v3()) {
      number("eta", m.eta);
      color("Kr", m.reflectance);
      color("Kt", m.transmittance);
    } else {
      constexpr Rgb white{1, 1, 1};
      layout.require(is_constant(m.reflectance, white) && is_constant(m.transmittance, white), "tinted dielectric");
      constant_eta(m.eta);
    }
    if (!m.thin) roughness(m.roughness);
    passes_shadows = m.passes_shadows;
  }

  void operator()(const ConductorMaterial& m) {
    using enum ConductorMaterial::Fresnel;
    if (m.fresnel == constant) {
      layout.require(layout.v3() && is_constant(m.roughness.u, 0.f) && is_constant(m.roughness.v, 0.f),
                     "such mirror without Fresnel");
      type("mirror");
      return color("Kr", m.reflectance);
    }
    type(layout.v3() ? "metal" : "conductor");
    if (m.fresnel == complex_index) {
      color("eta", m.eta);
      color("k", m.k);
    } else {
      layout.require(!layout.v3(), "metal given by its reflectance");
      color("reflectance", m.reflectance);
    }
    roughness(m.roughness);
  }

  void diffuse_and_glossy(std::string_view name, const auto& m) {
    layout.require(layout.v3(), fmt::format("{} material", name));
    type(name);
    color("Kd", m.diffuse);
    color("Ks", m.specular);
    roughness(m.roughness, name != "plastic" && name != "translucent");
  }
  void operator()(const PlasticMaterial& m) { diffuse_and_glossy("plastic", m); }
  void operator()(const SubstrateMaterial& m) { diffuse_and_glossy("substrate", m); }
  void operator()(const TranslucentMaterial& m) {
    diffuse_and_glossy("translucent", m);
    color("reflect", m.reflectance);
    color("transmit", m.transmittance);
  }
  void operator()(const UberMaterial& m) {
    diffuse_and_glossy("uber", m);
    color("Kr", m.reflectance);
    color("Kt", m.transmittance);
    color("opacity", m.opacity);
    number("eta", m.eta);
  }

  void operator()(const HairMaterial& m) {
    layout.require(m.relief == Relief{}, "hair with relief");
    type("hair");
    if (m.pigment == HairMaterial::Pigment::melanin) {
      number("eumelanin", m.eumelanin);
      number("pheomelanin", m.pheomelanin);
    } else if (m.pigment == HairMaterial::Pigment::absorption) {
      color("sigma_a", m.absorption);
    } else {
      color("color", m.reflectance);
    }
    number("eta", m.eta);
    number("beta_m", m.roughness);
    number("beta_n", m.azimuthal_roughness);
    number("alpha", m.scale_tilt);
  }

  void operator()(const MixMaterial& m) {
    type("mix");
    if (layout.v3()) {
      text += fmt::format(R"( "string namedmaterial1" "{}" "string namedmaterial2" "{}")", parts[1], parts[0]);
      return color("amount", m.amount);
    }
    const Rgb& amount = m.amount.value;
    layout.require(m.amount.texture != TextureId::none || amount == Rgb{amount.x, amount.x, amount.x}, "coloured mix");
    text += fmt::format(R"( "string materials" [ "{}" "{}" ])", parts[0], parts[1]);
    number("amount", {amount.x, m.amount.texture});
  }

  void operator()(const PrincipledMaterial& m) {
    if (!layout.v3()) return nearest_in_v4(m);
    layout.require(!m.plain_lobes && !m.clear_transmission && !m.has_specular_color,
                   "disney material with plain lobes, clear transmission or a specular colour");
    type("disney");
    color("color", m.color);
    number("metallic", m.metallic);
    number("eta", m.eta);
    number("roughness", m.roughness);
    number("speculartint", m.specular_tint);
    number("anisotropic", m.anisotropic);
    number("sheen", m.sheen);
    number("sheentint", m.sheen_tint);
    number("clearcoat", m.clearcoat);
    number("clearcoatgloss", m.clearcoat_gloss);
    number("spectrans", m.specular_transmission);
    text += flag(layout, "thin", m.thin);
    number("flatness", m.flatness);
    if (m.scatter_distance != ColorInput{}) color("scatterdistance", m.scatter_distance);
    number("difftrans", textures.scaled(m.diffuse_transmission, 2));
    passes_shadows = m.passes_shadows;
  }

  /// Keeps the strongest lobes. Only the colour's texture is heeded.
  void nearest_in_v4(const PrincipledMaterial& m) {
    const FloatInput alpha{m.roughness.value * m.roughness.value}, eta{m.eta.value};
    if (m.metallic.value > 0.5f) return (*this)(ConductorMaterial{.reflectance = m.color, .roughness = {alpha, alpha}});
    if (m.thin) {
      const float passed = m.diffuse_transmission.value;
      return (*this)(
          DiffuseTransmissionMaterial{textures.scaled(m.color, 1 - passed), textures.scaled(m.color, passed)});
    }
    if (m.specular_transmission.value > 0.5f)
      return (*this)(DielectricMaterial{.eta = eta, .roughness = {alpha, alpha}, .passes_shadows = m.passes_shadows});
    if (m.roughness.value >= 0.7f) return (*this)(DiffuseMaterial{m.color});
    (*this)(CoatedDiffuseMaterial{m.color, {alpha, alpha}, eta});
  }
};

DiffuseTransmissionMaterial with_leaf_color(DiffuseTransmissionMaterial m, TextureId color, Textures& textures) {
  const auto tint = [&](const ColorInput& input) { return textures.add(ProductTexture{{.texture = color}, input}); };
  m.reflectance.texture = m.tinted ? tint(m.reflectance) : color;
  if (m.tinted) m.transmittance.texture = tint(m.transmittance);
  return m;
}

}  // namespace

std::string material_parameters(const Material& material, const Layout& layout, Textures& textures,
                                const std::array<std::string, 2>& parts) {
  MaterialText result{layout, textures, parts};
  std::visit(result, material);
  if (std::holds_alternative<MixMaterial>(material)) return result.text;
  result.relief(std::visit([](const auto& m) { return m.relief; }, material));
  return result.text + extension(result.passes_shadows ? R"( "bool passshadows" true)" : "");
}

Material with_color(Material material, TextureId color, Textures& textures) {
  std::visit(
      [&]<class M>(M& m) {
        if constexpr (requires { m.color; })
          m.color.texture = color;
        else if constexpr (requires { m.diffuse; })
          m.diffuse.texture = color;
        else if constexpr (std::is_same_v<M, DielectricMaterial>)
          m.transmittance.texture = color;
        else if constexpr (std::is_same_v<M, DiffuseTransmissionMaterial>)
          m = with_leaf_color(m, color, textures);
        else if constexpr (!std::is_same_v<M, MixMaterial>)
          m.reflectance.texture = color;
        if constexpr (std::is_same_v<M, HairMaterial>) m.pigment = HairMaterial::Pigment::reflectance;
      },
      material);
  return material;
}

}  // namespace motu::pbrt_out
