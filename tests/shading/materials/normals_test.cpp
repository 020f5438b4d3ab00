// Vertex normals and relief.
#include <functional>

#include "probe.h"
#include "shading/materials/relief.h"
#include "support/chi_square.h"

namespace motu::testing {
namespace {

constexpr Vec3 up{0, 0, 1};

Normals flat(const Vec3& incoming) { return {up, {}, incoming}; }

Normals tilted(const Vec3& normal, const Vec3& incoming) {
  Normals normals = flat(incoming);
  normals.tilt(normal, incoming);
  return normals;
}

/// A material on a surface, with directions in world space.
struct Spot {
  const Probe& probe;
  Normals normals;
  Vec3 viewer;

  BsdfValue evaluate(const Vec3& wi, bool active) const {
    return probe.evaluate(normals.frame.to_local(viewer), wi, active);
  }
  BsdfValue lit_from(const Vec3& direction) const { return normals.incidence(direction, 0).evaluate(*this, true); }
  BsdfSample sample(Rng& rng) const { return probe.sample(normals.frame.to_local(viewer), rng); }
};

TEST(Relief, BouncesAndLightSamplesAgree) {
  for (const Material& material : {Material(DiffuseTransmissionMaterial{gray(0.7f), gray(0.3f)}),
                                   Material(DielectricMaterial{.roughness = ggx(0.5f, 0.5f)})}) {
    const Probe probe(material);
    for (const Vec3& viewer : {towards(0.3f, 2), towards(-0.8f)}) {
      const Spot spot{probe, tilted({0.5f, 0.2f, 1}, -viewer), viewer};
      const auto bounce = [&](Rng& rng) {
        const BsdfSample s = spot.sample(rng);
        return s.valid ? std::optional(spot.normals.departure(s).direction) : std::nullopt;
      };
      EXPECT_TRUE(samples_follow_pdf(bounce, [&](const Vec3f& direction) { return spot.lit_from(direction).pdf; }));

      Rng rng(1);
      for (int i = 0; i < 1000; ++i) {
        const BsdfSample s = spot.sample(rng);
        if (!s.valid || std::abs(s.wi.z) < 0.01f) continue;
        const Departure departure = spot.normals.departure(s);
        const BsdfValue found = spot.lit_from(departure.direction);
        ASSERT_NEAR(found.pdf, departure.pdf, 1e-3f * departure.pdf);
        ASSERT_NEAR(found.value.x / found.pdf, s.weight.x, 1e-3f * s.weight.x);
      }
    }
  }
}

TEST(Relief, PbrtsRulesLeaveTheCosineAsItIs) {
  const Probe probe(DiffuseMaterial{gray(1)});
  const Vec3 normal = normalize(Vec3{1, 0, 1}), facing = normalize(Vec3{4, 0, 1}), behind = normalize(Vec3{-4, 0, 1});
  Spot v3{probe, tilted(normal, -up), up}, v4 = v3;
  v3.normals.wedge = {.reverses = true};
  v4.normals.wedge = {.leaks = true};
  for (const Spot& spot : {v3, v4}) EXPECT_NEAR(spot.lit_from(facing).value.x, dot(facing, normal) / pi, 1e-6f);
  EXPECT_NEAR(v3.lit_from(behind).value.x, -dot(behind, normal) / pi, 1e-6f);
  EXPECT_EQ(v4.lit_from(behind).value.x, 0);

  const auto bounce = [&](Rng& rng) { return std::optional(v3.normals.departure(v3.sample(rng)).direction); };
  EXPECT_TRUE(samples_follow_pdf(bounce, [&](const Vec3f& direction) { return v3.lit_from(direction).pdf; }));
  Rng rng(2);
  RunningMean leaked;
  for (int i = 0; i < 20'000; ++i) {
    const Departure departure = v4.normals.departure(v4.sample(rng));
    leaked.add(departure.direction.z < 0 && departure.pdf == infinity);
  }
  EXPECT_NEAR(leaked.mean(), (1 - normal.z) / 2, 4.5 * leaked.standard_error());
}

TEST(Relief, KeepsAllTheLightAndFadesTowardsTheHorizon) {
  const Probe white(DiffuseMaterial{gray(1)});
  for (const float slope : {0.1f, 0.6f, 5.f}) {
    const Spot spot{white, tilted({slope, 0, 1}, -up), up};
    constexpr int steps = 200;
    double albedo = 0;
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; j < steps; ++j)
        albedo += spot.lit_from(towards((to_float(i) + 0.5f) / steps, (to_float(j) + 0.5f) * (2 * pi / steps))).value.x;
    }
    EXPECT_NEAR(albedo * 2 * pi / (steps * steps), 1, 1e-3) << slope;
    const auto near_horizon = [&](float height) { return spot.lit_from(towards(height, 0)).value.x; };
    EXPECT_NEAR(near_horizon(1e-4f) / near_horizon(2e-4f), 0.5, 0.01) << "in proportion, not with a step";
  }
  const Spot spot{white, tilted({0.1f, 0, 1}, -up), up};
  for (const Vec3& light : {towards(0.35f, 0), towards(0.15f, pi)})
    EXPECT_FLOAT_EQ(spot.lit_from(light).value.x, dot(light, spot.normals.frame.z) / pi) << "outside the band";
}

