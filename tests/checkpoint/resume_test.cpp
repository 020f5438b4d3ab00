#include <sys/resource.h>

#include <thread>

#include "checkpoint/checkpoint_file.h"
#include "checkpoint/saver.h"
#include "farm_fixture.h"
#include "motu/render.h"

namespace motu::testing {
namespace {

class Resume : public FarmFixture {
 protected:
  static constexpr const char* endless = "--checkpoint work.exr -o out.exr --spp 1000000000 ";

  FilmSums sums() const {
    ExrReader file(path("work.exr"));
    return read_checkpoint(file).sums;
  }
  /// For at most a minute.
  void wait_for_more_than(int samples) const {
    for (int tries = 0; tries < 60'000; ++tries) {
      if (fs::exists(path("work.exr")) && samples_in("work.exr") > samples) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    FAIL() << "nothing was saved";
  }
  /// Goes a little past what the checkpoint has, and compares that with a render from the start.
  void expect_same_as_uninterrupted(const std::string& options = "") const {
    const std::string rest = fmt::format(" --spp {} {}", sums().most_samples() + 3, options);
    EXPECT_THAT(render("--checkpoint work.exr -o out.exr" + rest), HasSubstr("resuming work.exr at"));
    render("-o whole.exr" + rest);
    EXPECT_TRUE(are_same("out.exr", "whole.exr"));
  }
  /// A write past `bytes` kills the program, or with `SIG_IGN` fails as on a full disk.
  Outcome render_with_file_limit(rlim_t bytes, sighandler_t action, const std::string& options) const {
    rlimit size{}, core{};
    getrlimit(RLIMIT_FSIZE, &size);
    getrlimit(RLIMIT_CORE, &core);
    const rlimit small{bytes, size.rlim_max}, no_core{0, core.rlim_max};
    const sighandler_t before = std::signal(SIGXFSZ, action);
    setrlimit(RLIMIT_FSIZE, &small);
    setrlimit(RLIMIT_CORE, &no_core);
    Program program(folder.path(), rendering(options));
    setrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_CORE, &core);
    std::signal(SIGXFSZ, before);
    return program.finish();
  }
};

TEST_F(Resume, ExtendsToMoreSamplesWithTheSameBits) {
  for (const char* filter : {"gaussian", "mitchell"}) {
    write_scene(filter);
    const std::string options = "--aov all --transparent --clamp 0.9 --crop 3,1,22,15";
    render("--checkpoint work.exr -o out.exr --spp 5 --threads 1 " + options);
    EXPECT_EQ(picture("work.exr").rgba, picture("out.exr").rgba);
    expect_same_as_uninterrupted(options);
    EXPECT_THAT(files(), ElementsAre("out.exr", "set", "whole.exr", "work.exr"));
    fs::remove(path("work.exr"));
  }
}

TEST_F(Resume, GoesOnWithAFilmInAnotherColourSpace) {
  folder.write("set/balls.pbrt", "ColorSpace \"aces2065-1\"\n" + bytes("set/balls.pbrt"));
  render("--checkpoint work.exr -o out.exr --spp 2 --aov albedo");
  run("merge work.exr -o merged.exr");
  EXPECT_EQ(std::get<std::string>(picture("merged.exr").metadata.at("motu/primaries")), "aces2065-1");
  EXPECT_EQ(picture("merged.exr").rgba, picture("out.exr").rgba);
  expect_same_as_uninterrupted("--aov albedo");
}

TEST_F(Resume, SurvivesKillsAtManyMoments) {
  int saved = 0;
  for (int kill = 0; kill < 10; ++kill) {
    Program program(folder.path(), rendering(endless) + "--checkpoint-interval 0.001");
    wait_for_more_than(saved);
    std::this_thread::sleep_for(std::chrono::microseconds(370 * kill));
    EXPECT_EQ(program.stop(SIGKILL).code, -SIGKILL);
    saved = sums().least_samples();
    EXPECT_LE(files().size(), 4u) << "more than the scene, the checkpoint, its lock and one draft";
  }
  expect_same_as_uninterrupted();
  EXPECT_THAT(files(), ElementsAre("out.exr", "set", "whole.exr", "work.exr"));
}

TEST_F(Resume, SurvivesAKillInTheMiddleOfASave) {
  const std::string options = "--checkpoint work.exr -o out.exr --spp ";
  EXPECT_EQ(render_with_file_limit(5000, SIG_DFL, options + "3").code, -SIGXFSZ);
  EXPECT_FALSE(fs::exists(path("work.exr")));
  render(options + "3");
  const std::string before = bytes("work.exr");
  for (const std::size_t limit : {std::size_t{100}, before.size() / 2, before.size() - 1}) {
    EXPECT_EQ(render_with_file_limit(limit, SIG_DFL, options + "6").code, -SIGXFSZ);
    EXPECT_TRUE(bytes("work.exr") == before);
    EXPECT_EQ(files().size(), 5u) << "expected one draft and the lock, beside the scene and two pictures";
  }
  expect_same_as_uninterrupted();
  EXPECT_THAT(files(), ElementsAre("out.exr", "set", "whole.exr", "work.exr"));
}

TEST_F(Resume, EachSignalSaves) {
  int saved = 0;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2}) {
    Program program(folder.path(), rendering(endless));
    ASSERT_TRUE(program.wait_for("rendering 24x16"));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const Outcome outcome = program.stop(signal);
    EXPECT_EQ(outcome.code, 128 + signal);
    EXPECT_FALSE(fs::exists(path("out.exr")));
    if (!fs::exists(path("work.exr"))) continue;  // A busy machine may have had no time for a sample.
    EXPECT_EQ(picture("work.exr").rgba, picture("out.partial.exr").rgba) << outcome.messages;
    EXPECT_GE(sums().most_samples(), saved);
    saved = sums().most_samples();
  }
  ASSERT_GT(saved, 0);
  expect_same_as_uninterrupted();
}

