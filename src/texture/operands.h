#pragma once
#include <concepts>
#include <variant>

#include "motu/textures.h"

namespace motu {

/// Calls `use` with each `TextureId` in a `Texture`, const or not, that names another texture.
template <class AnyTexture, class Use>
void for_each_operand(AnyTexture& texture, const Use& use) {
  const auto each = [&](auto&... ids) { ((ids != TextureId::none ? void(use(ids)) : void()), ...); };
  const auto of_kind = [&](auto& t) {
    using Kind = std::remove_cvref_t<decltype(t)>;
    if constexpr (std::same_as<Kind, ProductTexture> || std::same_as<Kind, MathTexture>) {
      each(t.a.texture, t.b.texture);
    } else if constexpr (std::same_as<Kind, MixTexture>) {
      each(t.a.texture, t.b.texture, t.amount.texture);
    } else if constexpr (std::same_as<Kind, CheckerTexture>) {
      each(t.even.texture, t.odd.texture);
    } else if constexpr (std::same_as<Kind, MatrixTexture>) {
      each(t.input.texture);
    } else if constexpr (std::same_as<Kind, UdimTexture>) {
      for (auto& tile : t.tiles) each(tile);
    } else if constexpr (std::same_as<Kind, DotsTexture>) {
      each(t.inside.texture, t.outside.texture);
    } else if constexpr (std::same_as<Kind, ProjectedTexture>) {
      each(t.input);
    } else {
      static_assert(std::same_as<Kind, ImageTexture> || std::same_as<Kind, PtexTexture> ||
                    std::same_as<Kind, BilinearTexture> || std::same_as<Kind, SolidTexture> ||
                    std::same_as<Kind, FacingTexture>);
    }
  };
  std::visit(of_kind, texture);
}

/// Equal textures have the same, and few others do.
inline std::size_t hash_of_texture(const Texture& texture) {
  std::size_t hash = texture.index();
  const auto mix = [&](const auto& part) { hash = 1'000'003 * hash + std::hash<std::decay_t<decltype(part)>>()(part); };
  if (const auto* image = std::get_if<ImageTexture>(&texture)) {
    mix(image->source);
    mix(image->image);
  }
  if (const auto* ptex = std::get_if<PtexTexture>(&texture)) mix(std::filesystem::hash_value(ptex->file));
  for_each_operand(texture, mix);
  return hash;
}

}  // namespace motu
