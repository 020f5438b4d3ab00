// Where texels lie, and what fills those that have no light of their own.
#include <tbb/task_arena.h>

#include "bake/bakery.h"
#include "motu/image_io.h"
#include "motu/scene_edit.h"
#include "support/scratch_folder.h"

namespace motu::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(BakedMaps, ASliverOfATexelGivesItItsValueAndPaddingSpreadsThat) {
  Bakery bakery;
  bakery.add(mapped_square(1, {0.249f, 0.249f}, {0.501f, 0.501f}), "floor");  // Columns 3 to 8, and rows 7 to 12.
  for (const int padding : {0, 2}) {
    bakery.options.padding = padding;
    const Picture map = bakery.map(Bake::Mode::occlusion, 1);
    for (int y = 0; y < 16; ++y) {
      for (int x = 0; x < 16; ++x) {
        const bool is_reached = std::max({3 - x, x - 8, 7 - y, y - 12}) <= padding;
        ASSERT_NEAR(texel_at(map, x, y)[0], is_reached, 1e-6) << x << ", " << y;
        ASSERT_EQ(texel_at(map, x, y)[3], is_reached) << x << ", " << y;
      }
    }
  }
}

TEST(BakedMaps, TexelsWithinABlockTakeTheLightBesideIt) {
  Bakery bakery;
  bakery.add(mapped_square(), "floor");
  bakery.builder.add_light(PointLight{{0, 0, 1e3}, {1e6f, 1e6f, 1e6f}});
  // A dome whose shadow is its own footprint, and whose edge runs through texels.
  bakery.builder.add_sphere(world, 0.55, {}, bakery.matte(0));
  expect_map(bakery.map(Bake::Mode::direct, 64), [](double, double) { return 1.; }, 0.05);
  bakery.options.padding = 0;
  EXPECT_EQ(texel_at(bakery.map(Bake::Mode::direct, 64), 8, 8)[0], 0);
}

TEST(BakedMaps, ARoomWhoseWallsFaceOutwardsKeepsItsLight) {
  Bakery bakery;
  bakery.add(mapped_square(), "floor");
  bakery.builder.add_sphere(world, 10, {}, bakery.matte(0));
  bakery.builder.add_light(PointLight{{0, 0, 2}, {1, 1, 1}});
  expect_map(
      bakery.map(Bake::Mode::direct, 16), [](double x, double y) { return 2 / std::pow(std::hypot(x, y, 2), 3); },
      0.01);
}

TEST(BakedMaps, ASunbeamInSuchARoomKeepsItsOutline) {
  Bakery bakery;
  bakery.add(mapped_square(), "floor");
  const Revolution dome{Revolution::Profile::circle, {0, 0, -3}, {0.2, 0, std::sqrt(9 - 0.04)}, 360};
  bakery.builder.add_revolution(world, dome, {}, bakery.matte(0));
  bakery.builder.add_light(PointLight{{0, 0, 1e3}, {1e6f, 1e6f, 1e6f}});
  bakery.settings.width = bakery.settings.height = 128;
  const Picture padded = bakery.map(Bake::Mode::direct, 4);
  bakery.options.padding = 0;
  EXPECT_GT(mean_of(padded).mean(), 0.02);
  EXPECT_TRUE(bakery.map(Bake::Mode::direct, 4).rgba == padded.rgba);
}

TEST(BakedMaps, TheSecondUvsPrevail) {
  Bakery bakery;
  const OwnedMesh floor = mapped_square(2, {0, 0}, {4, 4}), second = mapped_square(2, {1, 0}, {0, 1});
  std::vector<Vec2f> corners;
  corners.reserve(second.indices.size());
  for (const std::uint32_t index : second.indices) corners.push_back(second.uvs[index]);
  Mesh mesh = floor;
  mesh.bake_uvs = corners;
  bakery.builder.add_mesh(world, mesh, {}, {.material = bakery.matte(0).material, .name = "floor"});
  bakery.builder.add_light(PointLight{{1, 0.5, 2}, {1, 1, 1}});
  expect_map(
      bakery.map(Bake::Mode::direct, 16),
      [](double x, double y) { return 2 / std::pow(std::hypot(-x - 1, y - 0.5, 2), 3); }, 0.01);
}

TEST(BakedMaps, MissingAndOverlappingUvsSuggestPtex) {
  Bakery bakery;
  bakery.add(ball(8, 8), "bare");
  bakery.add(mapped_square(2, {0, 0}, {2, 1}), "tiled");
  bakery.add(mapped_square(), "twin1");
  bakery.add(mapped_square(), "twin2");
  const auto refusal_of = [&](const char* name) {
    bakery.settings.bake->objects = {name};
    return bakery.refusal();
  };
  EXPECT_THAT(refusal_of("bare"), AllOf(HasSubstr("bare"), HasSubstr("no UVs"), HasSubstr("Ptex")));
  EXPECT_THAT(refusal_of("twin*"), AllOf(HasSubstr("twin1"), HasSubstr("twin2"), HasSubstr("Ptex")));
  EXPECT_THAT(refusal_of("tild"), HasSubstr("near it: "));
  EXPECT_THAT(refusal_of("tiled"), AllOf(HasSubstr("overlap"), HasSubstr("Ptex"), HasSubstr("<UDIM>")));
  EXPECT_THAT(bake_tiles(bakery.scene(), bakery.settings), ElementsAre(1001, 1002));
  bakery.settings.bake->udim = 1002;
  EXPECT_EQ(bakery.refusal(), "no error");
}

