// The ranges are those of docs/materials.md. The keys are a stored format: see docs/edit-files.md.
#include <algorithm>
#include <utility>

#include "edit_file/things.h"

namespace motu::edit_file {
namespace {

constexpr std::string_view material_kinds[] = {
    "diffuse", "diffuse_transmission", "conductor",        "dielectric",  "coated_diffuse", "plastic", "substrate",
    "uber",    "principled",           "coated_conductor", "translucent", "hair",           "mix"};
static_assert(std::size(material_kinds) == std::variant_size_v<Material>);

constexpr Range share{0, 1}, glass_index{0.01, 100, 1, 2.5};
constexpr Field ior{"ior", "Index of refraction"}, specular_color{"specular", "Specular colour"};
constexpr Field passes_shadows{"passes_shadows", "Passes shadows",
                               "Light goes straight through, tinted, in place of caustics"};

Relief& relief_of(Material& material) {
  return std::visit([](auto& m) -> Relief& { return m.relief; }, material);
}

Roughness* roughness_of(Material& material) {
  return std::visit(
      [](auto& m) -> Roughness* {
        if constexpr (requires { m.roughness.u; }) {
          return &m.roughness;
        } else {
          return nullptr;
        }
      },
      material);
}

/// It keeps what means the same in both.
Material converted(Material from, std::size_t kind) {
  Material to = one_material_of_each_kind()[kind];
  if (!std::holds_alternative<MixMaterial>(from)) main_color(to) = main_color(from);  // A mix has only its amount.
  if (auto* hair = std::get_if<HairMaterial>(&to)) hair->pigment = HairMaterial::Pigment::reflectance;
  relief_of(to) = relief_of(from);
  if (roughness_of(to) && roughness_of(from)) *roughness_of(to) = *roughness_of(from);
  if (auto* coated = std::get_if<CoatedConductorMaterial>(&to))
    coated->roughness.distribution = Roughness::Distribution::ggx;
  return to;
}

/// Each kind's fields, but for its main colour and relief.
struct SurfaceFields {
  Fields& fields;
  bool has_new_color;

  /// The fields for u, v and the mapping.
  void alphas(Roughness& roughness, const Field& u, const Field& v, const Field& mapping) const {
    constexpr Range range{0, 1e4, 0, 1};
    const bool isotropic = roughness.u.value == roughness.v.value && roughness.u.texture == roughness.v.texture;
    fields.number(u, roughness.u, range);
    if (isotropic) roughness.v = roughness.u;
    fields.number(v, roughness.v, range);
    fields.choice(mapping, roughness.mapping, {"alpha", "square_root", "log_polynomial"});
  }

  void alphas(Roughness& roughness) const {
    alphas(roughness, {"roughness", "Roughness"},
           {"roughness_v", "Roughness along v", "Until it is set, it follows a roughness that was the same"},
           {"roughness_mapping", "Roughness scale", "How a roughness becomes the distribution's alpha"});
  }

  void microfacets(Roughness& roughness) const {
    alphas(roughness);
    fields.choice({"distribution", "Distribution"}, roughness.distribution, {"ggx", "beckmann"});
  }

  void operator()(DiffuseMaterial& m) const {
    fields.number({"sigma", "Roughness angle", "Oren-Nayar slope deviation in degrees"}, m.sigma, {0, 90});
  }

  void operator()(DiffuseTransmissionMaterial& m) const {
    fields.color({"transmittance", "Transmitted colour"}, m.transmittance);
    fields.number({"scale", "Scale"}, m.scale, {0, 1e4, 0, 2});
    fields.flag({"tinted", "Tinted by shapes", "A shape's own colour multiplies both colours"}, m.tinted);
  }

  void metal(auto& m) const {
    using enum ConductorMaterial::Fresnel;
    if (has_new_color && m.fresnel == complex_index) m.fresnel = reflectance;
    fields.choice({"fresnel", "Fresnel", "A complex index takes the place of the colour and the tint"}, m.fresnel,
                  {"complex_index", "reflectance", "constant"});
    fields.color({"eta", "Index (eta)"}, m.eta);
    if (m.fresnel != complex_index) fields.hide_last();
    fields.color({"k", "Absorption (k)"}, m.k);
    if (m.fresnel != complex_index) fields.hide_last();
  }

  void coat(FloatInput& eta, FloatInput& thickness) const {
    fields.number(ior, eta, {1, 10, 1, 2.5});
    fields.number({"thickness", "Coat thickness"}, thickness, {0, 1e4, 0, 1});
  }

