// What must not change a picture, and the settings that should.
#include "render/stage.h"

namespace motu::testing {
namespace {

std::vector<Material> every_material(TextureId texture) {
  const Roughness rough{{0.2f}, {0.2f}},
      brushed{{0.05f}, {0.4f}, Roughness::Mapping::alpha, Roughness::Distribution::beckmann};
  return {DiffuseMaterial{{.texture = texture}},
          DiffuseMaterial{.sigma = {20}},
          DiffuseTransmissionMaterial{},
          ConductorMaterial{},
          ConductorMaterial{
              ConductorMaterial::Fresnel::complex_index, {{0.2f, 0.9f, 1.1f}}, {{3.9f, 2.4f, 2.1f}}, {}, brushed},
          DielectricMaterial{},
          DielectricMaterial{.roughness = rough},
          CoatedDiffuseMaterial{},
          CoatedDiffuseMaterial{{.texture = texture}, rough},
          PlasticMaterial{},
          SubstrateMaterial{},
          PrincipledMaterial{.metallic = {0.3f}, .anisotropic = {0.6f}, .sheen = {1}, .clearcoat = {1}},
          PrincipledMaterial{.roughness = {.texture = texture}, .specular_transmission = {0.7f}},
          PrincipledMaterial{.specular_transmission = {0.3f}, .thin = true, .flatness = {0.5f}},
          CoatedConductorMaterial{.roughness = rough, .interior = {{.texture = texture}, {0.3f}, 10, true}},
          TranslucentMaterial{},
          DielectricMaterial{.thin = true},
          DiffuseMaterial{{{0.8f, 0.1f, 0.1f}}},
          DiffuseMaterial{{{0.1f, 0.1f, 0.8f}}}};
}

/// Every material and light, on plain meshes, instances and spheres about a unit in size, all placed by `frame`.
Scene still_life(Stage& stage, const Transform& frame = {}) {
  SceneBuilder& builder = stage.builder;
  Rng rng(9);
  std::vector<float> texels(std::size_t{16} * 16 * 3);
  std::ranges::generate(texels, [&] { return rng.next(); });
  const TextureId texture = builder.add_texture(ImageTexture{.image = float_image(16, 16, texels)});
  texels[3 * 16 * 7 + 3 * 6] = 300;
  builder.add_light(
      EnvironmentLight{{0.3f, 0.3f, 0.3f}, float_image(16, 16, texels), {}, EnvironmentLight::Mapping::equal_area});
  builder.add_light(DistantLight{{1, 1, 1}});
  const auto squared_size = static_cast<float>(dot(frame.linear.x, frame.linear.x));
  builder.add_light(PointLight{frame.point({-2, 1, 2}), Rgb{3, 3, 3} * squared_size});
  builder.add_sphere(ObjectId::world, 0.3, frame * Transform::translate({0, 0, 2}), stage.lamp(9));
  builder.add_mesh(ObjectId::world, square(),
                   frame * Transform::translate({3, 0, 2}) * Transform::rotate(-120, {0, 1, 0}), stage.lamp(4));
  builder.add_mesh(ObjectId::world, square(), frame * Transform::translate({0, 0, -0.45}) * scaling(2.2),
                   stage.matte(0.6f));

  OwnedMesh smooth = ball(10, 6);
  smooth.normals = smooth.positions;
  int i = 0;
  for (const Material& material : every_material(texture)) {
    const int column = i % 4, row = i / 4;
    const Transform place =
        frame * Transform::translate({column - 1.5, row - 1.5, 0}) * random_turn(rng) * scaling(0.44);
    if (i % 3 == 0) {
      builder.add_sphere(ObjectId::world, 1, place, stage.look(material));
    } else if (i % 3 == 1) {
      builder.add_mesh(ObjectId::world, smooth, place, stage.look(material));
    } else {
      const ObjectId object = builder.add_object("ball");
      builder.add_mesh(object, smooth, {}, stage.look(material));
      builder.add_instance(ObjectId::world, object, place);
    }
    ++i;
  }
  RenderSettings& settings = stage.settings;
  settings.camera.world_from_camera = frame * settings.camera.world_from_camera;
  settings.camera.fov_degrees = 50;
  settings.camera.lens_radius = 0.02;
  settings.camera.focus_distance = 5;
  settings.filter = {};
  settings.width = 53;  // Odd sizes leave the last batch of lanes partly filled.
  settings.height = 47;
  settings.samples_per_pixel = 3;
  return builder.finish();
}

class Rendering : public OnEachTarget {
 protected:
  Picture shoot() {
    stage.settings.target = GetParam();
    const RenderResult result = render(scene, stage.settings);
    EXPECT_EQ(result.stats.dropped_samples, 0u);
    return result.picture;
  }

