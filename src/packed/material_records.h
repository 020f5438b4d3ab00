// Materials as the kernels read them.
#pragma once
#include <compare>
#include <cstdint>

#include "motu/vector.h"

namespace motu {

enum class MaterialType : std::uint8_t {
  diffuse,
  diffuse_transmission,
  conductor,
  dielectric,
  coated_diffuse,
  uber,  ///< Plastic too.
  substrate,
  principled,
  coated_conductor,
  thin_dielectric,
  translucent,
  phase,  ///< Of a medium. No material has it.
  hair,
  mix,  ///< A hit takes one of its parts before it is shaded.
};

/// Where a material's inputs lie. A colour takes three slots, and an input has the same place in every type.
namespace slot {
enum : std::uint8_t {
  color = 0,         ///< The reflectance or diffuse colour; a conductor's k.
  second_color = 3,  ///< The transmittance or specular colour; a conductor's eta.
  first_scalar = 6,
  roughness = first_scalar,
  roughness_v,  ///< Unused where it equals `roughness`.
  eta,
  thickness,
  sigma = first_scalar,
  scale = first_scalar,
  anisotropic = roughness_v,
  metallic = thickness,
  specular_tint,
  sheen,
  sheen_tint,
  clearcoat,
  clearcoat_gloss,
  specular_transmission,
  flatness,
  diffuse_transmission,
  count,
  mirrored = metallic,  ///< These three are `uber`'s further colours; `translucent` has two.
  refracted = mirrored + 3,
  opacity = refracted + 3,
  tint = mirrored,            ///< Of diffuse transmission.
  absorption = second_color,  ///< These are hair's.
  azimuthal_roughness = roughness_v,
  scale_tilt = thickness,
  eumelanin = scale_tilt + 1,
  pheomelanin = eumelanin + 1,
  clearance = pheomelanin + 1,
  across = clearance + 1,  ///< Where the hit lies on the fibre, from -1 to 1.
  parts = second_color,    ///< A mix has its two materials in `textures`, here and in the next place.
  // Under a dielectric.
  absorption_or_reflectance = mirrored,
  scattering_or_distance = refracted,
  subsurface_scale = opacity,
  phase_anisotropy,
  scatter_distance = second_color,  ///< Of `principled`.
  // Under a coat.
  haze = thickness + 1,  ///< The albedo of its medium.
  asymmetry = haze + 3,
  base_roughness,  ///< Of a metal.
  base_roughness_v,
};
static_assert(opacity + 3 <= count && base_roughness_v < count);
}  // namespace slot

struct MaterialRecord {
  float constants[slot::count];
  std::int32_t textures[slot::count];  ///< At the first slot of each textured input.
  std::int32_t relief;                 ///< A texture.
  std::int32_t medium;                 ///< Equal for water of the same tint; else 0.
  Rgb bound_tint;                      ///< Multiplies the colours that shapes give.
};
constexpr int max_media = 4095;
constexpr float highest_hair_eta = 10;

/// These three have the values of their namesakes in motu/materials.h.
enum class RoughnessMapping : std::uint8_t { alpha, square_root, log_polynomial };
enum class FacetDistribution : std::uint8_t { ggx, beckmann };
enum class ConductorFresnel : std::uint8_t { complex_index, reflectance, constant };

/// The first three have the values of `Subsurface::Form`.
enum class SubsurfaceKind : std::uint8_t { none, coefficients, reflectance, scatter_distance };

enum class ReliefKind : std::uint8_t { none, bump, normal_map };

/// What materials must share to be shaded in one call. Its index is the wavefront's sort key.
struct ShaderRecord {
  MaterialType type = MaterialType::diffuse;
  bool textured = false;  ///< It reads textures, for inputs or for relief.
  bool bound = false;     ///< The shape gives the texture of `main_color`.
  bool has_bound_tint = false;
  ReliefKind relief = ReliefKind::none;
  bool is_water = false;  ///< It bounds a medium whose bodies may overlap.
  bool passes_shadows = false;
  SubsurfaceKind subsurface = SubsurfaceKind::none;
  bool isotropic = true;  ///< Any tangent will do.
  bool thin = false, tinted = false;
  bool plain_lobes = false, clear_transmission = false;
  bool amplifies = false, shares_relief = false;  ///< Of a mix.
  bool may_gain = false, gains_direct_light = false;
  std::uint16_t coat_depth = 0;  ///< `CoatInterior::max_depth`.
  RoughnessMapping mapping = RoughnessMapping::alpha, base_mapping = RoughnessMapping::alpha;
  FacetDistribution distribution = FacetDistribution::ggx;
  ConductorFresnel fresnel = ConductorFresnel::complex_index;
  /// A bit for each slot that holds a constant, and for the first slot of each textured input. An input with
  /// neither is zero, and its lobe costs nothing: that tells Lambert from Oren-Nayar, and smooth from rough.
  std::uint32_t constant_slots = 0, textured_slots = 0;
  std::uint32_t varying_slots = 0;  ///< Where its materials differ. The other slots need no gather.