  void under_coat(CoatInterior& interior) const {
    fields.color({"haze", "Haze", "The share of the light that the coat stops which it scatters"}, interior.albedo);
    fields.number({"haze_asymmetry", "Haze asymmetry", "Above 0, it scatters forwards"}, interior.asymmetry, {-1, 1});
    double depth = interior.max_depth;
    fields.number({"coat_depth", "Flights in the coat", "Light that needs more to get out is lost"}, depth,
                  {0, CoatInterior::depth_limit, 2, 40});
    interior.max_depth = static_cast<int>(depth);
    fields.flag({"gains_direct_light", "Bright direct light", "Under a rough coat, as in pbrt-v4"},
                interior.gains_direct_light);
  }

  void operator()(ConductorMaterial& m) const {
    metal(m);
    microfacets(m.roughness);
  }

  void operator()(CoatedConductorMaterial& m) const {
    metal(m);
    alphas(m.roughness);
    fields.group("Coat");
    coat(m.coat_eta, m.thickness);
    alphas(m.coat_roughness, {"coat_roughness", "Coat roughness"}, {"coat_roughness_v", "Coat roughness along v"},
           {"coat_roughness_mapping", "Coat roughness scale"});
    under_coat(m.interior);
  }

  void operator()(TranslucentMaterial& m) const {
    fields.color(specular_color, m.specular);
    fields.color({"reflectance", "Reflected colour"}, m.reflectance);
    fields.color({"transmittance", "Transmitted colour"}, m.transmittance);
    microfacets(m.roughness);
  }

  void operator()(DielectricMaterial& m) const {
    fields.number(ior, m.eta, glass_index);
    fields.color({"reflectance", "Reflected colour"}, m.reflectance);
    microfacets(m.roughness);
    fields.flag(passes_shadows, m.passes_shadows);
    fields.flag({"thin", "Thin", "A smooth pane, which bends no light"}, m.thin);
    (*this)(m.subsurface);
  }

  void operator()(Subsurface& under) const {
    using enum Subsurface::Form;
    fields.group("Subsurface");
    fields.choice({"subsurface", "Subsurface"}, under.form, {"none", "coefficients", "reflectance"});
    const auto color = [&](Subsurface::Form form, const Field& field, ColorInput& input) {
      fields.color(field, input);
      if (under.form != form) fields.hide_last();
    };
    color(coefficients, {"absorption", "Absorption"}, under.absorption);
    color(coefficients, {"scattering", "Scattering"}, under.scattering);
    color(reflectance, {"subsurface_color", "Subsurface colour"}, under.reflectance);
    color(reflectance, {"mean_free_path", "Mean free path"}, under.mean_free_path);
    fields.number({"subsurface_scale", "Scale"}, under.scale, {0, 1e12, 0.001, 1000, true});
    if (under.form == none) fields.hide_last();
    fields.number({"subsurface_anisotropy", "Anisotropy"}, under.anisotropy, {-1, 1});
    if (under.form == none) fields.hide_last();
  }

  void operator()(CoatedDiffuseMaterial& m) const {
    coat(m.eta, m.thickness);
    microfacets(m.roughness);
    under_coat(m.interior);
  }

  void operator()(PlasticMaterial& m) const {
    fields.color(specular_color, m.specular);
    microfacets(m.roughness);
  }

  void operator()(SubstrateMaterial& m) const {
    fields.color(specular_color, m.specular);
    microfacets(m.roughness);
  }

  void operator()(UberMaterial& m) const {
    fields.color(specular_color, m.specular);
    fields.color({"reflectance", "Reflected colour"}, m.reflectance);
    fields.color({"transmittance", "Transmitted colour"}, m.transmittance);
    fields.color({"opacity", "Opacity"}, m.opacity);
    fields.number(ior, m.eta, glass_index);
    microfacets(m.roughness);
  }

  void operator()(HairMaterial& m) const {
    using enum HairMaterial::Pigment;
    constexpr Range concentration{0, 1e4, 0, 8};
    if (has_new_color) m.pigment = reflectance;
    fields.choice({"pigment", "Pigment", "Melanin or absorption takes the place of the colour and the tint"}, m.pigment,
                  {"melanin", "absorption", "reflectance"});
    fields.number({"eumelanin", "Eumelanin", "Blond at 0.3, brown at 1.3 and black at 8"}, m.eumelanin, concentration);
    if (m.pigment != melanin) fields.hide_last();
    fields.number({"pheomelanin", "Pheomelanin", "Makes it red"}, m.pheomelanin, concentration);
    if (m.pigment != melanin) fields.hide_last();
    fields.color({"absorption", "Absorption"}, m.absorption);
    if (m.pigment != absorption) fields.hide_last();
    fields.number(ior, m.eta, {0.1, 10, 1, 2.5});
    fields.number({"roughness", "Roughness"}, m.roughness, share);
    fields.number({"azimuthal_roughness", "Roughness around the fibre"}, m.azimuthal_roughness, share);
    fields.number({"scale_tilt", "Scale tilt", "In degrees"}, m.scale_tilt, {-90, 90, -10, 10});
  }

  void operator()(MixMaterial& m) const {
    fields.flag({"shares_relief", "Shared relief", "Both parts take this relief in place of their own"},
                m.shares_relief);
  }