  Stage stage;
  Scene scene = still_life(stage);
};

// Both trace the same paths, but for the few that rounding sends another way.
TEST_P(Rendering, AgreesWithTheScalarTarget) {
  const Picture picture = shoot();
  stage.settings.target = Target::scalar;
  EXPECT_LT(share_different(picture, render(scene, stage.settings).picture, 2e-3f), 0.005);
  stage.settings.seed = 1;
  EXPECT_GT(share_different(picture, render(scene, stage.settings).picture, 2e-3f), 0.5);
}

TEST_P(Rendering, GivesTheSameBitsOnAnyNumberOfThreads) {
  stage.settings.samples_per_pixel = 9;
  const auto on = [&](int threads) {
    const ThreadLimit limit(threads);
    return shoot().rgba;
  };
  const std::vector<float> alone = on(1);
  EXPECT_TRUE(on(2) == alone);
  EXPECT_TRUE(on(5) == alone);
}

TEST_P(Rendering, GivesTheSameBitsInACrop) {
  const Picture whole = shoot();
  const PixelBox box{7, 11, 40, 30};
  stage.settings.crop = box;
  const Picture part = shoot();
  ASSERT_EQ(part.window, box);
  for (std::ptrdiff_t y = 0; y < box.height(); ++y) {
    const auto row = part.rgba.begin() + 4 * y * box.width();
    EXPECT_TRUE(std::equal(row, row + std::ptrdiff_t{4} * box.width(),
                           whole.rgba.begin() + 4 * ((y + box.y0) * whole.width + box.x0)));
  }
}

TEST_P(Rendering, GivesOnlyFiniteValues) {
  stage.settings.max_depth = 40;
  for (const auto kind : {Filter::Kind::box, Filter::Kind::triangle, Filter::Kind::mitchell, Filter::Kind::sinc}) {
    stage.settings.filter = {kind, {3, 3}};
    stage.settings.samples_per_pixel = 2;
    EXPECT_TRUE(std::ranges::all_of(shoot().rgba, [](float value) { return std::isfinite(value); }));
  }
}

TEST_P(Rendering, IsTheSameForCentimetreDetailMovedOrScaled) {
  const Picture expected = shoot();
  const Transform centimetres = scaling(0.01), far_away = Transform::translate({1e5, -1e5, 1e5});
  for (const Transform& frame :
       {centimetres, far_away * centimetres, scaling(1e-3) * centimetres, scaling(1e3) * centimetres}) {
    for (const bool spread_out : {false, true}) {
      Stage other;
      // With something on the far side of the origin, shifting the whole scene back does not help.
      if (spread_out)
        other.builder.add_sphere(ObjectId::world, 1e-3, Transform::translate({-1e5, 1e5, -1e5}), other.matte(0));
      const Scene moved = still_life(other, frame);
      other.settings.target = GetParam();
      const Picture picture = render(moved, other.settings).picture;
      // Positions are stored to 30 micrometres out there, a 300th of a ball's width, which does move some paths.
      const bool coarse = spread_out && frame.translation.x > 0;
      EXPECT_LT(share_different(picture, expected, 0.02f), coarse ? 0.1 : 0.005)
          << frame.linear.x.x << ' ' << spread_out;
      EXPECT_NEAR(mean_of(picture).mean() / mean_of(expected).mean(), 1, 0.01);
    }
  }
}

MOTU_INSTANTIATE_ON_TARGETS(Rendering, Target::portable, Target::avx2, Target::avx512);

TEST(Settings, ClampComesBeforeTheFilmScaleAndKeepsTheHue) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{{8, 4, 2}});
  stage.settings.clamp = 2;
  stage.settings.film_scale = 3;
  const Picture picture = stage.shoot();
  EXPECT_EQ(std::vector(picture.rgba.begin(), picture.rgba.begin() + 4), (std::vector<float>{6, 3, 1.5f, 1}));
}

