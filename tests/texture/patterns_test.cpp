// Built once with scalar lanes and once with SIMD ones. The figures for noise are those that pbrt-v3 computes.
#include <gtest/gtest.h>

#include "motu/error.h"
#include "support/statistics.h"
#include "texture/lane.h"
#include "texture/lookup.h"
#include "texture/texture_store.h"

namespace motu {
namespace {

using Solid = SolidTexture::Kind;
using Projected = ProjectedTexture::Kind;

struct Probe3 {
  Vec3d position{0, 0, 0};
  float footprint = 0;
  Vec3f normal{0, 0, 1};
  Vec2f uv{0, 0};
};

/// Of the last texture.
Rgb value_at(const std::vector<Texture>& textures, const Probe3& at) {
  TextureStore store;
  for (const Texture& texture : textures) store.add(texture);
  store.finish();
  const Vec3f coarse = at.position.as<float>();
  const WorldPoint<Float> world{broadcast(coarse), broadcast((at.position - coarse.as<double>()).as<float>()),
                                broadcast(at.normal)};
  const TexturePoint point{{at.uv.x, at.uv.y}, 0.f, {0.5f, 0.5f}, 0, {0.f, 0.f}, 0.f, &world, at.footprint};
  return lane(evaluate_texture(store.table(), static_cast<int>(textures.size()) - 1, point, true, true), 0);
}

float noise_at(const Vec3f& p) { return lane(splat(noise(broadcast(p))), 0).x; }

const BilinearTexture coordinates{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};

TEST(Noise, IsPbrts) {
  EXPECT_NEAR(noise_at({3.14f, 42, 7}), 0.136920f, 2e-6f);
  EXPECT_NEAR(noise_at({0.3f, 0.6f, 0.9f}), -0.141769f, 2e-6f);
  EXPECT_NEAR(noise_at({-12.25f, 255.5f, -0.7f}), -0.451160f, 2e-6f);
  EXPECT_NEAR(noise_at({100.1f, -77.4f, 31.8f}), -0.180386f, 2e-6f);
  double sum = 0;  // This meets every entry of the table.
  for (int i = 0; i < 1000; ++i) sum += noise_at(Vec3f{0.37f, 0.61f, -0.83f} * static_cast<float>(i)) * (i % 7 - 3);
  EXPECT_NEAR(sum, -35.74861, 5e-3);
}

TEST(SolidTexture, LeavesOutTheOctavesThatPbrtDoes) {
  struct Row {
    float footprint, fbm, wrinkled, windy;
  };
  for (const Row& row : {Row{0, 0.117518f, 0.349713f, 0.001614f}, Row{0.045f, 0.094440f, 0.361386f, 0.001408f},
                         Row{2, 0, 0.661120f, 0}}) {
    // The texture is 10 times as large as its own space, and takes half of the ray's width.
    const auto value = [&](Solid kind) {
      const SolidTexture texture{kind, Transform::scale({0.1, 0.1, 0.1}), 5, 0.6f};
      return value_at({texture}, {{3, 16, -29}, 20 * row.footprint}).x;
    };
    EXPECT_NEAR(value(Solid::fbm), row.fbm, 2e-5f);
    EXPECT_NEAR(value(Solid::wrinkled), row.wrinkled, 2e-5f);
    EXPECT_NEAR(value(Solid::windy), row.windy, 2e-6f);
  }
}

TEST(SolidTexture, KeepsItsDetailFarFromTheOrigin) {
  const Vec3d far{3e7, -1e7, 5e6}, p{0.3, 1.6, -2.9};
  EXPECT_NEAR(value_at({SolidTexture{Solid::fbm, Transform::translate(-far), 5, 0.6f}}, {far + p}).x, 0.117518f, 2e-5f);
}

TEST(SolidTexture, MarbleFollowsItsSplineAndChecksAlternate) {
  const auto marble = [](Solid kind, double y) {
    return value_at({SolidTexture{.kind = kind, .variation = 0}}, {{0.3, y, 0.4}});
  };
  EXPECT_NEAR(marble(Solid::marble, -pi / 2).z, 1.5f * 0.6f, 1e-5f);
  // Halfway along the last curve, the control points count 1, 3, 3 and 1.
  EXPECT_NEAR(marble(Solid::marble, std::asin(5. / 6)).x, 1.5f * (5 * 0.58f + 3 * 0.2f) / 8, 1e-4f);
  EXPECT_NEAR(marble(Solid::glaring_marble, pi / 2).x, 1.5f * (176 * 0.58f - 300 * 0.5f + 125 * 0.6f), 1e-2f);

  const SolidTexture checks{Solid::checks};
  for (const Vec3d& even : {Vec3d{0.5, 0.5, 0.5}, {-0.5, 1.5, 0.5}}) EXPECT_EQ(value_at({checks}, {even}).x, 0);
  for (const Vec3d& odd : {Vec3d{0.5, 0.5, -0.5}, {1.5, 1.5, 1.5}}) EXPECT_EQ(value_at({checks}, {odd}).x, 1);
}

TEST(PatternTexture, DotsBlendsAndFacing) {
  const auto dots = [](Vec2f uv) { return value_at({DotsTexture{{{1, 1, 1}}, {{2, 2, 2}}}}, {.uv = uv}).x; };
  const Vec2f centre{4.958910f, 0.010656f};
  EXPECT_EQ(dots({centre.x - 0.349f, centre.y}), 1);
  EXPECT_EQ(dots({centre.x - 0.351f, centre.y}), 2);
  EXPECT_EQ(dots({centre.x, centre.y + 0.349f}), 1);
  EXPECT_EQ(dots({centre.x, centre.y + 0.351f}), 2);
  EXPECT_EQ(dots({4, 0}), 2) << "this cell has none";

  BilinearTexture blend{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
  EXPECT_EQ(value_at({blend}, {.uv = {1.25f, 0.5f}}), (Rgb{-0.125f, 0.625f, -0.125f}));
  blend.repeats = true;
  EXPECT_EQ(value_at({blend}, {.uv = {1.25f, 0.5f}}), (Rgb{0.375f, 0.125f, 0.375f}));
  EXPECT_FLOAT_EQ(value_at({FacingTexture{{0, 4, -3}}}, {}).x, 0.6f);
}

TEST(ProjectedTexture, GivesEachKindsCoordinates) {
  const std::pair<Projected, Rgb> cases[] = {{Projected::planar, {0, 3, 0}},
                                             {Projected::spherical, {std::acos(0.8f) / pi, 0.25f, 0}},
                                             {Projected::cylindrical, {0.75f, 4, 0}},
                                             {Projected::radial, {0.75f, 0.8f, 0}}};
  for (const auto& [kind, expected] : cases) {
    const ProjectedTexture projected{TextureId{0}, kind, Transform::translate({-1, 0, 0})};
    EXPECT_LT(length(value_at({coordinates, projected}, {{1, 3, 4}}) - expected), 1e-5f) << static_cast<int>(kind);
  }
  const Transform flat{{{1, 0, 0}, {0, 0, 0}, {0, 0, 0}}, {2, 5, 0}};
  EXPECT_EQ(value_at({coordinates, ProjectedTexture{TextureId{0}, Projected::planar, flat}}, {{1, 3, 4}}),
            (Rgb{3, 5, 0}));
}

TEST(ProjectedTexture, LeavesOperandsTheirOwnUvs) {
  const std::vector<Texture> textures{coordinates, CheckerTexture{{{9, 9, 9}}, {.texture = TextureId{0}}},
                                      ProjectedTexture{TextureId{1}}};
  EXPECT_EQ(value_at(textures, {.position = {0.5, 0.5, 0}, .uv = {1.25f, 0.5f}}), (Rgb{9, 9, 9}));
  EXPECT_EQ(value_at(textures, {.position = {1.5, 0.5, 0}, .uv = {0.25f, 0.5f}}), (Rgb{0.25f, 0.5f, 0}));
}

ImageTexture four_texels(std::initializer_list<std::uint8_t> codes) {
  const auto bytes = std::as_bytes(std::span(codes));
  return {.image = std::make_shared<Image>(2, 2, static_cast<int>(codes.size() / 4), TexelType::u8,
                                           std::vector(bytes.begin(), bytes.end()))};
}

TEST(ProjectedTexture, ChoosesTheLevelByTheRaysWidth) {
  const std::vector<Texture> textures{four_texels({0, 0, 255, 0}),
                                      ProjectedTexture{TextureId{0}, Projected::planar, Transform::scale({2, 2, 99})}};
  EXPECT_FLOAT_EQ(value_at(textures, {{0.125, 0.125, 0}, 0.25f}).x, 1);
  EXPECT_NEAR(value_at(textures, {{0.125, 0.125, 0}, 0.5f}).x, 0.25f, 0.003f);
}

TEST(ImageTexture, AnOctahedralWrapTurnsTheImageAtEachEdge) {
  ImageTexture image = four_texels({51, 102, 153, 204});
  image.wrap = ImageTexture::Wrap::octahedral;
  const std::pair<Vec2f, float> cases[] = {
      {{0.25f, 0.75f}, 0.2f}, {{-0.25f, 0.75f}, 0.6f}, {{0.25f, 1.25f}, 0.4f}, {{-0.25f, 1.25f}, 0.8f}};
  for (const auto& [uv, expected] : cases) EXPECT_FLOAT_EQ(value_at({image}, {.uv = uv}).x, expected);
}

TEST(ImageTexture, LumaAndEncodedAlphaAreDecodedLast) {
  ImageTexture image = four_texels({255, 0, 0, 51, 255, 0, 0, 51, 255, 0, 0, 51, 255, 0, 0, 51});
  image.encoding = {Encoding::Curve::gamma, 2};
  image.channel = ImageTexture::Channel::luma;
  EXPECT_NEAR(value_at({image}, {}).x, 0.2126f * 0.2126f, 1e-3f);
  image.channel = ImageTexture::Channel::encoded_alpha;
  EXPECT_NEAR(value_at({image}, {}).x, 0.04f, 1e-6f);
}

TEST(TextureGraph, WorksOutASharedPartOnce) {
  std::vector<Texture> textures{coordinates};
  for (int i = 0; i < 200; ++i) {
    const ColorInput before{.texture = TextureId{i}};
    textures.emplace_back(MixTexture{before, before, {.texture = before.texture}});
  }
  EXPECT_EQ(value_at(textures, {.uv = {0.5f, 0.25f}}), (Rgb{0.5f, 0.25f, 0}));
}

TEST(TextureGraph, RandomGraphsGiveWhatTheirTreesWould) {
  testing::Rng rng(3);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Texture> textures;
    std::vector<float> expected;
    const auto draw = [&] {
      const auto id = static_cast<int>(rng.in(0, 1.2f) * static_cast<float>(expected.size()));
      return id < std::ssize(expected) ? FloatInput{expected[id], TextureId{id}} : FloatInput{rng.next()};
    };
    const auto color = [](const FloatInput& in) { return ColorInput{{in.value, in.value, in.value}, in.texture}; };
    for (int i = 0; i < 40; ++i) {
      const FloatInput a = draw(), b = draw(), amount = draw();
      textures.emplace_back(MixTexture{color(a), color(b), amount});
      expected.push_back(a.value + (b.value - a.value) * amount.value);
    }
    ASSERT_NEAR(value_at(textures, {}).x, expected.back(), 1e-5f) << trial;
  }
}

TEST(TextureGraph, RefusesTooManyValuesAtOnce) {
  // Two sums of the same terms: all of them wait for the second.
  const auto sum_twice = [](int terms) {
    std::vector<Texture> textures(terms, ProductTexture{{{1, 1, 1}}, {{1, 1, 1}}});
    ColorInput sum;
    for (int i = 0; i < 2 * terms; ++i) {
      textures.emplace_back(MathTexture{MathTexture::Operation::sum, sum, {.texture = TextureId{i % terms}}});
      sum.texture = TextureId{terms + i};
    }
    return value_at(textures, {}).x;
  };
  EXPECT_EQ(sum_twice(TextureStep::max_slots - 2), 2 * (TextureStep::max_slots - 2));
  EXPECT_THROW(sum_twice(TextureStep::max_slots + 1), Error);
}

TEST(PatternTexture, MalformedOnesAreRefused) {
  for (const Texture& bad : std::vector<Texture>{
           SolidTexture{.octaves = SolidTexture::max_octaves + 1}, SolidTexture{.octaves = -1},
           SolidTexture{.texture_from_world = Transform::scale({0, 1, 1}).inverse()}, SolidTexture{.roughness = NAN},
           FacingTexture{{0, 0, 0}}, ProjectedTexture{}, ProjectedTexture{TextureId{0}}, BilinearTexture{{NAN, 0, 0}}})
    EXPECT_THROW(value_at({SolidTexture{}, bad}, {}), Error);
}

TEST(PatternTexture, WildPositionsAreHarmlessAndLanesKeepToThemselves) {
  TextureStore store;
  store.add(DotsTexture{{{1, 1, 1}}, {{2, 2, 2}}});
  for (int kind = 0; kind < 6; ++kind) store.add(SolidTexture{static_cast<Solid>(kind)});
  for (int kind = 0; kind < 4; ++kind) store.add(ProjectedTexture{TextureId{0}, static_cast<Projected>(kind)});
  store.finish();
  testing::Rng rng(4);
  const float values[] = {NAN, infinity, 3e38f, -3e9f, 0, 0, 1e-30f, 0.003f, 0.04f, 0.3f, 1.7f, -5.2f};
  const auto draw = [&] {
    float lanes[lane_count];
    for (float& value : lanes) value = values[static_cast<int>(rng.next() * std::size(values))];
    return load(lanes);
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const WorldPoint<Float> world{{draw(), draw(), draw()}, splat(0.f), {0.f, 0.f, 1.f}};
    const TexturePoint point{{draw(), draw()}, 0.f, {0.5f, 0.5f}, 0, {0.f, 0.f}, 0.f, &world, draw()};
    const int texture = trial % static_cast<int>(store.size());
    const Rgb together = lane(evaluate_texture(store.table(), texture, point, true), 0);
    ASSERT_TRUE(std::isfinite(together.x));
    ASSERT_EQ(together, lane(evaluate_texture(store.table(), texture, point, first_lanes(1)), 0));
  }
}

}  // namespace
}  // namespace motu
