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
    } else {
      static_assert(std::same_as<Kind, ImageTexture> || std::same_as<Kind, PtexTexture>);
    }
  };
  std::visit(of_kind, texture);
}

}  // namespace motu
