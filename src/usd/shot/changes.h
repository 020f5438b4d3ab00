// Whether what is read of a prim differs between any two times.
#pragma once
#include <pxr/usd/usdShade/material.h>

#include "motu/input_log.h"
#include "usd/stage/inherited.h"

namespace motu::usd {

/// Of its own attributes, but for those that only place, bound or hide it. Velocities count as change.
bool contents_change(const Authored& prim);

/// Of all that makes a gprim's shape: its attributes, its subsets, inherited primvars and skinning.
bool shape_changes(const Authored& gprim, const Inherited& inherited);

enum class LookChange : std::uint8_t {
  none,
  material,  ///< Only the `Material`, which an edit can replace.
  shapes,    ///< Also what is packed with shapes: alpha, emission, displacement, or the primvars that it reads.
};
/// Translates the material at each of its time samples. `log` hears of their files.
LookChange look_change(const UsdShadeMaterial& material, InputLog& log);

}  // namespace motu::usd
