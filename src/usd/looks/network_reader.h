#pragma once
#include <pxr/imaging/hd/material.h>
#include <pxr/usd/usdShade/material.h>

#include <vector>

#include "motu/input_log.h"

namespace motu::usd {

struct MaterialNetworks {
  std::vector<pxr::HdMaterialNetwork2> networks;  ///< For each of `material_contexts` that has a surface.
  bool might_vary = false;                        ///< Some input has time samples.
};

/// As UsdImaging would give them to Hydra: connections to the inputs of materials and node graphs have become values.
MaterialNetworks read_networks(const pxr::UsdShadeMaterial& material, pxr::UsdTimeCode time, InputLog& log);

}  // namespace motu::usd
