#include "checkpoint/recipe.h"
#include "farm_fixture.h"

namespace motu::testing {
namespace {

class Refusal : public FarmFixture {
 protected:
  Refusal() {
    render("--checkpoint work.exr -o out.exr");
    fs::remove(path("out.exr"));
  }

  /// Nothing may be written or changed.
  std::string refusal_of(const std::string& arguments) const {
    const std::string before = bytes("work.exr");
    const std::set<std::string> names = files();
    std::string messages = run(arguments, 2);
    EXPECT_TRUE(bytes("work.exr") == before) << arguments;
    EXPECT_EQ(files(), names) << arguments;
    return messages;
  }
  std::string refusal(const std::string& options = "") const {
    return refusal_of(rendering("--checkpoint work.exr -o out.exr --spp 9 " + options));
  }
};

TEST_F(Refusal, NamesTheSettingThatDiffers) {
  const std::pair<const char*, const char*> cases[] = {
      {"--size 48x32", "the size was 24x16, and is now 48x32"},
      {"--crop 0,0,8,8", "the crop was 0,0,24,16, and is now 0,0,8,8"},
      {"--seed 1", "the seed was 0, and is now 1"},
      {"--max-depth 2", "the maximum depth was 5, and is now 2"},
      {"--clamp 3", "the clamp was none, and is now 3"},
      {"--transparent", "the backdrop was opaque"},
      {"--fov 40", "the field of view was 40 (shorter side)"},
      {"--look-at 0,0.5,-3.000001,0,0,0", "the camera's placement has changed"},
      {"--lens-radius 0.1", "the lens radius"},
      {"--shutter 0.5", "the shutter was 0,1"},
      {"--light-selection power", "the light selection"},
      {"--override-material diffuse", "--override-material was none"},
      {"--exclude grey", "--exclude was none, and is now \"grey\""},
      {"--subdivide 1", "--subdivide"}};
  for (const auto& [options, message] : cases) EXPECT_THAT(refusal(options), HasSubstr(message));
  write_scene("box");
  EXPECT_THAT(refusal(), HasSubstr("the filter was gaussian"));
}

TEST_F(Refusal, NamesWhatChangedInTheScene) {
  paint('y');
  EXPECT_THAT(refusal(), HasSubstr("paint.ppm has changed"));
  paint('x');
  write_scene("gaussian", 4, 0.4);
  EXPECT_THAT(refusal(), HasSubstr("balls.pbrt has changed"));
  write_scene();
  EXPECT_THAT(refusal_of("render demo:0.0001 --no-cache --checkpoint work.exr -o out.exr"),
              HasSubstr("was not the demo"));

  const auto edit = [&](double exposure) {
    folder.write("edits.json", fmt::format(R"({{"format": "motu-edits", "version": 1, "edits": [
        {{"target": {{"light": "sky"}}, "set": {{"exposure": {}}}}}]}})",
                                           exposure));
  };
  edit(1);
  EXPECT_THAT(refusal("--edits edits.json"), HasSubstr("--edits is new"));
  fs::remove(path("work.exr"));
  render("--checkpoint work.exr -o out.exr --edits edits.json");
  edit(2);
  EXPECT_THAT(refusal("--edits edits.json"), HasSubstr("--edits has changed"));
}

TEST_F(Refusal, KeepGoingMayBeAddedButNotDropped) {
  render("--checkpoint work.exr -o out.exr --spp 5 --keep-going");
  EXPECT_THAT(refusal(), HasSubstr("it was rendered with --keep-going"));
}

TEST_F(Refusal, OfWhatIsNoCheckpoint) {
  render("-o plain.exr");
  for (const std::string& other : {bytes("plain.exr"), std::string("notes"), std::string()}) {
    folder.write("work.exr", other);
    EXPECT_THAT(refusal(), HasSubstr("work.exr: this file is not a checkpoint"));
  }
}

TEST_F(Refusal, OfADamagedOne) {
  const std::string whole = bytes("work.exr");
  const std::string seed = std::string("the seed\0string\0\1\0\0\0", 20);
  ASSERT_NE(whole.find(seed), std::string::npos);
  for (const std::size_t offset : {whole.find(seed) + seed.size(), whole.size() / 2, whole.size() - 1}) {
    std::string damaged = whole;
    damaged[offset] ^= 1;
    folder.write("work.exr", damaged);
    EXPECT_THAT(refusal(), HasSubstr("is damaged")) << offset;
  }
  EXPECT_THAT(refusal_of("merge work.exr -o out.exr"), HasSubstr("is damaged"));
  for (const std::size_t size : {std::size_t{200}, whole.size() / 2, whole.size() - 1}) {
    folder.write("work.exr", whole.substr(0, size));
    EXPECT_THAT(refusal(), HasSubstr("is damaged")) << size;
  }
}

TEST_F(Refusal, OfALaterVersion) {
  std::string later = bytes("work.exr");
  const std::string attribute("checkpoint/version\0int\0\4\0\0\0", 27);
  later.at(later.find(attribute) + attribute.size()) = 2;
  folder.write("work.exr", later);
  EXPECT_THAT(refusal(), HasSubstr("has version 2, from a later motu"));
}

TEST_F(Refusal, OfAPlaceThatIsTakenOrMissing) {
  for (const char* options : {"-o ./work.exr", "-o out.exr --stats work.exr"})
    EXPECT_THAT(refusal_of(rendering("--checkpoint work.exr ") + options), HasSubstr("which this render also writes"));
  for (const char* options : {"--checkpoint balls.exr", "--checkpoint out.partial.exr -o out.exr"})
    EXPECT_THAT(refusal_of(rendering(options)), HasSubstr("which this render also writes"));
  const std::string texture = bytes("set/paint.ppm");
  EXPECT_THAT(refusal_of(rendering("--checkpoint set/paint.ppm")), HasSubstr("not a checkpoint"));
  EXPECT_EQ(bytes("set/paint.ppm"), texture);
  EXPECT_THAT(refusal_of(rendering("--checkpoint set")), HasSubstr("a folder or a device has that name"));
  EXPECT_THAT(refusal_of(rendering("--checkpoint nowhere/work.exr")), HasSubstr("its folder does not exist"));
  EXPECT_THAT(refusal_of(rendering("--checkpoint-interval 5")), HasSubstr("requires --checkpoint"));
}

TEST(Recipe, AllowsForAnotherMachinesRoundingAndNoMore) {
  RenderSettings then;
  then.camera.world_from_camera = Transform::translate({1000, 0, 0}) * Transform::rotate(90, {0, 1, 0});
  then.camera.near_clip = 0.1;
  then.camera.far_clip = 1e30;
  then.seed = 0xffffffff;
  RenderSettings now = then;
  const auto found = [&] { return differences(recipe_of({}, then), recipe_of({}, now)); };
  now.camera.world_from_camera.linear.x.x = -1e-16;
  now.camera.fov_degrees = std::nextafter(then.camera.fov_degrees, 0);
  EXPECT_THAT(found(), ElementsAre());
  now.camera.world_from_camera.translation.y = 1e-9;
  now.camera.near_clip = 0.2;
  --now.seed;
  EXPECT_THAT(found(), ElementsAre(HasSubstr("placement"), HasSubstr("clipping"), HasSubstr("seed")));
}

}  // namespace
}  // namespace motu::testing
