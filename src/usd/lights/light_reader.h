#pragma once
#include <pxr/usd/usd/prim.h>

#include "usd/lights/parameters.h"

namespace motu::usd {

/// A light's values as `LightPrim` wants them. The lookup reports an input that a shader drives, and must not outlive
/// `diagnostics`.
ParameterLookup light_parameters(const UsdPrim& light, UsdTimeCode time, Diagnostics& diagnostics);

}  // namespace motu::usd
