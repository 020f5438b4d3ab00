#include "shading/materials/material_store.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "motu/error.h"
#include "shading/materials/albedo.h"

namespace motu {
namespace {

/// Checks one material's inputs and puts them in their slots.
class Packer {
 public:
  MaterialRecord record{};
  ShaderRecord shader;
  MaterialStore::Medium medium{};  ///< If it is water.

  explicit Packer(std::size_t texture_count) : texture_count_(texture_count) {}

  void operator()(const DiffuseMaterial& m) {
    shader.type = MaterialType::diffuse;
    color(slot::color, "reflectance", m.reflectance);
    lobe(slot::sigma, "sigma", m.sigma);
    shader.may_gain = m.may_gain;
  }

  void operator()(const DiffuseTransmissionMaterial& m) {
    shader.type = MaterialType::diffuse_transmission;
    color(slot::color, "reflectance", m.reflectance);
    color(slot::second_color, "transmittance", m.transmittance);
    scalar(slot::scale, "scale", {m.scale});
    shader.tinted = m.tinted;
  }

  void operator()(const ConductorMaterial& m) {
    shader.type = MaterialType::conductor;
    metal(m);
    roughness(m.roughness);
  }

  void operator()(const DielectricMaterial& m) {
    shader.type = m.thin ? MaterialType::thin_dielectric : MaterialType::dielectric;
    color(slot::color, "reflectance", m.reflectance);
    color(slot::second_color, "transmittance", m.transmittance);
    scalar(slot::eta, "eta", m.eta, 1 / highest_glass_eta, highest_glass_eta);
    shader.passes_shadows = m.passes_shadows;
    if (m.thin) return;
    roughness(m.roughness);
    shader.is_water = is_water(m.eta);
    medium = medium_of(m.transmittance);
    if (m.subsurface.form != Subsurface::Form::none) subsurface(m.subsurface);
  }

  void operator()(const CoatedDiffuseMaterial& m) {
    shader.type = MaterialType::coated_diffuse;
    color(slot::color, "reflectance", m.reflectance);
    coat(m.eta, m.thickness, m.interior);
    roughness(m.roughness);
    shader.gains_direct_light &= shader.uses(slot::roughness);
  }

  void operator()(const CoatedConductorMaterial& m) {
    shader.type = MaterialType::coated_conductor;
    if (m.roughness.distribution != Roughness::Distribution::ggx ||
        m.coat_roughness.distribution != Roughness::Distribution::ggx)
      throw Error("the coated conductor has Beckmann roughness; expected GGX in both layers");
    metal(m);
    coat(m.coat_eta, m.thickness, m.interior);
    roughness(m.roughness, slot::base_roughness, true);
    shader.base_mapping = shader.mapping;
    const bool is_base_isotropic = shader.isotropic;
    roughness(m.coat_roughness, slot::roughness, true);
    shader.isotropic &= is_base_isotropic;
  }

  void operator()(const TranslucentMaterial& m) {
    shader.type = MaterialType::translucent;
    color(slot::color, "diffuse colour", m.diffuse);
    if (color_unless(0, slot::second_color, "specular colour", m.specular)) roughness(m.roughness);
    color(slot::mirrored, "reflectance", m.reflectance);
    color(slot::refracted, "transmittance", m.transmittance);
    set_constant(slot::eta, 1.5f);
  }

  void operator()(const PlasticMaterial& m) {
    // pbrt-v3 puts the index of 1.5 in front, so that from there plastic reflects totally beyond 42 degrees.
    (*this)(UberMaterial{.diffuse = m.diffuse, .specular = m.specular, .roughness = m.roughness, .eta = {1 / 1.5f}});
  }

  void operator()(const SubstrateMaterial& m) {
    shader.type = MaterialType::substrate;
    color(slot::color, "diffuse colour", m.diffuse);
    color(slot::second_color, "specular colour", m.specular);
    roughness(m.roughness);
  }

  void operator()(const UberMaterial& m) {
    shader.type = MaterialType::uber;
    color(slot::color, "diffuse colour", m.diffuse);
    scalar(slot::eta, "eta", m.eta, 1 / highest_glass_eta, highest_glass_eta);
    if (color_unless(0, slot::second_color, "specular colour", m.specular)) roughness(m.roughness);
    color_unless(0, slot::mirrored, "reflectance", m.reflectance);
    color_unless(0, slot::refracted, "transmittance", m.transmittance);
    color_unless(1, slot::opacity, "opacity", m.opacity);
  }