  MOTU_FN bool uses(int input) const { return ((constant_slots | textured_slots) >> input & 1u) != 0; }
  MOTU_FN bool has_subsurface() const { return subsurface != SubsurfaceKind::none; }
  MOTU_FN int main_color() const { return tinted ? slot::tint : is_glass() ? slot::second_color : slot::color; }
  MOTU_FN bool is_glass() const { return type == MaterialType::dielectric || type == MaterialType::thin_dielectric; }
  MOTU_FN bool has_complex_index() const {
    return (type == MaterialType::conductor || type == MaterialType::coated_conductor) &&
           fresnel == ConductorFresnel::complex_index;
  }
  MOTU_FN bool is_color(int input) const {
    if (input == slot::haze && coat_depth > 0) return true;
    if (type == MaterialType::translucent && input >= slot::mirrored) return true;
    if (type == MaterialType::dielectric && input >= slot::mirrored) return input < slot::subsurface_scale;
    return input < slot::first_scalar || ((type == MaterialType::uber || tinted) && input >= slot::mirrored);
  }
  friend auto operator<=>(const ShaderRecord&, const ShaderRecord&) = default;
};

/// A function on the unit cube, at evenly spaced knots with the first axis innermost. A word holds a knot's value in
/// its low half and the next knot's in its high half, as signed fixed point, so that one gather fetches both.
template <int... Knots>
struct Grid {
  static constexpr float unit = 1 << 14;
  std::int32_t pairs[(Knots * ...)];
};

/// Shares of the light from one direction, computed during the build. shading/materials/albedo.h defines the axes.
struct AlbedoTables {
  /// Of a GGX surface, with single scattering.
  template <class MirrorGrid, class DielectricGrid, int Sides>
  struct Specular {
    MirrorGrid mirror;                ///< Reflected when Fresnel is 1. It has no eta axis.
    DielectricGrid reflected[Sides];  ///< Arriving from the lower index, then from the higher.
    DielectricGrid scattered[Sides];  ///< Likewise, reflected or transmitted.
  };
  Specular<Grid<32, 32>, Grid<32, 24, 24>, 2> isotropic;  ///< Cosine, roughness, eta.
  /// What anisotropy adds to those. Cosine, roughness, aspect, azimuth, eta.
  Specular<Grid<16, 16, 10, 12>, Grid<14, 10, 6, 8, 8>, 1> anisotropic;

  struct Coat {
    Grid<24, 16, 24> entering;          ///< Transmitted into the coat. Cosine, roughness, eta.
    Grid<12, 12, 12, 8> inside_cosine;  ///< Of a beam that would lose as much on its way down. Also thickness.
    Grid<32, 16, 24> returning;         ///< Of the light that leaves the base, back to it. Thickness, roughness, eta.
    Grid<24, 16, 24> direct_gain;       ///< What pbrt-v4 adds to sampled light. Cosine, roughness, eta.
  };
  Coat coats[2];  ///< By `FacetDistribution`.

  /// Of a white metal under a clear coat. The cosine itself, the two axes of the layers' alphas, and eta.
  struct CoatedMetal {
    static constexpr float scale = 4;
    Grid<8, 8, 9, 11> first, second;  ///< Light that met the metal once and twice, over its lobe's albedo and `scale`.
    Grid<8, 8, 9, 11> ratio;          ///< Of the geometric series that starts with the second.
    Grid<8, 8, 9, 11> direct_gain;
  };
  CoatedMetal coated_metal;

  Grid<32, 16> clearcoat;  ///< Cosine, gloss.
  Grid<32, 16> flat;       ///< Cosine, roughness.
  Grid<32> sheen;          ///< Cosine.
};

struct MaterialTable {
  const MaterialRecord* materials = nullptr;
  const std::uint16_t* shader_of_material = nullptr;  ///< For each material, and again with a bound colour.
  int material_count = 0;
  const ShaderRecord* shaders = nullptr;
  int shader_count = 0;
  const AlbedoTables* albedos = nullptr;
  bool has_mixes = false;

  /// `bound` says that the shape has a colour of its own.
  MOTU_FN int shader_index(int material, bool bound) const {
    return shader_of_material[bound ? material_count + material : material];
  }
};

}  // namespace motu
