// The parts of the island. Each is in the source file of its name.
#pragma once
#include <vector>

#include "demo/terrain.h"
#include "motu/settings.h"

namespace motu::demo {

void add_sky(Stage& stage);
void add_water(Stage& stage, const Terrain& terrain);
void add_coral(Stage& stage, const Terrain& terrain);
void add_rocks(Stage& stage, const Terrain& terrain);
void add_palms(Stage& stage, const Terrain& terrain);
void add_trees(Stage& stage, const Terrain& terrain);
void add_bushes(Stage& stage, const Terrain& terrain);
void add_grass(Stage& stage, const Terrain& terrain);
/// Strews the beach with `count` pebbles, shells and twigs.
void add_debris(Stage& stage, const Terrain& terrain, std::int64_t count);

/// The first is the default.
std::vector<Camera> make_cameras(const Terrain& terrain);

}  // namespace motu::demo
