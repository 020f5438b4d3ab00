// Burley's 2015 model, layered so that it neither gains nor loses energy. From the top:
//
//   clearcoat
//   metal | solid glass | dielectric reflection
//                         thin transmission | sheen
//                                             diffuse reflection | diffuse transmission
//
// Neighbours in a row share what reaches it, and each row gets what the one above does not reflect. Lobes are scaled
// by their albedo at wo, which also restores the light that GGX metal and glass lose to multiple scattering (Turquin
// 2019). So every table is read once, when the BSDF is made; the price is that it is not reciprocal.
#pragma once
#include "shading/materials/albedo.h"
#include "shading/materials/principled_lobes.h"

namespace motu::inline MOTU_TARGET {

class PrincipledBsdf {
 public:
  MOTU_FN PrincipledBsdf(const AlbedoTables& tables, const Inputs& in, const Vec3& wo, Mask active)
      : view_(wo),
        color_(in.color(slot::color)),
        roughness_(in.scalar(slot::roughness)),
        has_clearcoat_(in.shader.uses(slot::clearcoat)),
        has_metal_(in.shader.uses(slot::metallic)),
        has_tint_(in.shader.uses(slot::specular_tint) || has_specular_color(in)),
        has_glass_(in.shader.uses(slot::specular_transmission) && !in.shader.thin),
        has_sheet_(in.shader.uses(slot::specular_transmission) && in.shader.thin),
        has_sheen_(in.shader.uses(slot::sheen)),
        has_flatness_(in.shader.uses(slot::flatness)),
        is_plain_(in.shader.plain_lobes) {
    const Float eta = in.scalar(slot::eta, 1 / highest_eta, highest_eta);
    eta_ = max(max(eta, 1.f / eta), lowest_eta);
    const Mask leaving =
        (view_.from_behind() ^ (eta < 1.f)) & has_glass_ & (in.scalar(slot::specular_transmission) > 0.f);
    // Glass is isotropic from within: total reflection in grooves gives an albedo too ragged for a table to correct.
    const Float aspect =
        in.shader.isotropic ? Float(1.f) : select(leaving, 1.f, sqrt(1.f - 0.9f * in.scalar(slot::anisotropic)));
    surface_ = Microsurface(FacetDistribution::ggx, principled_alpha(roughness_, aspect), view_.wo,
                            has_glass_ ? Scattering::reflection_and_refraction : Scattering::reflection);
    const SpecularAlbedos albedos(tables, surface_, roughness_, aspect, in.shader.isotropic);

    const Float under_clearcoat = has_clearcoat_ ? add_clearcoat(tables, in, active) : Float(1.f);
    Color light = add_specular(albedos, in, leaving, under_clearcoat, active);
    if (has_sheet_) light = add_sheet(tables, in, aspect, light, active);
    if (any(active & (max_component(light) > 0.f))) add_diffuse(tables, in, light, active);
    chance_.normalize();
  }

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const Vec3 w = view_.mirror(wi);
    const Mask above = active & (w.z > 0.f), below = active & (w.z < 0.f);
    BsdfValue result{splat(0.f), 0.f};
    if (any(above)) result = only_where(above, reflection(w));
    if (any(below)) result = select(below, transmission(w), result);
    return result;
  }

  MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    // Along u_lobe: the main facets (reflecting, then refracting), the sheet, the clearcoat, and the diffuse lobes.
    const Float facets_end = chance_.specular + chance_.glass, sheet_end = facets_end + chance_.sheet;
    const Float clearcoat_end = sheet_end + chance_.clearcoat;

    Vec3 w = sample_cosine_hemisphere(u);
    Mask crosses = (u_lobe >= clearcoat_end) & (u_lobe < clearcoat_end + chance_.diffuse_transmission);
    w.z = select(crosses, -w.z, w.z);
    Float spread = diffuse_spread;
    Mask delta = false;
    BsdfValue delta_value{splat(0.f), 0.f};

