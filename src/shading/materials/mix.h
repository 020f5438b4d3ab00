// A mix is never shaded. Each hit takes one of its two parts at random, and is shaded as that.
#pragma once
#include "shading/materials/bsdf.h"

namespace motu::inline MOTU_TARGET {

struct MixChoice {
  Int material;  ///< It may be a mix again.
  Color weight;  ///< The part's share over the chance of choosing it: 1 for a grey amount, and else at most 2.
};

/// `u` is uniform.
MOTU_FN MixChoice choose_part(const MaterialTable& table, const Inputs& in, Int mix, Float u, Mask active) {
  const Color second = in.color(slot::color, in.shader.amplifies ? unbounded : 1.f);
  const Color first = max(splat(1.f) - second, splat(0.f));
  const Float total = max_component(first) + max_component(second);
  const Mask takes_second = u * total < max_component(second);
  const Color chosen = select(takes_second, second, first);
  const Int word = mix * static_cast<std::int32_t>(sizeof(MaterialRecord) / 4) + select(takes_second, 1, 0);
  return {gather(table.materials->textures + slot::parts, word, active),
          chosen * (total / max(max_component(chosen), 1e-30f))};
}

}  // namespace motu::inline MOTU_TARGET