  void operator()(const PrincipledMaterial& m) {
    shader.type = MaterialType::principled;
    shader.thin = m.thin;
    color(slot::color, "color", m.color);
    scalar(slot::eta, "eta", m.eta, 1 / highest_eta, highest_eta);
    scalar(slot::roughness, "roughness", m.roughness);
    lobe(slot::metallic, "metallic", m.metallic);
    shader.plain_lobes = m.plain_lobes;
    if (m.has_specular_color)
      color(slot::second_color, "specular color", m.specular_color);
    else
      lobe(slot::specular_tint, "specular tint", m.specular_tint);
    shader.isotropic = !lobe(slot::anisotropic, "anisotropic", m.anisotropic);
    if (lobe(slot::specular_transmission, "specular transmission", m.specular_transmission)) {
      shader.is_water = is_water(m.eta) && !m.thin && m.specular_transmission.value >= 0.9f;
      shader.passes_shadows = m.passes_shadows;
      shader.clear_transmission = m.clear_transmission;
      const ColorInput tint = m.clear_transmission ? ColorInput{{1, 1, 1}} : m.color;
      const Rgb color = saturate(tint.value);
      medium = medium_of({{std::sqrt(color.x), std::sqrt(color.y), std::sqrt(color.z)}, tint.texture});
    }
    if (lobe(slot::sheen, "sheen", m.sheen)) scalar(slot::sheen_tint, "sheen tint", m.sheen_tint);
    if (lobe(slot::clearcoat, "clearcoat", m.clearcoat))
      scalar(slot::clearcoat_gloss, "clearcoat gloss", m.clearcoat_gloss);
    if (!m.thin && m.scatter_distance != ColorInput{}) {
      if (m.has_specular_color) throw Error("the material has a scatter distance and a specular color; expected one");
      color(slot::scatter_distance, "scatter distance", m.scatter_distance);
      shader.subsurface = SubsurfaceKind::scatter_distance;
    }
    if (m.thin) {
      lobe(slot::flatness, "flatness", m.flatness);
      lobe(slot::diffuse_transmission, "diffuse transmission", m.diffuse_transmission);
    }
  }

  void operator()(const HairMaterial& m) {
    shader.type = MaterialType::hair;
    shader.isotropic = false;
    if (m.pigment == HairMaterial::Pigment::melanin) {
      lobe(slot::eumelanin, "eumelanin", m.eumelanin);
      lobe(slot::pheomelanin, "pheomelanin", m.pheomelanin);
    } else if (m.pigment == HairMaterial::Pigment::absorption) {
      color(slot::absorption, "absorption", m.absorption);
    } else {
      color(slot::color, "reflectance", m.reflectance);
    }
    scalar(slot::eta, "eta", m.eta, 1 / highest_hair_eta, highest_hair_eta);
    scalar(slot::roughness, "roughness", m.roughness);
    scalar(slot::azimuthal_roughness, "azimuthal roughness", m.azimuthal_roughness);
    scalar(slot::scale_tilt, "scale tilt", m.scale_tilt, -90, 90);
    scalar(slot::clearance, "clearance", {m.clearance}, 0, 100);
    set_constant(slot::across, 0);
  }

  void operator()(const MixMaterial& m) {
    shader.type = MaterialType::mix;
    shader.amplifies = m.amplifies;
    shader.shares_relief = m.shares_relief;
    color(slot::color, "amount", m.amount);
    record.textures[slot::parts] = static_cast<std::int32_t>(m.first);
    record.textures[slot::parts + 1] = static_cast<std::int32_t>(m.second);
  }

  void relief(const Relief& from) {
    const bool mapped = from.normal_map != TextureId::none;
    if (!mapped && from.bump == TextureId::none) return;
    record.relief = mapped ? use_texture("normal map", from.normal_map) : use_texture("bump map", from.bump);
    shader.relief = mapped ? ReliefKind::normal_map : ReliefKind::bump;
  }

 private:
  static constexpr float no_limit = std::numeric_limits<float>::max();

  static void check(std::string_view name, float value, float low = 0, float high = no_limit) {
    if (value >= low && value <= high) return;
    if (high == no_limit)
      throw Error("the material's {} is {}; expected a finite number, {} or more", name, value, low);
    throw Error("the material's {} is {}; expected {} to {}", name, value, low, high);
  }

  /// Only water is taken to overlap. Glass is often a single pane, which a ray would enter and never leave.
  static bool is_water(const FloatInput& eta) {
    return eta.texture == TextureId::none && eta.value >= 1.29f && eta.value <= 1.37f;
  }

  static MaterialStore::Medium medium_of(const ColorInput& tint) {
    const Rgb rgb = tint.texture == TextureId::none ? tint.value : Rgb{};
    return {tint.texture, rgb.x, rgb.y, rgb.z};
  }