Vec3 normal_with(const Relief& relief, const ReliefSite& site, const std::function<Rgb(Vec2)>& texture) {
  MaterialStore store;
  store.add(DiffuseMaterial{.relief = relief}, 2);
  store.finish();
  const MaterialTable table = store.table();
  Normals normals = flat(-up);
  const auto lookup = [&](Int id, Vec2 offset, Mask) { return id == 1 ? texture(offset) : splat(0); };
  add_relief(table, table.shaders[table.shader_index(0, false)], 0, site, -up, lookup, true, normals);
  return normals.frame.z;
}

TEST(Relief, BumpsHaveTheirSlopeInWorldUnitsHoweverUvIsLaidOut) {
  const Vec3 slope{0.3f, -0.1f, 0};
  for (ReliefSite site : {ReliefSite{{}, {1, 0, 0}, {0, 1, 0}}, ReliefSite{{}, {-1, 0, 0}, {0, 1, 0}},
                          ReliefSite{{}, {0, 20, 0}, {0.5f, 0.4f, 0}}}) {
    for (const float footprint : {0.f, 0.1f}) {
      site.footprint = footprint;
      const auto height = [&](Vec2 d) { return splat(dot(slope, site.dpdu * d.x + site.dpdv * d.y)); };
      EXPECT_LT(length(normal_with({.bump = TextureId{1}}, site, height) - normalize(up - slope)), 1e-5f);
    }
  }
}

TEST(Relief, NormalMapsWinAndFollowMirroredUvs) {
  const Relief both{TextureId{0}, TextureId{1}};
  const auto map = [](Vec2) { return Rgb{0.6f, 0.7f, 1}; };
  EXPECT_LT(length(normal_with(both, {{}, {3, 0, 0}, {1, 1, 0}}, map) - normalize(Vec3{0.2f, 0.4f, 1})), 1e-6f);
  EXPECT_LT(length(normal_with(both, {{}, {-3, 0, 0}, {-1, 1, 0}}, map) - normalize(Vec3{-0.2f, 0.4f, 1})), 1e-6f);
}

TEST(Relief, DoesNothingWithoutUvsOrFiniteTexels) {
  for (const Relief& relief : {Relief{.bump = TextureId{1}}, Relief{.normal_map = TextureId{1}}}) {
    EXPECT_EQ(normal_with(relief, {}, [](Vec2 d) { return splat(d.x); }), up);
    EXPECT_EQ(normal_with(relief, {{}, {1, 0, 0}, {0, 1, 0}}, [](Vec2) { return splat(NAN); }), up);
  }
}

/// Halfway along a chord of the unit cylinder, which reaches `sine` to either side, in an instance of this `scale`.
SmoothTriangle<Float, UInt> chord(float sine, float scale) {
  const float cosine = std::sqrt(1 - sqr(sine));
  const UInt left = encode_octahedral({-sine, 0, cosine}), right = encode_octahedral({sine, 0, cosine});
  return {{left, right, left},
          {0.5f, 0.2f},
          {{2 * sine, 0, 0}, {0, 1, 0}},
          {{1 / scale, 0, 0}, {0, 1 / scale, 0}, {0, 0, 1 / scale}}};
}

TEST(VertexNormals, LiftGrazingShadowRaysOnTheConvexSideOnly) {
  const Normals normals(-up, chord(0.2f, 10), -up);
  EXPECT_EQ(normals.geometric, up);
  EXPECT_NEAR(normals.incidence(towards(1e-4f), 0).offset.z, 10 * sqr(0.2f) / std::sqrt(1 - sqr(0.2f)), 1e-3f);
  EXPECT_EQ(normals.incidence(towards(0.5f), 1e-6f).offset, up * 1e-6f);
  EXPECT_EQ(normals.incidence(towards(-0.01f), 1e-6f).offset, up * -1e-6f);
}

TEST(VertexNormals, LightPassesTheFacetsHorizonOnlyWhereTheSurfaceBulges) {
  SmoothTriangle<Float, UInt> triangle = chord(0.4f, 1);
  triangle.weights = {0.9f, 0};
  const Normals normals(up, triangle, -up);
  const Vec3 dipping = towards(-0.1f, 0);
  EXPECT_TRUE(normals.incidence(dipping, 0).open);
  EXPECT_GT(normals.incidence(dipping, 0).offset.z, 0.1f * 0.08f) << "to clear the chord's end";
  EXPECT_FALSE(normals.incidence(-dipping, 0).open);
}

TEST(ShadingNormals, EveryBounceSurvivesAndLeavesOnItsOwnSide) {
  Rng rng(2);
  for (const Material& material :
       {Material(DiffuseMaterial{gray(1)}), Material(DielectricMaterial{}),
        Material(ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::constant, .reflectance = gray(1)})}) {
    const Probe probe(material);
    for (int i = 0; i < 5000; ++i) {
      SmoothTriangle<Float, UInt> triangle = chord(rng.in(-0.9f, 0.9f), 1);
      triangle.weights = {rng.next(), 0};
      const Vec3 viewer = random_direction(rng);
      Spot spot{probe, {up, triangle, -viewer}, viewer};
      if (i % 2 == 1) spot.normals.tilt(spot.normals.smooth + random_direction(rng) * 0.9f, -viewer);
      const BsdfSample s = spot.sample(rng);
      ASSERT_NEAR(s.weight.x * sqr(s.eta), 1, 1e-4f);
      ASSERT_EQ(spot.normals.departure(s).direction.z * viewer.z < 0, s.refracted);
    }
  }
}

}  // namespace
}  // namespace motu::testing
