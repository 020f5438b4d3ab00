#pragma once
#include "motu/visibility.h"
#include "usd/lights/parameters.h"

namespace motu::usd {

/// What a gprim's or a light's constant primvars make of `otherwise`: motu:visibility:camera, :shadow and :bounce, or
/// else RenderMan's ri:attributes:visibility:camera, :transmission and :indirect. `primvars` is given those names.
/// Throws `Error` if one is not a number.
Visibility ray_visibility(const ParameterLookup& primvars, Visibility otherwise = {});

/// The names that `ray_visibility` may ask for.
const TfTokenVector& ray_visibility_primvars();

}  // namespace motu::usd
