// The closed set of materials. All but `PrincipledMaterial` keep pbrt's look, lost energy included.
// docs/materials.md gives the range of each input.
#pragma once
#include <cstdint>
#include <variant>

#include "motu/textures.h"

namespace motu {

enum class MaterialId : std::int32_t {};

/// Microfacet roughness along the surface's u and v directions. An alpha under 0.001 is a perfect mirror.
struct Roughness {
  /// How `u` and `v` become the distribution's alpha.
  enum class Mapping : std::uint8_t { alpha, square_root /* pbrt-v4 */, log_polynomial /* pbrt-v3 */ };
  enum class Distribution : std::uint8_t { ggx, beckmann };

  FloatInput u, v;
  Mapping mapping = Mapping::alpha;
  Distribution distribution = Distribution::ggx;
};

/// Detail that changes only the shading normal. The normal map wins if there are both.
struct Relief {
  TextureId bump = TextureId::none;        ///< A height along the normal, in world units.
  TextureId normal_map = TextureId::none;  ///< 0 to 1 stands for -1 to 1 along dp/du, across it, and along the normal.

  friend bool operator==(const Relief&, const Relief&) = default;
};

/// pbrt-v4's `diffuse` and pbrt-v3's `matte`.
struct DiffuseMaterial {
  ColorInput reflectance{{0.5f, 0.5f, 0.5f}};
  FloatInput sigma;  ///< Oren-Nayar slope deviation in degrees; 0 is Lambertian.
  Relief relief;
  bool may_gain = false;  ///< A reflectance over 1 is not clamped, as in pbrt-v3.

  friend bool operator==(const DiffuseMaterial&, const DiffuseMaterial&) = default;
};

struct DiffuseTransmissionMaterial {
  ColorInput reflectance{{0.25f, 0.25f, 0.25f}}, transmittance{{0.25f, 0.25f, 0.25f}};
  float scale = 1;
  bool tinted = false;  ///< `Appearance::color` multiplies both colours, instead of replacing the reflectance.
  Relief relief;
};

/// pbrt-v4's `conductor` and pbrt-v3's `metal` and `mirror`.
struct ConductorMaterial {
  enum class Fresnel : std::uint8_t {
    complex_index,  ///< From `eta` and `k`.
    reflectance,    ///< From `reflectance` at normal incidence, with an eta of 1.
    constant,       ///< `reflectance` at every angle.
  };
  Fresnel fresnel = Fresnel::reflectance;
  ColorInput eta{{1, 1, 1}}, k, reflectance{{0.9f, 0.9f, 0.9f}};
  Roughness roughness;
  Relief relief;
};

/// What lies under a surface. Light that enters walks through it at random, until it leaves by the same material.
struct Subsurface {
  enum class Form : std::uint8_t {
    none,
    coefficients,  ///< From `absorption` and `scattering`, for each unit of length in the world.
    reflectance,   ///< From the `reflectance` of a thick slab, and the `mean_free_path` in world units.
  };
  Form form = Form::none;
  ColorInput absorption, scattering{{1, 1, 1}};
  ColorInput reflectance{{0.5f, 0.5f, 0.5f}}, mean_free_path{{1, 1, 1}};
  float scale = 1;       ///< Multiplies both coefficients, or the mean free path.
  float anisotropy = 0;  ///< As for a `Medium`.
};

/// pbrt-v4's `dielectric` and pbrt-v3's `glass`. `eta` is the index behind the surface over that in front.
struct DielectricMaterial {
  FloatInput eta{1.5f};
  ColorInput reflectance{{1, 1, 1}}, transmittance{{1, 1, 1}};
  Roughness roughness;
  /// Shadow rays go straight through, tinted, so that the sun reaches a sea floor. Caustics give way to that light.
  bool passes_shadows = false;
  Relief relief;
  bool thin = false;  ///< pbrt-v4's `thindielectric`: a pane with two faces, which bends no light. It is never rough.
  Subsurface subsurface;
};

/// What befalls light between a coat and its base.
struct CoatInterior {
  static constexpr int depth_limit = 256;