TEST(BakedMaps, EachCopyHasItsOwnLightAndFollowsEdits) {
  Bakery bakery;
  const ObjectId tile = bakery.builder.add_object("floor");
  bakery.builder.add_mesh(tile, mapped_square(), {}, bakery.matte(0));
  bakery.builder.close_object(tile);
  for (const double x : {1e5, 1e5 + 3}) bakery.builder.add_instance(world, tile, Transform::translate({x, 0, 0}));
  bakery.builder.add_light(PointLight{{1e5, 0, 2}, {1, 1, 1}});
  const auto lit_from = [](double away) {
    return [=](double x, double y) { return 2 / std::pow(std::hypot(x + away, y, 2), 3); };
  };
  EXPECT_THAT(bakery.refusal(), HasSubstr("--copy"));
  for (const std::uint32_t copy : {0, 1}) {
    bakery.settings.bake->copy = copy;
    expect_map(bakery.map(Bake::Mode::direct, 16), lit_from(3 * copy), 0.01);
  }
  SceneEdit edit(bakery.finished.value());
  edit.set_transform({{tile, 1}}, Transform::translate({1e5 - 4, 0, 0}));
  edit.commit();
  expect_map(bakery.map(Bake::Mode::direct, 16), lit_from(-4), 0.01);
}

class NoisyMap : public ::testing::Test {
 protected:
  NoisyMap() {
    bakery.add(mapped_square(5, {0.1f, 0.15f}, {0.9f, 0.7f}), "floor", 0.5f);
    bakery.add_sky();
    bakery.add_wall(0.9, 1, 0.5f);
    bakery.builder.add_sphere(world, 0.4, {}, bakery.matte(0.5f));
    bakery.settings.width = 48;
    bakery.settings.height = 80;
    bakery.options.padding = 4;
  }
  std::vector<float> texels(int samples) { return bakery.map(Bake::Mode::irradiance, samples).rgba; }

  Bakery bakery;
  ScratchFolder folder;
};

TEST_F(NoisyMap, HasTheSameBitsInAnyBandsAndThreads) {
  const std::vector<float> whole = texels(8);
  bakery.options.band_texels = 1;
  EXPECT_TRUE(texels(8) == whole);
  tbb::task_arena(1).execute([&] { EXPECT_TRUE(texels(8) == whole); });
}

TEST_F(NoisyMap, GoesOnFromItsCheckpoints) {
  bakery.options.band_texels = std::size_t{48} * 48;
  const std::vector<float> whole = texels(8);
  const std::uint64_t all_rays = bakery.baked().stats.rays;
  bakery.options.checkpoint = folder.path() / "work.exr";
  texels(6);
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "work.band2.exr"));
  bakery.settings.samples_per_pixel = 8;
  const BakedMap resumed = bakery.baked();
  EXPECT_TRUE(resumed.picture().rgba == whole);
  EXPECT_LT(resumed.stats.rays, all_rays * 0.7);
  bakery.settings.bake->mode = Bake::Mode::indirect;
  EXPECT_THAT(bakery.refusal(), HasSubstr("the bake"));
}

TEST_F(NoisyMap, DenoisingBringsItNearerTheTruth) {
  bakery.settings.width = bakery.settings.height = 160;
  const std::vector<float> truth = texels(64);
  const auto error_of = [&](const std::vector<float>& map) {
    double sum = 0;
    for (std::size_t i = 0; i < map.size(); ++i) sum += std::pow(map[i] - truth[i], 2);
    return sum;
  };
  const double raw = error_of(texels(4));
  Denoiser denoiser;
  bakery.options.denoiser = &denoiser;
  EXPECT_LT(error_of(texels(4)), raw / 4);
}

TEST_F(NoisyMap, IsWrittenAsItIs) {
  const BakedMap map = bakery.baked();
  const Picture picture = map.picture();
  for (const char* name : {"map.exr", "map.pfm"}) {
    map.write(folder.path() / name);
    const Image image = read_image(folder.path() / name);
    for (int y = 0; y < picture.height; ++y)
      for (int x = 0; x < picture.width; ++x)
        ASSERT_NEAR(image.value(x, y, 1), texel_at(picture, x, y)[1], 0.004) << name;
  }
  EXPECT_THROW(map.write(folder.path() / "map.ptx"), Error);
}

}  // namespace
}  // namespace motu::testing