  std::int32_t use_texture(std::string_view name, TextureId texture) {
    const auto id = static_cast<std::int32_t>(texture);
    if (id < 0 || static_cast<std::size_t>(id) >= texture_count_)
      throw Error("the material's {} is texture {}; expected one of the {} added before it", name, id, texture_count_);
    shader.textured = true;
    return id;
  }

  /// False if the input is a constant.
  bool bind_texture(int input, std::string_view name, TextureId texture) {
    if (texture == TextureId::none) return false;
    record.textures[input] = use_texture(name, texture);
    shader.textured_slots |= 1u << input;
    return true;
  }

  void set_constant(int input, float value) {
    record.constants[input] = value;
    shader.constant_slots |= 1u << input;
  }

  /// Negative channels are legal, and clamped when shading: a spectrum may lie outside the working space.
  void color(int input, std::string_view name, const ColorInput& from) {
    if (bind_texture(input, name, from.texture)) return;
    const Rgb& rgb = from.value;
    for (int channel = 0; channel < 3; ++channel) {
      if (!std::isfinite(rgb[channel]))
        throw Error("the material's {} is ({}, {}, {}); expected finite numbers", name, rgb.x, rgb.y, rgb.z);
      set_constant(input + channel, rgb[channel]);
    }
  }

  void scalar(int input, std::string_view name, const FloatInput& from, float low = 0, float high = no_limit) {
    if (bind_texture(input, name, from.texture)) return;
    check(name, from.value, low, high);
    set_constant(input, from.value);
  }

  /// An input that is left out of the shader when it is zero. True if it is in.
  bool lobe(int input, std::string_view name, const FloatInput& from) {
    if (from.texture != TextureId::none || from.value != 0) scalar(input, name, from);
    return shader.uses(input);
  }

  /// A colour that is left out of the shader when all its channels are `neutral`. True if it is in.
  bool color_unless(float neutral, int input, std::string_view name, const ColorInput& from) {
    if (from.texture != TextureId::none || from.value != splat(neutral)) color(input, name, from);
    return shader.uses(input);
  }

  void subsurface(const Subsurface& from) {
    shader.subsurface = static_cast<SubsurfaceKind>(from.form);
    shader.is_water = shader.passes_shadows = false;
    if (from.form == Subsurface::Form::coefficients) {
      color(slot::absorption_or_reflectance, "absorption", from.absorption);
      color(slot::scattering_or_distance, "scattering", from.scattering);
    } else {
      color(slot::absorption_or_reflectance, "subsurface reflectance", from.reflectance);
      color(slot::scattering_or_distance, "mean free path", from.mean_free_path);
    }
    scalar(slot::subsurface_scale, "subsurface scale", {from.scale});
    scalar(slot::phase_anisotropy, "anisotropy (g)", {from.anisotropy}, -1, 1);
  }

  void metal(const auto& m) {
    shader.fresnel = static_cast<ConductorFresnel>(m.fresnel);
    if (shader.fresnel == ConductorFresnel::complex_index) {
      color(slot::color, "k", m.k);
      color(slot::second_color, "eta", m.eta);
    } else {
      color(slot::color, "reflectance", m.reflectance);
    }
  }

  void coat(const FloatInput& eta, const FloatInput& thickness, const CoatInterior& interior) {
    scalar(slot::eta, "eta", eta, 1, highest_eta);
    scalar(slot::thickness, "thickness", thickness);
    check("coat depth", static_cast<float>(interior.max_depth), 0, CoatInterior::depth_limit);
    shader.coat_depth = static_cast<std::uint16_t>(interior.max_depth);
    shader.gains_direct_light = interior.gains_direct_light;
    if (interior.max_depth > 0 && color_unless(0, slot::haze, "coat albedo", interior.albedo))
      scalar(slot::asymmetry, "asymmetry", interior.asymmetry, -1, 1);
  }

  /// Into the slot `input` and the next, which is left out if it would be the same, unless `with_v`.
  void roughness(const Roughness& from, int input = slot::roughness, bool with_v = false) {
    FloatInput u = from.u, v = from.v;
    shader.mapping = static_cast<RoughnessMapping>(from.mapping);
    shader.isotropic = u.texture == v.texture && (u.texture != TextureId::none || u.value == v.value);
    if (u.texture == TextureId::none && v.texture == TextureId::none) {
      check("roughness", u.value);
      check("roughness", v.value);
      const Vec2 alpha = alpha_from_roughness(shader, u.value, v.value);
      shader.mapping = RoughnessMapping::alpha;
      if (std::max(alpha.x, alpha.y) < smooth_alpha) {
        shader.isotropic = true;
        return;
      }
      u.value = alpha.x;
      v.value = alpha.y;
    }
    shader.distribution = static_cast<FacetDistribution>(from.distribution);
    scalar(input, "roughness", u);
    if (with_v || !shader.isotropic) scalar(input + 1, "roughness", v);
  }