  ColorInput albedo;     ///< The share of what the medium stops that it scatters.
  FloatInput asymmetry;  ///< Henyey and Greenstein's g, -1 to 1.
  int max_depth = 10;    ///< Light is lost that needs more flights than this to get out.
  /// Under a rough coat, sampled lights are brighter than bounced light, as they are in pbrt-v4.
  bool gains_direct_light = false;
};

/// A diffuse base under a dielectric coat, whose medium has an optical depth of `thickness`.
struct CoatedDiffuseMaterial {
  ColorInput reflectance{{0.5f, 0.5f, 0.5f}};
  Roughness roughness;
  FloatInput eta{1.5f}, thickness{0.01f};
  Relief relief;
  CoatInterior interior;
};

/// A metal under such a coat. Its first members are a conductor's, as they are in air. Both layers must be GGX.
struct CoatedConductorMaterial {
  ConductorMaterial::Fresnel fresnel = ConductorMaterial::Fresnel::reflectance;
  ColorInput eta{{1, 1, 1}}, k, reflectance{{0.9f, 0.9f, 0.9f}};
  Roughness roughness, coat_roughness;
  FloatInput coat_eta{1.5f}, thickness{0.01f};
  Relief relief;
  CoatInterior interior;
};

/// pbrt-v3's `translucent`: a diffuse sheet plus rough glass of index 1.5. `reflectance` scales what both reflect, and
/// `transmittance` what both let through.
struct TranslucentMaterial {
  ColorInput diffuse{{0.25f, 0.25f, 0.25f}}, specular{{0.25f, 0.25f, 0.25f}};
  ColorInput reflectance{{0.5f, 0.5f, 0.5f}}, transmittance{{0.5f, 0.5f, 0.5f}};
  Roughness roughness{{0.1f}, {0.1f}};
  Relief relief;
};

/// pbrt-v3's `plastic`: the sum of a diffuse and a glossy lobe.
struct PlasticMaterial {
  ColorInput diffuse{{0.25f, 0.25f, 0.25f}}, specular{{0.25f, 0.25f, 0.25f}};
  Roughness roughness{{0.1f}, {0.1f}};
  Relief relief;
};

/// pbrt-v3's `substrate`: Ashikhmin and Shirley's blend.
struct SubstrateMaterial {
  ColorInput diffuse{{0.5f, 0.5f, 0.5f}}, specular{{0.5f, 0.5f, 0.5f}};
  Roughness roughness{{0.1f}, {0.1f}};
  Relief relief;
};

/// pbrt-v3's `uber`: plastic, plus a smooth reflection and refraction. What is not `opacity` goes straight through,
/// though it casts a full shadow.
struct UberMaterial {
  ColorInput diffuse{{0.25f, 0.25f, 0.25f}}, specular{{0.25f, 0.25f, 0.25f}}, reflectance, transmittance;
  ColorInput opacity{{1, 1, 1}};
  Roughness roughness{{0.1f}, {0.1f}};
  FloatInput eta{1.5f};
  Relief relief;
};

/// Burley's 2015 parameters and lobes, arranged so that it neither gains nor loses energy.
struct PrincipledMaterial {
  ColorInput color{{0.5f, 0.5f, 0.5f}};
  FloatInput metallic, eta{1.5f}, roughness{0.5f}, specular_tint, anisotropic;
  FloatInput sheen, sheen_tint{0.5f}, clearcoat, clearcoat_gloss{1}, specular_transmission;
  bool thin = false;
  FloatInput flatness;                    ///< Acts only when `thin`.
  FloatInput diffuse_transmission{0.5f};  ///< The share of diffuse light that passes, 0 to 1. Acts only when `thin`.
  bool passes_shadows = false;            ///< As for a dielectric, by `specular_transmission`.
  Relief relief;

  // For USD's and MaterialX's surfaces.
  /// The diffuse lobe is Lambertian, and the clearcoat is GGX at full strength with a roughness of 1 - its gloss.
  bool plain_lobes = false;
  bool clear_transmission = false;  ///< Specular transmission is not tinted by `color`, nor blurred if `thin`.
  /// If so, `specular_color` is what the dielectric reflects head-on, whatever `eta` and `specular_tint` say.
  bool has_specular_color = false;
  ColorInput specular_color{{0.04f, 0.04f, 0.04f}};

  /// Unless it is black, the diffuse light travels about this far under the surface, in world units. It does not act
  /// when `thin`, and cannot go with `has_specular_color`.
  ColorInput scatter_distance;

  friend bool operator==(const PrincipledMaterial&, const PrincipledMaterial&) = default;
};

/// pbrt's `hair`: a fibre along dp/du, which v crosses from 0 to 1 (Chiang et al. 2016).
struct HairMaterial {
  enum class Pigment : std::uint8_t {
    melanin,      ///< From the concentrations `eumelanin` (brown to black) and `pheomelanin` (red).
    absorption,   ///< From `absorption`, the optical depth of one radius.
    reflectance,  ///< From `reflectance`, roughly the colour of a mass of this hair.
  };
  Pigment pigment = Pigment::melanin;
  FloatInput eumelanin{1.3f}, pheomelanin;
  ColorInput absorption, reflectance{{0.5f, 0.5f, 0.5f}};
  FloatInput eta{1.55f};
  FloatInput roughness{0.3f}, azimuthal_roughness{0.3f};  ///< Along the fibre, and around it; 0 to 1.
  FloatInput scale_tilt{2};                               ///< In degrees.
  /// A ray that leaves a curve starts this many widths off it in each axis, or just clear of it if that is further.
  /// pbrt-v4's 1 and pbrt-v3's 2 let more light through dense hair.
  float clearance = 0;
  Relief relief;
};

/// Of a `MixMaterial`, where each mix among them counts as its own parts.
constexpr int max_mix_parts = 256;

/// pbrt's `mix`. Its parts are materials that were added before it. They take a shape's own colour as they would alone,
/// but do not pass shadows.
struct MixMaterial {
  MaterialId first{}, second{};
  ColorInput amount{{0.5f, 0.5f, 0.5f}};  ///< The share of `second`. What it leaves of 1 is that of `first`.
  bool amplifies = false;                 ///< An amount over 1 brightens `second`, instead of counting as 1.
  bool shares_relief = false;             ///< Both parts take `relief` in place of their own. Otherwise it is unused.
  Relief relief;
};

using Material =
    std::variant<DiffuseMaterial, DiffuseTransmissionMaterial, ConductorMaterial, DielectricMaterial,
                 CoatedDiffuseMaterial, PlasticMaterial, SubstrateMaterial, UberMaterial, PrincipledMaterial,
                 CoatedConductorMaterial, TranslucentMaterial, HairMaterial, MixMaterial>;

/// What a material makes of the colours that its shapes bring (`Appearance::color`).
struct ShapeColors {
  bool used = true;  ///< If not, its own colour shows.
  Rgb tint{1, 1, 1};
};

}  // namespace motu
