#pragma once
#include <pxr/usd/usd/prim.h>

#include <set>

#include "motu/aov.h"
#include "motu/diagnostics.h"
#include "usd/values.h"

namespace motu::usd {

/// The layers that a RenderProduct's vars ask for, besides colour and alpha. One that motu lacks is reported.
std::set<Aov> layers_of_product(const UsdPrim& product, Diagnostics& diagnostics);

/// Its `productName`, or else its own name. In a time sample of it, that sample's frame number becomes `#`s.
std::string file_of_product(const UsdPrim& product, UsdTimeCode time);

/// The prims that a relationship leads to. A target that is not of `type` is reported and left out.
std::vector<UsdPrim> targets_of(const UsdPrim& prim, const TfToken& relationship, const TfType& type,
                                Diagnostics& diagnostics);

}  // namespace motu::usd
