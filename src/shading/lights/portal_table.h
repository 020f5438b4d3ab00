// Builds what portal.h reads.
#pragma once
#include <cstdint>
#include <functional>
#include <vector>

#include "motu/lights.h"
#include "packed/light_records.h"

namespace motu {

/// Without its table of sums, which is to have `cells` on a side. Throws `Error` if it has no area or is not finite.
PortalRecord portal_record(const Portal& portal, int cells);

/// Appends the table for a sky with this brightness in each unit direction of the world. That is looked up, by many
/// threads, at the corners, middles and centre of each cell.
void append_portal_sums(PortalRecord& portal, const std::function<float(const Vec3f&)>& brightness,
                        std::vector<std::uint32_t>& words);

}  // namespace motu
