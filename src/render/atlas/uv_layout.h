// Laying surfaces out by their uvs.
#pragma once
#include <set>

#include "render/atlas/chart.h"

namespace motu {

/// Of the uvs that a facet is drawn with, in the order of its stored corners.
Corners uvs_of(const Surfaces& surfaces, const SurfacePart& part, const Facet& facet);

/// These throw `Error` if a part has no uvs, and the second also if they overlap.
std::set<int> udim_tiles_of(const Surfaces& surfaces, std::span<const SurfacePart> parts);
std::vector<Chart> lay_out_uvs(const Surfaces& surfaces, std::span<const SurfacePart> parts, std::optional<int> udim,
                               int width, int height);

}  // namespace motu
