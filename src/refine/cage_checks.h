#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "motu/refine.h"

namespace motu {

/// The most corners of a face, and faces round a vertex. The time for their patches grows as the cube.
constexpr std::uint32_t max_cage_valence = 256;

/// Throws `Error` for whatever `limit_surface` cannot take, but for its size.
void check_cage(const Cage& cage, const Subdivision& subdivision);

/// Throws `Error` if a crease is not an edge. The message uses the vertex numbers of `as_given`.
void check_creases(const Cage& cage, std::span<const Subdivision::Crease> creases,
                   std::span<const Subdivision::Crease> as_given);

/// Those of `creases` that are edges of a checked cage. Throws `Error` for a negative sharpness.
std::vector<Subdivision::Crease> creases_on_edges(const Cage& cage, std::span<const Subdivision::Crease> creases);

}  // namespace motu
