#pragma once
#include "packed/light_records.h"
#include "packed/texture_records.h"
#include "shading/lights/light_forest.h"

namespace motu {

/// Bounds the lights from `first` up to `end`, but for those that are never to be sampled. A textured light counts for
/// the mean of a few wide lookups, and for a little even if they all find black. Shaped lamps are bounded as beams only
/// `in_world`.
std::vector<LightLeaf> bound_lights(const LightTable& lights, const TextureTable& textures, std::int32_t first,
                                    std::int32_t end, bool in_world);

}  // namespace motu
