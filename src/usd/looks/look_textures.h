#pragma once
#include "usd/looks/look.h"

namespace motu::usd::looks {

/// What `Appearance::color` replaces. A look's material is diffuse or principled.
inline ColorInput& main_color(Material& material) {
  if (auto* diffuse = std::get_if<DiffuseMaterial>(&material)) return diffuse->reflectance;
  return std::get<PrincipledMaterial>(material).color;
}

inline bool are_equal(const Material& a, const Material& b) {
  if (a.index() != b.index()) return false;
  if (const auto* diffuse = std::get_if<DiffuseMaterial>(&a)) return *diffuse == std::get<DiffuseMaterial>(b);
  return std::get<PrincipledMaterial>(a) == std::get<PrincipledMaterial>(b);
}

/// Calls `use(TextureId&)` with each texture that `look` names outside its `textures`. Those that go with shapes come
/// first, so that their ids stay the same while the material changes.
template <class Use>
void for_each_input(Look& look, const Use& use) {
  const auto each = [&](auto&... ids) { ((ids != TextureId::none ? void(use(ids)) : void()), ...); };
  each(look.alpha.texture);
  if (look.emission) each(look.emission->texture);
  if (look.displacement) each(look.displacement->height);
  each(main_color(look.material).texture);
  if (auto* m = std::get_if<PrincipledMaterial>(&look.material)) {
    for (FloatInput* input :
         {&m->metallic, &m->eta, &m->roughness, &m->specular_tint, &m->anisotropic, &m->sheen, &m->sheen_tint,
          &m->clearcoat, &m->clearcoat_gloss, &m->specular_transmission, &m->flatness, &m->diffuse_transmission})
      each(input->texture);
    each(m->specular_color.texture);
  }
  std::visit([&](auto& m) { each(m.relief.bump, m.relief.normal_map); }, look.material);
}

/// Without its `Appearance::material`.
inline BoundLook bound_look(const Look& look) {
  return {{.emission = look.emission, .alpha = look.alpha, .displacement = look.displacement}, look.name, look.needs};
}

}  // namespace motu::usd::looks
