// Tufts of grass where the beach meets the bushes.
#include "demo/model.h"
#include "demo/parts.h"

namespace motu::demo {

void add_grass(Stage& stage, const Terrain& terrain) {
  const Detail& detail = stage.detail();
  const MaterialId green = stage.leafy("grass", {0.16f, 0.28f, 0.035f});
  const MaterialId shades[] = {green, green, stage.leafy("grass-pale", {0.28f, 0.35f, 0.06f}),
                               stage.leafy("grass-dry", {0.42f, 0.35f, 0.13f})};
  const std::vector<ObjectId> tufts = stage.variants("grass", 6, [&](Model& model, Random& random) {
    for (int i = 0; i < 28; ++i) {
      const Vec3f outward = heading(random.unit()), root = outward * random.in(0, 0.2f);
      const float height = random.in(0.45f, 1), bend = random.in(0.1f, 0.9f);
      const Arc midrib{root, root + (up * 0.8f + outward * (0.2f * bend)) * height,
                       root + (up * (1.1f - 0.6f * bend) + outward * bend) * height};
      model.blade(random.pick(shades), {midrib, cross(up, outward), 0.028f, 0, 0.25f}, 5);
    }
  });

  const Noise patches = stage.noise("patches");
  Random random = stage.random("grass");
  for (int left = scaled(24'000, detail.density); left > 0;) {
    const float along = near_cove(random, 150) * (1 + 0.2f * detail.fineness), inland = random.in(6, 16);
    const Vec3f root = terrain.on_shore(along, inland);
    const float vigour = ramp(7, 11.5f, inland + 3.5f * patches.fractal(root, 2.5f, 2));
    if (root.y < 0.5f || !random.chance(square(vigour))) continue;
    const float size = mix(0.25f, 0.55f, vigour) / std::max(detail.grain, 1.f);
    const Pose pose{root, heading(random.unit()), size * random.in(0.7f, 1.3f), up + random.direction() * 0.2f};
    stage.place(random.pick(tufts), pose);
    --left;
  }
}

}  // namespace motu::demo
