#pragma once
#include <pxr/usd/usd/prim.h>

#include "motu/input_log.h"
#include "usd/lights/parameters.h"

namespace motu::usd {

/// A light's values as `LightPrim` wants them. The lookup reports an input that a shader drives, and must not outlive
/// `diagnostics` or `log`.
ParameterLookup light_parameters(const UsdPrim& light, UsdTimeCode time, Diagnostics& diagnostics, InputLog& log);

}  // namespace motu::usd
