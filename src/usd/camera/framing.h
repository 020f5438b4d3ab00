// What UsdRenderSettingsBase says of a picture's pixels.
#pragma once
#include "motu/settings.h"
#include "usd/lights/parameters.h"

namespace motu::usd {

/// Gives `settings` the `resolution`, `pixelAspectRatio` and `dataWindowNDC` of `base`, or keeps its size if there is
/// none, and conforms its camera's window to them. Throws `Error`, without a place, if a value is out of range.
void apply_framing(const Parameters& base, RenderSettings& settings);

}  // namespace motu::usd
