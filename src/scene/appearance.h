// What the builder and edits both make of an `Appearance`.
#pragma once
#include <cmath>
#include <utility>

#include "motu/error.h"
#include "motu/scene_sink.h"
#include "packed/scene_view.h"

namespace motu {

/// Throws `Error` unless it is none, or is in a scene with that many.
inline void check_texture(TextureId texture, std::size_t textures) {
  const auto index = static_cast<std::int32_t>(texture);
  if (texture != TextureId::none && static_cast<std::size_t>(index) >= textures)
    throw Error("there is no texture {}", index);
}

inline void check_texture(const Light& light, std::size_t textures) {
  if (const auto* point = std::get_if<PointLight>(&light)) check_texture(point->shaping.profile, textures);
}

inline void check_medium(MediumId medium, int media) {
  const auto index = static_cast<std::int32_t>(medium);
  if (index < -1 || index >= media) throw Error("there is no medium {}", index);
}

/// Throws `Error` unless it can be used in a scene with that many materials, textures and media.
inline void check_appearance(const Appearance& appearance, std::size_t materials, std::size_t textures, int media) {
  for (const MediumId medium : {appearance.media.front, appearance.media.back}) check_medium(medium, media);
  const auto material = static_cast<std::int32_t>(appearance.material);
  if (static_cast<std::size_t>(material) >= materials) throw Error("there is no material {}", material);
  if (appearance.subdivision || appearance.displacement)
    throw Error("the shape is to be subdivided or displaced, which only a Refiner can do");
  if (std::isnan(appearance.alpha.value)) throw Error("the shape's alpha is NaN; expected 0 to 1");
  for (const TextureId texture : {appearance.color, appearance.alpha.texture}) check_texture(texture, textures);
  if (const auto& emission = appearance.emission)
    for (const TextureId texture : {emission->texture, emission->shaping.profile}) check_texture(texture, textures);
}

/// Leaves no alpha but a texture, which `TextureId texture_of(const Texture&, float value)` makes for a constant one.
template <class TextureOf>
void resolve_alpha(Appearance& appearance, const TextureOf& texture_of) {
  const float value = std::exchange(appearance.alpha.value, 1.f);
  if (appearance.alpha.texture != TextureId::none || value >= 1) return;
  // As in pbrt-v4, a constant alpha of zero hides a lamp and does not put it out.
  if (value <= 0) appearance.visibility = invisible;
  if (value > 0) appearance.alpha.texture = texture_of(ProductTexture{{Rgb{1, 1, 1} * value}, {{1, 1, 1}}}, value);
}

/// Tells `view` what a shape needs of it, once its alpha is resolved.
inline void note_appearance(const Appearance& appearance, SceneView& view) {
  view.note_controls(appearance.visibility, appearance.lit_by);
  view.has_emitting_surfaces |= appearance.emission && appearance.visibility.any();
  view.has_hollow_shapes |= appearance.media.hollow;
  view.has_cut_outs |= appearance.alpha.texture != TextureId::none;
}

}  // namespace motu