  void operator()(PrincipledMaterial& m) const {
    fields.number({"metallic", "Metallic"}, m.metallic, share);
    fields.number({"roughness", "Roughness"}, m.roughness, share);
    fields.number(ior, m.eta, {0.1, 10, 1, 2.5});
    fields.number({"specular_tint", "Specular tint"}, m.specular_tint, share);
    if (m.has_specular_color) fields.hide_last();
    m.has_specular_color |=
        fields.color({"specular_color", "Specular colour", "What is reflected head-on"}, m.specular_color);
    if (!m.has_specular_color) fields.hide_last();
    fields.number({"anisotropic", "Anisotropy"}, m.anisotropic, share);
    fields.group("Sheen and coat");
    fields.number({"sheen", "Sheen"}, m.sheen, share);
    fields.number({"sheen_tint", "Sheen tint"}, m.sheen_tint, share);
    fields.number({"clearcoat", "Clearcoat"}, m.clearcoat, share);
    fields.number({"clearcoat_gloss", "Clearcoat gloss"}, m.clearcoat_gloss, share);
    fields.flag({"plain_lobes", "Plain lobes", "A Lambertian base, and a GGX coat at full strength"}, m.plain_lobes);
    fields.group("Transmission");
    fields.number({"specular_transmission", "Transmission"}, m.specular_transmission, share);
    fields.flag(passes_shadows, m.passes_shadows);
    fields.flag({"clear_transmission", "Clear", "The colour does not tint what is transmitted"}, m.clear_transmission);
    fields.flag({"thin", "Thin"}, m.thin);
    fields.color({"scatter_distance", "Scatter distance", "How far light travels under the surface"},
                 m.scatter_distance);
    if (m.thin || m.has_specular_color) fields.hide_last();
    fields.number({"diffuse_transmission", "Translucency"}, m.diffuse_transmission, share);
    if (!m.thin) fields.hide_last();
    fields.number({"flatness", "Flatness"}, m.flatness, share);
    if (!m.thin) fields.hide_last();
  }
};

}  // namespace

std::string_view kind_of(const Material& material) { return material_kinds[material.index()]; }

std::vector<Material> one_material_of_each_kind() {
  return []<std::size_t... kinds>(std::index_sequence<kinds...>) {
    return std::vector{Material(std::in_place_index<kinds>)...};
  }(std::make_index_sequence<std::variant_size_v<Material>>());
}

ColorInput& main_color(Material& material) {
  return *std::visit(
      Overloads{[](DielectricMaterial& m) { return &m.transmittance; }, [](PlasticMaterial& m) { return &m.diffuse; },
                [](SubstrateMaterial& m) { return &m.diffuse; }, [](UberMaterial& m) { return &m.diffuse; },
                [](TranslucentMaterial& m) { return &m.diffuse; }, [](PrincipledMaterial& m) { return &m.color; },
                [](MixMaterial& m) { return &m.amount; }, [](auto& m) { return &m.reflectance; }},
      material);
}

bool multiplies_shape_colors(const Material& material) {
  const auto* leaf = std::get_if<DiffuseTransmissionMaterial>(&material);
  return leaf && leaf->tinted;
}

void MaterialThing::edit(Fields& fields) {
  fields.group("Colour");
  std::vector<std::string_view> kinds(std::begin(material_kinds), std::end(material_kinds));
  if (!std::holds_alternative<MixMaterial>(material)) std::erase(kinds, "mix");  // It would have no parts.
  std::size_t kind = std::ranges::find(kinds, kind_of(material)) - kinds.begin();
  fields.choice({"kind", "Kind"}, kind, kinds);
  if (kinds[kind] != kind_of(material))
    material = converted(material, std::ranges::find(material_kinds, kinds[kind]) - std::begin(material_kinds));

  const bool is_mix = std::holds_alternative<MixMaterial>(material);
  const bool has_new_color =
      fields.color({"color", is_mix ? "Share of the second part" : "Colour"}, main_color(material));
  fields.color({"tint", "Tint", "Multiplies the colour, its texture, and shapes' own colours"}, tint);
  if (is_mix) fields.hide_last();
  // Or a new colour would show on hardly any of the island's shapes.
  uses_shape_colors = !has_new_color || multiplies_shape_colors(material);
  fields.flag({"shape_colors", "Shapes' own colours",
               "A shape with a colour of its own, such as a Ptex file, shows that. Setting the colour turns this off"},
              uses_shape_colors);
  if (is_mix) fields.hide_last();

  fields.group("Surface");
  std::visit(SurfaceFields{fields, has_new_color}, material);
  fields.group("Relief");
  fields.texture({"bump", "Bump map"}, relief_of(material).bump);
  fields.texture({"normal_map", "Normal map"}, relief_of(material).normal_map);
}

}  // namespace motu::edit_file
