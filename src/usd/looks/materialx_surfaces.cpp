// Autodesk's Standard Surface 1.0.1 and OpenPBR 1.1, with the defaults of MaterialX's definitions.
#include "usd/looks/shaders.h"

namespace motu::usd::looks {
namespace {

/// What the two models call the inputs that they share.
struct LayerNames {
  const char *base, *metalness, *specular, *ior, *transmission, *subsurface, *sheen, *coat, *thin, *normal, *emission,
      *thin_film;
};

struct LayerDefaults {
  float base, base_color, roughness, subsurface_color, coat_roughness;
};

void note_if_used(const Shader& shader, const char* name, std::string_view outcome) {
  if (shader.is_connected(name) || !shader.signal(name, 0).is(0))
    shader.report(Finding::fallback, fmt::format("the principled material has no {:?}, so {}", name, outcome));
}

/// The principled material has one colour, so each lobe's is given its lobe's share of it.
void add_transmission(const Shader& shader, const LayerNames& names, Surface& surface) {
  surface.specular_transmission = shader.scalar(names.transmission, 0);
  if (surface.specular_transmission.is(0)) return;
  surface.passes_shadows = true;
  const Signal tint = shader.color("transmission_color", 1);
  surface.clear_transmission = tint.is(1) && (!surface.thin || surface.roughness.is(0));
  if (surface.clear_transmission) return;
  note_if_used(shader, "transmission_depth", "\"transmission_color\" tints the surface");
  // These models tint at each crossing, unless the colour is that at a depth. The principled one tints once for two.
  const bool tints_twice = !surface.thin && shader.signal("transmission_depth", 0).is(0);
  surface.color =
      blend(surface.color, tints_twice ? power(tint, 2) : tint, surface.specular_transmission * (1 - surface.metallic));
}

Surface layered_surface(const Shader& shader, const LayerNames& names, const LayerDefaults& usual) {
  Surface surface{.color = shader.color("base_color", usual.base_color),
                  .metallic = shader.scalar(names.metalness, 0),
                  .eta = read_index(shader, names.ior),
                  .roughness = shader.scalar("specular_roughness", usual.roughness),
                  .sheen = shader.scalar(names.sheen, 0),
                  .clearcoat = shader.scalar(names.coat, 0),
                  .thin = shader.number(names.thin, 0) != 0};
  surface.color = surface.color * shader.scalar(names.base, usual.base);

  const Signal specular = shader.scalar(names.specular, 1);
  if (const Signal tint = specular.is(0) ? specular : specular * shader.color("specular_color", 1); !tint.is(1))
    surface.specular_color = tint * head_on_reflectance(surface.eta);
  if (const Signal subsurface = shader.scalar(names.subsurface, 0); !subsurface.is(0)) {
    surface.color = blend(surface.color, shader.color("subsurface_color", usual.subsurface_color),
                          subsurface * (1 - surface.metallic));
    if (surface.thin) {
      surface.diffuse_transmission = subsurface * 0.5f;
    } else {
      note_if_used(shader, names.subsurface, "it is drawn as diffuse");
    }
  }
  add_transmission(shader, names, surface);
  if (!surface.clearcoat.is(0)) {
    surface.clearcoat_gloss = 1 - shader.scalar("coat_roughness", usual.coat_roughness);
    surface.color = surface.color * blend(1, shader.color("coat_color", 1), surface.clearcoat);
  }
  if (const Signal emission = shader.scalar(names.emission, 0); !emission.is(0))
    surface.emission = shader.color("emission_color", 1) * emission;
  if (const Output normal = shader.is_connected(names.normal) ? shader.input(names.normal) : std::nullopt) {
    if (normal->is_mapped_normal) {
      surface.normal = normal->rgb;
    } else {
      shader.network.left_out.emplace_back(shader.where(), "a normal that does not come from a normalmap node");
    }
  }
  note_if_used(shader, names.thin_film, "the film is left out");
  return surface;
}

}  // namespace

Surface standard_surface(const Shader& shader) {
  const bool is_first_version = shader.id().ends_with("_100");
  Surface surface = layered_surface(shader,
                                    {"base", "metalness", "specular", "specular_IOR", "transmission", "subsurface",
                                     "sheen", "coat", "thin_walled", "normal", "emission", "thin_film_thickness"},
                                    {.base = is_first_version ? 0.8f : 1,
                                     .base_color = is_first_version ? 1 : 0.8f,
                                     .roughness = 0.2f,
                                     .subsurface_color = 1,
                                     .coat_roughness = 0.1f});
  // Its alphas have the ratio 1 - anisotropy, and Burley's 1 - 0.9 anisotropic.
  surface.anisotropic = shader.scalar("specular_anisotropy", 0) / 0.9f;
  if (!surface.anisotropic.is(0)) note_if_used(shader, "specular_rotation", "the highlight is stretched along u");
  const Signal opacity = shader.color("opacity", 1);
  surface.presence = opacity.is_grey() ? opacity : opacity.weighted_sum({0.2126f, 0.7152f, 0.0722f});
  return surface;
}

Surface open_pbr_surface(const Shader& shader) {
  Surface surface = layered_surface(
      shader,
      {"base_weight", "base_metalness", "specular_weight", "specular_ior", "transmission_weight", "subsurface_weight",
       "fuzz_weight", "coat_weight", "geometry_thin_walled", "geometry_normal", "emission_luminance",
       "thin_film_weight"},
      {.base = 1, .base_color = 0.8f, .roughness = 0.3f, .subsurface_color = 0.8f, .coat_roughness = 0});
  surface.anisotropic = shader.scalar("specular_roughness_anisotropy", 0) / 0.9f;
  surface.presence = shader.scalar("geometry_opacity", 1);
  return surface;
}

}  // namespace motu::usd::looks
