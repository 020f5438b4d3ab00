// The sea's refracting surface, and the foam on it.
#include "demo/model.h"
#include "demo/parts.h"

namespace motu::demo {
namespace {

constexpr float tile_size = 32;

/// Repeats in each unit of `u` and `v`.
float ripples(const Noise& noise, float u, float v) {
  // Whole-number shears keep the period, draw the crests out, and hide the lattice.
  return 0.055f * noise.tiled(u + v, u - v, 4) + 0.042f * noise.tiled(2 * u + v, v, 8) +
         0.024f * noise.tiled(u + v, 2 * v - u, 16) + 0.008f * noise.tiled(u, v + u, 64);
}

/// Tiles differ in the middle and agree along their edges, so that they join in any order.
std::vector<ObjectId> make_tiles(Stage& stage) {
  const MaterialId water = stage.sink().add_material(DielectricMaterial{.eta = {1.33f}}, "water");
  const Noise shared = stage.noise("ripples");
  const int cells = scaled(256, stage.detail().grain);
  return stage.variants("water", scaled(2, stage.detail().fineness), [&](Model& model, Random& random) {
    const Noise own(random.bits());
    model.surface(water, cells, cells, [&](float u, float v) {
      const float middle = ramp(0.5f, 0.4f, std::abs(u - 0.5f)) * ramp(0.5f, 0.4f, std::abs(v - 0.5f));
      return Vec3f{u * tile_size, mix(ripples(shared, u, v), ripples(own, u, v), middle), v * tile_size};
    });
  });
}

/// Square rings of tiles, each three times the size of the one within.
void add_surface(Stage& stage) {
  const std::vector<ObjectId> tiles = make_tiles(stage);
  Random random = stage.random("tiles");
  for (int size = 1; 9 * tile_size * static_cast<float>(size) <= world_radius; size *= 3)
    for (int row = -9; row < 9; ++row)
      for (int column = -9; column < 9; ++column) {
        if (size > 1 && row >= -3 && row < 3 && column >= -3 && column < 3) continue;
        const Vec3f corner = Vector3<int>{column * size, 0, row * size}.as<float>() * tile_size;
        stage.place(random.pick(tiles), {.position = corner, .size = static_cast<float>(size)});
      }
}

void add_foam(Stage& stage, const Terrain& terrain) {
  const MaterialId white = stage.matte("foam", {0.52f, 0.54f, 0.56f});
  const std::vector<ObjectId> froth = stage.variants("foam", 3, [&](Model& model, Random& random) {
    for (int i = 0; i < 24; ++i) {
      const Vec3f centre = random.direction() * Vec3f{1, 0.05f, 1};
      const float radius = random.in(0.08f, 0.26f);
      model.ball(white, 3, [&](const Vec3f& p) { return centre + p * Vec3f{radius, 0.4f * radius, radius}; });
    }
  });

  const Detail& detail = stage.detail();
  const Noise noise = stage.noise("lace");
  Random random = stage.random("foam");
  for (int left = scaled(14'000, detail.density); left > 0;) {  // Lace where the last wave ran up the beach.
    const float along = near_cove(random, 170);
    const Vec3f floor = terrain.on_shore(along, random.in(-3, 1.5f));
    const float edge = floor.y - 0.035f * noise(floor.x / 3, floor.z / 3) - 0.02f;
    const float lace = ramp(-0.25f, 0, edge) * ramp(0.1f, 0, std::abs(noise(floor.x * 1.3f, floor.z * 0.7f)));
    if (edge > 0.015f || !random.chance(edge > -0.01f ? 0.7f : lace)) continue;
    const Pose pose{{floor.x, std::max(floor.y, 0.035f), floor.z},
                    heading(random.unit()),
                    (0.08f + std::abs(along) / 500) / std::max(detail.fineness, 1.f)};
    stage.place(random.pick(froth), pose);
    --left;
  }
  for (int left = scaled(5'000, detail.density); left > 0;) {  // Breakers on the reef.
    const float along = random.in(0, terrain.reef().length()), behind = square(random.unit());
    const float swell = noise(along / 40, 0.5f) + 0.35f;
    if (!random.chance(swell)) continue;
    const Vec3f position = terrain.reef().at(along, 14 * noise(along / 70, 7.5f) + 9 * behind).position;
    const Pose pose{position, heading(random.unit()), 2.6f / std::max(detail.grain, 1.f), up,
                    1 + 2.5f * swell * (1 - behind)};
    stage.place(random.pick(froth), pose);
    --left;
  }
}

}  // namespace

void add_water(Stage& stage, const Terrain& terrain) {
  add_surface(stage);
  add_foam(stage, terrain);
}

}  // namespace motu::demo