  std::size_t texture_count_;
};

/// The shader for shapes that have a colour of their own.
ShaderRecord with_bound_color(ShaderRecord shader, bool is_tinted) {
  if (shader.type == MaterialType::mix) return shader;
  if (shader.has_complex_index()) {
    shader.fresnel = ConductorFresnel::reflectance;
    shader.constant_slots &= ~(7u << slot::second_color);
    shader.textured_slots &= ~(1u << slot::second_color);
  }
  shader.constant_slots &= ~(7u << shader.main_color());
  shader.textured_slots |= 1u << shader.main_color();
  shader.textured = shader.bound = true;
  shader.has_bound_tint = is_tinted;
  return shader;
}

}  // namespace

MaterialId MaterialStore::add(const Material& material, std::size_t texture_count, const ShapeColors& shape_colors) {
  if (size() == max_materials) throw Error("the scene has more than {} materials, which is the limit", max_materials);
  const Rgb& tint = shape_colors.tint;
  if (!(std::min({tint.x, tint.y, tint.z}) >= 0 && std::isfinite(tint.x + tint.y + tint.z)))
    throw Error("the material's tint is ({}, {}, {}); expected finite numbers, 0 or more", tint.x, tint.y, tint.z);
  Packer packer(texture_count);
  packer.record.bound_tint = tint;
  std::visit(packer, material);
  packer.relief(std::visit([](const auto& m) { return m.relief; }, material));
  if (packer.shader.is_water) {
    const int next = static_cast<int>(media_.size()) + 1;
    packer.record.medium = media_.try_emplace(packer.medium, next <= max_media ? next : 0).first->second;
  }
  records_.push_back(packer.record);
  wanted_shaders_.push_back(packer.shader);
  bound_shaders_.push_back(shape_colors.used ? with_bound_color(packer.shader, tint != Rgb{1, 1, 1}) : packer.shader);
  return static_cast<MaterialId>(size() - 1);
}

void MaterialStore::finish() {
  adapt_parts();
  std::vector<ShaderRecord> wanted = wanted_shaders_;
  std::ranges::copy(std::exchange(part_shaders_, {}), std::back_inserter(wanted));
  std::ranges::copy(std::exchange(bound_shaders_, {}), std::back_inserter(wanted));
  shaders_ = wanted;
  std::ranges::sort(shaders_);
  shaders_.erase(std::unique(shaders_.begin(), shaders_.end()), shaders_.end());
  constexpr std::size_t most = std::size_t{1} << 16;
  if (shaders_.size() > most)
    throw Error("the materials combine lobes and textures in {} ways; expected at most {}", shaders_.size(), most);

  shader_of_material_.clear();
  for (const ShaderRecord& shader : wanted)
    shader_of_material_.push_back(
        static_cast<std::uint16_t>(std::ranges::lower_bound(shaders_, shader) - shaders_.begin()));

  std::vector<const MaterialRecord*> examples(shaders_.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const MaterialRecord& record = records_[i % records_.size()];
    const std::uint16_t shader = shader_of_material_[i];
    if (!examples[shader]) examples[shader] = &record;
    const MaterialRecord& example = *examples[shader];
    for (int k = 0; k < slot::count; ++k) {
      if (std::bit_cast<std::uint32_t>(record.constants[k]) != std::bit_cast<std::uint32_t>(example.constants[k]) ||
          record.textures[k] != example.textures[k])
        shaders_[shader].varying_slots |= 1u << k;
    }
  }
}

MaterialStore MaterialStore::grey() const {
  MaterialStore store;
  while (store.size() < size()) store.add(DiffuseMaterial{}, 0, {.used = false});
  store.finish();
  return store;
}

MaterialTable MaterialStore::table() const {
  return {.materials = records_.data(),
          .shader_of_material = shader_of_material_.data(),
          .material_count = static_cast<int>(shader_of_material_.size() / 2),
          .shaders = shaders_.data(),
          .shader_count = static_cast<int>(shaders_.size()),
          .albedos = &albedo_tables,
          .has_mixes = std::ranges::binary_search(shaders_, MaterialType::mix, {}, &ShaderRecord::type)};
}

}  // namespace motu
