// Colours for the texels that have none of their own, so that a filtered lookup beside them finds no black.
#pragma once
#include "motu/picture.h"

namespace motu {

// These take a bake's picture, whose alpha is a `texel_is`. Each step spreads colours by one texel.

/// Enclosed texels that are much darker than their open neighbours take the colours of those, and count as open.
void fill_enclosed(Picture& map, int steps);
/// Uncovered texels take the colours of all others. Then alpha is 1, or 0 where nothing reached.
void pad_charts(Picture& map, int steps);

}  // namespace motu