TEST(Settings, AFlatSkyStaysFlatUnderFiltersWithNegativeLobes) {
  for (const int samples : {1, 2, 4}) {
    Stage stage;
    stage.builder.add_light(EnvironmentLight{});
    stage.settings.filter = {Filter::Kind::sinc, {4, 4}};
    stage.settings.samples_per_pixel = samples;
    EXPECT_EQ(std::ranges::count(stage.shoot().rgba, 1.f), 4 * 16 * 16) << samples;
  }
}

// Each ray would have to visit 10^16 copies of the square.
TEST(Settings, ProgressCanCancelInTheMiddleOfARay) {
  Stage stage;
  ObjectId inner = stage.builder.add_object("square");
  stage.builder.add_mesh(inner, square(), {}, stage.matte(1));
  for (int level = 1; level <= 8; ++level) {
    const ObjectId outer = level < 8 ? stage.builder.add_object("pile") : ObjectId::world;
    for (int i = 0; i < 100; ++i) stage.builder.add_instance(outer, inner, {});
    inner = outer;
  }
  EXPECT_TRUE(render(stage.builder.finish(), stage.settings, [](double) { return false; }).cancelled);
}

TEST(Settings, TransparentClearsTheBackdropButKeepsItsLight) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  stage.builder.add_mesh(ObjectId::world, square(), Transform::translate({1, 0, 0}), stage.matte(1));
  stage.settings.transparent = true;
  const Picture picture = stage.shoot();
  EXPECT_EQ(std::pair(picture.rgba.front(), picture.rgba[3]), std::pair(0.f, 0.f));
  EXPECT_NEAR(picture.rgba.end()[-2], 1, 1e-5);
  EXPECT_EQ(picture.rgba.back(), 1);
}

TEST(Settings, ProgressCanCancelAndTheTimeLimitEnds) {
  Stage stage;
  const Scene scene = still_life(stage);
  stage.settings.samples_per_pixel = 1 << 30;
  int calls = 0;
  const RenderResult cancelled = render(scene, stage.settings, [&](double) { return ++calls < 20; });
  EXPECT_TRUE(cancelled.cancelled);
  EXPECT_GT(mean_of(cancelled.picture).mean(), 0.1);

  stage.settings.time_limit = 1e-9;
  const RenderResult limited = render(scene, stage.settings);
  EXPECT_FALSE(limited.cancelled);
  EXPECT_EQ(limited.stats.samples_per_pixel, 1);
}

TEST(Settings, CountsRaysAndSharesOutTheTime) {
  Stage stage;
  stage.builder.add_light(DistantLight{{0, 0, 1}});
  stage.builder.add_mesh(ObjectId::world, square(), {}, stage.matte(1));
  stage.settings.max_depth = 1;
  const RenderStats stats = render(stage.builder.finish(), stage.settings).stats;
  EXPECT_EQ(stats.rays, 2u * 16 * 16 * 16);
  const auto [traversal, surface, texture, shading, other] = stats.breakdown;
  EXPECT_NEAR(traversal + surface + texture + shading + other, 1, 1e-9);
}

TEST(Settings, AbsurdOnesAreRefused) {
  for (const RenderSettings& bad : std::initializer_list<RenderSettings>{{.width = 0},
                                                                         {.width = 1 << 30},
                                                                         {.width = 60000, .height = 60000},
                                                                         {.crop = PixelBox{5, 5, 5, 9}},
                                                                         {.crop = PixelBox{0, 0, 9999, 1}},
                                                                         {.samples_per_pixel = 0},
                                                                         {.time_limit = std::nan("")},
                                                                         {.max_depth = -1},
                                                                         {.clamp = 0}}) {
    EXPECT_THROW(validate(bad), Error);
  }
  EXPECT_THROW(ThreadLimit(0), Error);
}

}  // namespace
}  // namespace motu::testing