    if (const Mask chosen = active & (u_lobe < facets_end); any(chosen)) {
      const Vec3 normal = surface_.sample_normal(u, chosen);
      w = select(chosen, surface_.reflect(normal), w);
      spread = select(chosen, surface_.reflection_spread(), spread);
      delta = chosen & surface_.smooth();
      if (any(delta)) delta_value = facet_reflection(surface_.mirror_path());
      if (has_glass_) {
        const Float reflect_end = chance_.specular + chance_.glass * glass(surface_.cosine_to(normal)).reflect_chance;
        const Mask refracts = chosen & (u_lobe >= reflect_end);
        w = select(refracts, surface_.refract(normal, glass_eta_), w);
        spread = select(refracts, surface_.refraction_spread(glass_eta_), spread);
        crosses = crosses | refracts;
        if (any(delta)) delta_value = select(refracts, facet_refraction(surface_.mirror_path()), delta_value);
      }
    }
    if (const Mask chosen = active & (u_lobe >= facets_end) & (u_lobe < sheet_end); has_sheet_ && any(chosen)) {
      w = select(chosen, flip(sheet_.reflect(sheet_.sample_normal(u, chosen))), w);
      spread = select(chosen, sheet_.reflection_spread(), spread);
      crosses = crosses | chosen;
      delta = delta | (chosen & sheet_.smooth());
      delta_value = select(chosen, through_sheet(sheet_.mirror_path()), delta_value);
    }
    if (const Mask chosen = active & (u_lobe >= sheet_end) & (u_lobe < clearcoat_end); has_clearcoat_ && any(chosen)) {
      if (is_plain_) {
        const Microsurface coat = plain_coat();
        w = select(chosen, coat.reflect(coat.sample_normal(u, chosen)), w);
        spread = select(chosen, coat.reflection_spread(), spread);
      } else {
        w = select(chosen, clearcoat_.sample(view_.wo, u), w);
        spread = select(chosen, clearcoat_.spread(), spread);
      }
    }

