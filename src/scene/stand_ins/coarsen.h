// The two ways to make do with fewer pieces. Each returns false, and does nothing, if there are too few to gain by it.
#pragma once
#include "scene/stand_ins/pieces.h"

namespace motu::stand_in {

/// Drops most of the foliage, and grows the rest to cover as much (Cook et al. 2007). `box` is that of their node.
bool thin(Pieces& pieces, const Box& box);

/// Collapses the edges of solid surfaces. Their borders stay, so no crack opens towards the next node.
bool simplify(Pieces& pieces, const Box& box);

}  // namespace motu::stand_in