TEST_F(Resume, AFullDiskCostsNeitherThePictureNorTheLastSave) {
  render("--checkpoint work.exr -o out.exr --spp 3");
  const std::string before = bytes("work.exr");
  const Outcome outcome = render_with_file_limit(
      before.size() - 1, SIG_IGN, "--checkpoint work.exr --checkpoint-interval 0.000001 -o out.exr --spp 9");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.messages, AllOf(HasSubstr("warning: the checkpoint is not saved"),
                                      HasSubstr("error: work.exr: cannot write this file: File too large")));
  EXPECT_TRUE(bytes("work.exr") == before);
  EXPECT_EQ(samples_in("out.exr"), 9);
  EXPECT_THAT(files(), ElementsAre("out.exr", "set", "work.exr"));
}

TEST_F(Resume, AFinishedOneOnlyWritesOutputs) {
  render("--checkpoint work.exr -o out.exr --spp 6");
  const std::string before = bytes("work.exr"), options = " --spp 6 --exposure 1 --aov depth,geometry";
  EXPECT_THAT(render("--checkpoint work.exr -o a.exr -o a.png" + options), HasSubstr("work.exr is finished"));
  render("-o b.exr -o b.png" + options);
  EXPECT_TRUE(are_same("a.exr", "b.exr"));
  EXPECT_TRUE(are_same("a.png", "b.png"));

  EXPECT_THAT(render("--checkpoint work.exr -o a.exr --spp 2"), HasSubstr("the picture has 6, not 2"));
  EXPECT_TRUE(are_same("a.exr", "out.exr"));
  EXPECT_THAT(render("--checkpoint work.exr -o a.exr --show depth"), HasSubstr("is not used for showing depth"));
  EXPECT_TRUE(bytes("work.exr") == before);
}

TEST_F(Resume, DenoisingAndLayersMayBeAddedOrDropped) {
  const std::string guided = " --denoise --aov normal";
  render("--checkpoint work.exr -o out.exr --spp 2");
  EXPECT_THAT(render("--checkpoint work.exr -o out.exr" + guided), HasSubstr("lacks the layers"));
  render("-o whole.exr" + guided);
  EXPECT_TRUE(are_same("out.exr", "whole.exr")) << "with so few samples, the guides have them all";

  // A denoised crop has a margin and details. Both are kept up, so that denoising can be asked for again.
  fs::remove(path("work.exr"));
  const std::string crop = " --crop 8,4,16,12";
  render("--checkpoint work.exr -o out.exr --spp 2" + guided + crop);
  expect_same_as_uninterrupted(crop);
  EXPECT_EQ(sums().window, (PixelBox{0, 0, 24, 16}));
  EXPECT_THAT(render("--checkpoint work.exr -o out.exr --spp 5" + guided + crop), Not(HasSubstr("lacks")));
  render("-o whole.exr --spp 5" + guided + crop);
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
}

