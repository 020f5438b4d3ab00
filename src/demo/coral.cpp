// Heads and thickets of coral on the lagoon's floor, in the colours that they have through a metre or two of water.
#include "demo/model.h"
#include "demo/parts.h"

namespace motu::demo {
namespace {

void grow_staghorn(Model& model, Random& random, MaterialId material, const Vec3f& base, const Vec3f& direction,
                   int forks, int rows) {
  const Vec3f tip = base + direction * random.in(0.25f, 0.4f);
  const float radius = 0.025f + 0.012f * static_cast<float>(forks);
  model.branch(material, {base, mix(base, tip, 0.5f) - up * 0.03f, tip}, 5, rows, radius, radius - 0.012f);
  for (int i = 0; forks > 0 && i < 4; ++i) {
    const Vec3f next = normalize(direction + random.direction() * Vec3f{1.1f, 0.4f, 1.1f});
    grow_staghorn(model, random, material, tip, next, forks - 1, rows);
  }
}

}  // namespace

void add_coral(Stage& stage, const Terrain& terrain) {
  const Detail& detail = stage.detail();
  const MaterialId colors[] = {
      stage.matte("coral-olive", {0.18f, 0.55f, 0.36f}), stage.matte("coral-violet", {0.12f, 0.52f, 0.60f}),
      stage.matte("coral-gold", {0.30f, 0.72f, 0.42f}), stage.matte("coral-teal", {0.05f, 0.46f, 0.44f})};
  std::vector<ObjectId> corals =
      stage.variants("coral-head", scaled(4, detail.fineness), [&](Model& model, Random& random) {
        const Noise noise(random.bits());
        model.ball(random.pick(colors), scaled(36, detail.grain), [&](const Vec3f& p) {
          return p * Vec3f{0.8f, 0.6f, 0.8f} * (1 + 0.35f * noise.billows(p * 1.8f, 3));
        });
      });
  for (const ObjectId thicket :
       stage.variants("staghorn", scaled(3, detail.fineness), [&](Model& model, Random& random) {
         const MaterialId color = random.pick(colors);
         grow_staghorn(model, random, color, up * -0.3f, up, 4, scaled(2, detail.fineness));
       }))
    corals.push_back(thicket);

  Random random = stage.random("coral");
  for (int i = scaled(16'000, detail.density); i > 0; --i) {
    const float along = near_cove(random, 250);
    const Vec3f floor = terrain.on_shore(along, -6 - 90 * square(random.unit()));
    if (!random.chance(terrain.coral_cover(floor))) continue;
    const float size = std::min(random.in(0.25f, 0.8f) / std::max(detail.fineness / 2, 1.f), -0.6f * floor.y);
    const Pose pose{floor, heading(random.unit()), size};
    stage.place(random.pick(corals), pose);
  }
}

}  // namespace motu::demo