    active = active & (crosses ^ (w.z > 0.f));
    const Vec3 wi = view_.mirror(w);
    return make_sample(wi, select(delta, delta_value, evaluate(wi, active & !delta)), active, delta,
                       select(crosses, glass_eta_, 1.f), spread, crosses & (u_lobe < sheet_end));
  }

  MOTU_FN Mask scatters() const {
    return (chance_.diffuse + chance_.clearcoat > 0.f) | !surface_.smooth() | transmits();
  }
  MOTU_FN Mask transmits() const {
    Float chance = chance_.diffuse_transmission + select(surface_.smooth(), 0.f, chance_.glass);
    if (has_sheet_) chance += select(sheet_.smooth(), 0.f, chance_.sheet);
    return chance > 0.f;
  }

  /// The light that reaches a subsurface base, which takes the place of the diffuse lobes.
  MOTU_FN Color entering() const { return entering_; }

  /// What specular transmission lets through, before Fresnel.
  static MOTU_FN Color transmission_tint(const AlbedoTables& tables, const Inputs& in, Float cosine, Mask active) {
    const Color color = transmission_color(in);
    Float light = (1.f - in.scalar(slot::metallic)) * in.scalar(slot::specular_transmission);
    if (in.shader.uses(slot::clearcoat)) light *= 1.f - clearcoat_albedo(tables, in, cosine, active);
    return (in.shader.thin ? color : per_crossing(color)) * light;
  }

 private:
  /// The floor on its roughness keeps a plain coat from being a delta lobe.
  static constexpr float plain_coat_eta = 1.5f, least_coat_roughness = 0.04f;

  /// Of sampling each lobe. They start as albedos.
  struct Chances {
    Float specular = 0.f, glass = 0.f, sheet = 0.f, clearcoat = 0.f, diffuse = 0.f, diffuse_transmission = 0.f;

    MOTU_FN void normalize() {
      const Float scale = 1.f / max(specular + glass + sheet + clearcoat + diffuse + diffuse_transmission, 1e-30f);
      specular *= scale, glass *= scale, sheet *= scale, clearcoat *= scale;
      diffuse *= scale, diffuse_transmission *= scale;
    }
  };

  struct GlassFacet {
    Color reflected, refracted;
    Float reflect_chance;
  };

  static MOTU_FN bool has_specular_color(const Inputs& in) {
    return in.shader.uses(slot::second_color) && !in.shader.has_subsurface();
  }

  static MOTU_FN Vec3 flip(const Vec3& w) { return {w.x, w.y, -w.z}; }

  static MOTU_FN Color transmission_color(const Inputs& in) {
    return in.shader.clear_transmission ? splat(1.f) : in.color(slot::color);
  }

  /// Light crosses a solid's surface twice.
  static MOTU_FN Color per_crossing(const Color& color) { return {sqrt(color.x), sqrt(color.y), sqrt(color.z)}; }

  /// As if it were smooth. Not inlined, or it would change how the water's own Fresnel term is fused, and so rounded.
  [[gnu::noinline]] static MOTU_FN Float plain_coat_albedo(Float cosine) {
    return fresnel_dielectric(cosine, plain_coat_eta);
  }

  static MOTU_FN Float clearcoat_albedo(const AlbedoTables& tables, const Inputs& in, Float cosine, Mask active) {
    if (in.shader.plain_lobes) return in.scalar(slot::clearcoat) * plain_coat_albedo(cosine);
    return in.scalar(slot::clearcoat) *
           interpolate(tables.clearcoat, {axis::of_cosine(cosine), in.scalar(slot::clearcoat_gloss)}, active);
  }

  /// Made afresh for each use, so that other materials do not carry it.
  MOTU_FN Microsurface plain_coat() const {
    return {FacetDistribution::ggx, principled_alpha(coat_roughness_, 1.f), view_.wo};
  }

  MOTU_FN Clearcoat::Value coat_reflection(const Vec3& wi) const {
    if (!is_plain_) return clearcoat_.evaluate(view_.wo, wi);
    const FacetPath path = plain_coat().reflection(wi);
    return {fresnel_dielectric(path.cosine, plain_coat_eta) * path.pdf * path.weight, path.pdf};
  }

  /// Between white and the colour at a luminance of 1.
  MOTU_FN Color tint(Float amount) const {
    const Float brightness = luminance(color_);
    return select(brightness > 1e-20f, lerp(splat(1.f), color_ / brightness, amount), splat(1.f));
  }

  /// Tinting scales what a dielectric facet lets through, so the reflection turns white at grazing angles. `whole` is
  /// what would be reflected if Fresnel were 1.
  MOTU_FN Color tinted(Float reflected, Float whole, const Color& passing) const {
    if (!has_tint_) return splat(reflected);
    return max((splat(1.f) - passing) * whole + passing * reflected, splat(0.f));
  }

  // Each `add_` function sets up a row of lobes, given the light that reaches it, and returns what goes on.

  MOTU_FN Float add_clearcoat(const AlbedoTables& tables, const Inputs& in, Mask active) {
    clearcoat_scale_ = in.scalar(slot::clearcoat);
    if (is_plain_) {
      coat_roughness_ = max(1.f - in.scalar(slot::clearcoat_gloss), least_coat_roughness);
      const Microsurface coat = plain_coat();
      const SpecularAlbedos albedos(tables, coat, coat_roughness_, 1.f, true);
      chance_.clearcoat = clearcoat_scale_ * albedos.reflected(0, plain_coat_eta, active);
    } else {
      clearcoat_ = Clearcoat(in.scalar(slot::clearcoat_gloss));
      chance_.clearcoat = clearcoat_albedo(tables, in, view_.wo.z, active);
    }
    return 1.f - chance_.clearcoat;
  }

  MOTU_FN Color add_specular(const SpecularAlbedos& albedos, const Inputs& in, Mask leaving, Float light, Mask active) {
    const Color one = splat(1.f);
    const Float single = has_metal_ || has_tint_ ? albedos.mirror(active) : Float(1.f);
    if (has_tint_) {
      const Float head_on = sqr((eta_ - 1.f) / (eta_ + 1.f));
      const Color wanted =
          has_specular_color(in) ? in.color(slot::second_color) : tint(in.scalar(slot::specular_tint)) * head_on;
      passing_ = (one - min(wanted, one)) / (1.f - head_on);
    }
    // The floors on chances keep a lobe in reach where its estimate rounds to 0.
    if (has_metal_) {
      const Float metal = light * in.scalar(slot::metallic);
      metal_scale_ = (one + color_ * (1.f / single - 1.f)) * metal;
      chance_.specular = metal * max(average(fresnel_schlick(view_.wo.z, color_)), 1e-3f);
      light -= metal;
    }
    if (has_glass_) {
      const Float glass_share = light * in.scalar(slot::specular_transmission);
      add_glass(albedos, transmission_color(in), leaving, glass_share, active);
      light -= glass_share;
    }

    dielectric_scale_ = light;
    const Color reflected = tinted(albedos.reflected(0, eta_, active & (light > 0.f)), single, passing_);
    chance_.specular += light * max(average(reflected), 1e-4f);
    return max(one - reflected, splat(0.f)) * light;
  }

  MOTU_FN void add_glass(const SpecularAlbedos& albedos, const Color& color, Mask leaving, Float light, Mask active) {
    glass_eta_ = select(leaving, 1.f / eta_, eta_);
    glass_passing_ = select(leaving, splat(1.f), passing_);
    glass_color_ = per_crossing(color);
    const Float kept =
        select(leaving, albedos.scattered(1, eta_, active & leaving), albedos.scattered(0, eta_, active & !leaving));
    glass_scale_ = light / max(kept, 0.01f);
    const GlassFacet flat = glass(view_.wo.z);
    chance_.glass = light * average(flat.reflected + flat.refracted);
  }

  /// A thin sheet refracts twice, so light goes on straight, blurred like a reflection from a rougher surface.
  MOTU_FN Color add_sheet(const AlbedoTables& tables, const Inputs& in, Float aspect, const Color& light, Mask active) {
    const Float roughness = in.shader.clear_transmission ? Float(0.f) : min((0.65f * eta_ - 0.35f) * roughness_, 1.f);
    sheet_ = Microsurface(FacetDistribution::ggx, principled_alpha(roughness, aspect), view_.wo);
    const Float amount = in.scalar(slot::specular_transmission);
    const Color transmitted = light * transmission_color(in) * amount;
    sheet_scale_ = transmitted / SpecularAlbedos(tables, sheet_, roughness, aspect, in.shader.isotropic).mirror(active);
    chance_.sheet = average(transmitted);
    return light * (1.f - amount);
  }

  MOTU_FN void add_diffuse(const AlbedoTables& tables, const Inputs& in, Color light, Mask active) {
    const Float cosine = axis::of_cosine(view_.wo.z);
    if (has_sheen_) {
      const Float albedo = max(interpolate(tables.sheen, {cosine}, active), 1e-4f);
      const Color reflected = saturate(tint(in.scalar(slot::sheen_tint)) * (in.scalar(slot::sheen) * albedo));
      sheen_scale_ = light * reflected / albedo;
      chance_.diffuse = average(light * reflected);
      light *= splat(1.f) - reflected;
    }
    if (in.shader.has_subsurface()) {
      entering_ = light;
      return;
    }
    Float albedo = is_plain_ ? Float(1.f) : burley_diffuse_albedo(view_.wo.z, roughness_);
    if (has_flatness_) {
      flatness_ = in.scalar(slot::flatness);
      albedo = lerp(albedo, interpolate(tables.flat, {cosine, roughness_}, active), flatness_);
    }
    const Float passes = in.scalar(slot::diffuse_transmission);
    const Color reflected = light * color_ * (1.f - passes);
    diffuse_scale_ = reflected / albedo;
    diffuse_transmittance_ = light * color_ * passes;
    chance_.diffuse += average(reflected);
    chance_.diffuse_transmission = average(diffuse_transmittance_);
  }

  MOTU_FN GlassFacet glass(Float cosine) const {
    const Float fresnel = fresnel_dielectric(cosine, glass_eta_);
    const Color reflected = tinted(fresnel, 1.f, glass_passing_);
    const Color refracted = glass_passing_ * glass_color_ * (1.f - fresnel);
    return {reflected, refracted, share(average(reflected), average(refracted))};
  }

  MOTU_FN BsdfValue facet_reflection(const FacetPath& path) const {
    Color color = tinted(fresnel_dielectric(path.cosine, eta_), 1.f, passing_) * dielectric_scale_;
    if (has_metal_) color += metal_scale_ * fresnel_schlick(path.cosine, color_);
    Float chance = chance_.specular;
    if (has_glass_) {
      const GlassFacet facet = glass(path.cosine);
      color += facet.reflected * glass_scale_;
      chance += chance_.glass * facet.reflect_chance;
    }
    return {color * (path.pdf * path.weight), chance * path.pdf};
  }

  MOTU_FN BsdfValue facet_refraction(const FacetPath& path) const {
    const GlassFacet facet = glass(path.cosine);
    return {facet.refracted * (glass_scale_ * path.pdf * path.weight / sqr(glass_eta_)),
            chance_.glass * (1.f - facet.reflect_chance) * path.pdf};
  }

  MOTU_FN BsdfValue through_sheet(const FacetPath& path) const {
    return {sheet_scale_ * (path.pdf * path.weight), chance_.sheet * path.pdf};
  }

  MOTU_FN BsdfValue reflection(const Vec3& wi) const {
    const Vec3& wo = view_.wo;
    BsdfValue sum = facet_reflection(surface_.reflection(wi));

    Float shape = is_plain_ ? Float(1.f) : burley_diffuse(wo, wi, roughness_);
    if (has_flatness_) shape = lerp(shape, burley_flat(wo, wi, roughness_), flatness_);
    Color diffuse = diffuse_scale_ * shape;
    if (has_sheen_) diffuse += sheen_scale_ * burley_sheen(wo, wi);
    const Float density = wi.z * inv_pi;
    sum.value += diffuse * density;
    sum.pdf += chance_.diffuse * density;

    if (has_clearcoat_) {
      const Clearcoat::Value coat = coat_reflection(wi);
      sum.value += splat(clearcoat_scale_ * coat.value);
      sum.pdf += chance_.clearcoat * coat.pdf;
    }
    return sum;
  }

  MOTU_FN BsdfValue transmission(const Vec3& wi) const {
    if (has_glass_) return facet_refraction(surface_.refraction(wi, glass_eta_));
    const Float density = -wi.z * inv_pi;
    const BsdfValue diffuse{diffuse_transmittance_ * density, chance_.diffuse_transmission * density};
    if (!has_sheet_) return diffuse;
    const BsdfValue sheet = through_sheet(sheet_.reflection(flip(wi)));
    return {diffuse.value + sheet.value, diffuse.pdf + sheet.pdf};
  }

  View view_;
  Color color_;
  Float roughness_;
  bool has_clearcoat_, has_metal_, has_tint_, has_glass_, has_sheet_, has_sheen_, has_flatness_, is_plain_;
  Chances chance_;

  Microsurface surface_;
  Float eta_;                   ///< Above 1: opaque and thin surfaces look the same from both sides.
  Color passing_ = splat(1.f);  ///< See `tinted`.
  Float dielectric_scale_;
  Color diffuse_scale_{}, diffuse_transmittance_{}, entering_{};

  // Read only under their `has_` flags, but for `glass_eta_`.
  Float glass_eta_ = 1.f;  ///< The far side's index over the viewer's.
  Float glass_scale_{}, clearcoat_scale_{}, coat_roughness_{}, flatness_{};
  Color metal_scale_{}, glass_passing_{}, glass_color_{}, sheet_scale_{}, sheen_scale_{};
  Microsurface sheet_{};
  Clearcoat clearcoat_{};
};

}  // namespace motu::inline MOTU_TARGET