TEST_F(Resume, KeepsItsTargetUnlessToldOtherwise) {
  render("--checkpoint work.exr -o out.exr --spp 2 --target portable");
  render("--checkpoint work.exr -o out.exr --spp 4");
  render("-o whole.exr --spp 4 --target portable");
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
  if (!cpu_supports(Target::avx2)) GTEST_SKIP() << "this CPU has no second target";
  EXPECT_THAT(render("--checkpoint work.exr -o out.exr --spp 6 --target avx2"), HasSubstr("agree within rounding"));
}

TEST_F(Resume, FollowsAMovedSceneWithANewSampleCount) {
  render("--checkpoint work.exr -o out.exr");
  fs::rename(path("set"), path("moved"));
  write_scene("gaussian", 7, 0.5, "moved/copy.pbrt");
  EXPECT_THAT(run("render moved/copy.pbrt --checkpoint work.exr -o out.exr"), HasSubstr("at 4 samples"));
  run("render moved/copy.pbrt -o whole.exr");
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
}

TEST_F(Resume, EachFrameHasItsOwn) {
  EXPECT_THAT(render("--frames 1:2 --checkpoint work.exr -o out.#.exr", 2), HasSubstr("work.####.exr"));
  render("--frames 1:2 --checkpoint work.#.exr -o out.#.exr --spp 2");
  render("--frames 1:2 --checkpoint work.#.exr -o out.#.exr");
  render("--frames 2 -o whole.exr");
  EXPECT_TRUE(are_same("out.2.exr", "whole.exr"));
  EXPECT_THAT(render("--frames 2 --checkpoint work.1.exr -o out.exr", 2), HasSubstr("the frame was 1, and is now 2"));
}

TEST_F(Resume, ALinkStaysALink) {
  fs::create_directory(path("disk"));
  fs::create_symlink("disk/far.exr", path("work.exr"));
  render("--checkpoint work.exr -o out.exr");
  expect_same_as_uninterrupted();
  EXPECT_TRUE(fs::is_symlink(path("work.exr")));
}

TEST_F(Resume, ASecondRenderCannotTakeItOver) {
  Program first(folder.path(), rendering(endless) + "--checkpoint-interval 0.01 --threads 1");
  wait_for_more_than(0);
  EXPECT_THAT(render("--checkpoint work.exr -o other.exr", 2), HasSubstr("work.exr: another motu is using this file"));
  EXPECT_EQ(first.stop(SIGTERM).code, 128 + SIGTERM);
  expect_same_as_uninterrupted();
}

/// The file was made by the first release with checkpoints, and must never be made again.
TEST_F(Resume, Version1StillOpens) {
  for (const char* name : {"version_1.exr", "version_1.pbrt", "version_1.ppm", "version_1.json"})
    fs::copy_file(fs::path(MOTU_SAMPLES) / name, path(name));
  const std::string command =
      "render version_1.pbrt --edits version_1.json --exclude spare --subdivide 1:floor --crop 1,0,7,4 --seed 5 "
      "--clamp 8 --transparent --aov all --checkpoint version_1.exr -o out.exr --spp ";
  const Picture stored = picture("version_1.exr");
  EXPECT_THAT(run(command + "6"), HasSubstr("is finished, with 6 samples"));
  const Picture developed = picture("out.exr");
  EXPECT_EQ(developed.rgba, stored.rgba);
  for (const Aov aov : {Aov::albedo, Aov::normal, Aov::cost})
    EXPECT_EQ(developed.layers.at(aov).values, stored.layers.at(aov).values);
  run("merge version_1.exr -o merged.exr");
  EXPECT_EQ(picture("merged.exr").layers.at(Aov::geometry).names, stored.layers.at(Aov::geometry).names);
  EXPECT_THAT(run(command + "7"), HasSubstr("resuming version_1.exr at 6 samples"));
}

TEST(SavingInterval, KeepsTheCostUnderTwoPercentAndStartsShort) {
  for (const double cost : {0.001, 0.1, 3., 100.})
    for (const double elapsed : {0., 10., 1e5}) EXPECT_LT(cost / seconds_between_saves(cost, elapsed), 0.02);
  EXPECT_LE(seconds_between_saves(0.001, 2), 1);
  EXPECT_EQ(seconds_between_saves(0.001, 1e5), 30);
}

}  // namespace
}  // namespace motu::testing
