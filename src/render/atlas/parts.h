// Which shapes a bake is of, and where the scene shows them.
#pragma once
#include <string>
#include <vector>

#include "motu/scene.h"
#include "motu/settings.h"

namespace motu {

/// A shape in one place of the expanded hierarchy.
struct PlacedShape {
  std::uint64_t instance;
  std::uint32_t shape, copy;
  std::string name;  ///< Its own, or else its object's, or else its material's.
};

/// Depth first. Throws `Error` if a pattern matches nothing, or there are too many.
std::vector<PlacedShape> choose_shapes(const Scene& scene, const Bake& bake);

}  // namespace motu
