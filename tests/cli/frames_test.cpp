// --frames and --skip-existing. What moves from frame to frame is tested with USD.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "program.h"

namespace motu::testing {
namespace {

class Frames : public ::testing::Test {
 protected:
  Frames() {
    folder.write("ball.pbrt", R"(LookAt 0 0 -1  0 0 0  0 1 0
Camera "perspective"
Film "rgb" "integer xresolution" 8 "integer yresolution" 8
Sampler "zsobol" "integer pixelsamples" 1
WorldBegin
LightSource "infinite"
Shape "sphere" "float radius" 0.4)");
  }

  std::string run(const std::string& arguments, int expected_code = 0) const {
    const Outcome outcome = Program(folder.path(), arguments).finish();
    EXPECT_EQ(outcome.code, expected_code) << "motu " << arguments << "\n" << outcome.messages;
    return outcome.messages;
  }
  std::string render(const std::string& options, int code = 0) const {
    return run("render ball.pbrt " + options, code);
  }
  std::string read(const std::string& name) const { return contents(folder.path() / name); }

  std::set<std::string> written() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) names.insert(entry.path().filename());
    names.erase("ball.pbrt");
    return names;
  }

  ScratchFolder folder;
};

TEST_F(Frames, EachHasItsNumberInItsFiles) {
  render("--frames 9:13x2 -o a.####.pfm --stats a.#.json");
  render("--frames -1:0.2x0.5 -o b.###.pfm -o c.#.##.pfm");
  render("--frames 0.3:0.1x-0.1 -o d#.pfm");
  EXPECT_THAT(written(),
              ::testing::UnorderedElementsAre("a.0009.pfm", "a.0011.pfm", "a.0013.pfm", "a.9.json", "a.11.json",
                                              "a.13.json", "b.-01.pfm", "b.-00.5.pfm", "b.000.pfm", "c.-1.00.pfm",
                                              "c.-0.50.pfm", "c.0.00.pfm", "d0.3.pfm", "d0.2.pfm", "d0.1.pfm"));
  EXPECT_EQ(nlohmann::json::parse(read("a.11.json"))["frame"], 11);
}

TEST_F(Frames, TheNumberChoosesTheNoise) {
  render("--frames 0:2 -o #.pfm");
  render("--frames 2 -o alone.pfm");
  render("--frames 1 --seed 1 -o seeded.pfm");
  render("-o #.pfm");  // Without a frame, the name is as it is spelled.
  EXPECT_EQ(read("#.pfm"), read("0.pfm"));
  EXPECT_EQ(read("alone.pfm"), read("2.pfm"));
  EXPECT_EQ((std::set{read("0.pfm"), read("1.pfm"), read("2.pfm"), read("seeded.pfm")}.size()), 4);
}

TEST_F(Frames, ThoseThatExistAreSkipped) {
  folder.write("1.pfm", "finished");
  folder.write("2.pfm", "");
  render("--frames 1:3 -o #.pfm --skip-existing");
  EXPECT_EQ(read("1.pfm"), "finished");
  EXPECT_EQ(read("2.pfm").size(), read("3.pfm").size());
  EXPECT_NE(read("3.pfm"), "");
  // With nothing left to do, the scene is not even looked for.
  EXPECT_THAT(run("render gone.pbrt --frames 1:3 -o #.pfm --skip-existing"), ::testing::HasSubstr("skipped 3.pfm"));
}

TEST_F(Frames, BadRangesAreRefusedBeforeAnyWork) {
  for (const auto& [options, words] :
       std::vector<std::pair<std::string, std::string>>{{"--frames 1:2 -o shot.exr", "shot.####.exr"},
                                                        {"--frames 1:2", "ball.####.exr"},
                                                        {"--frames 1:2 -o #.exr --stats stats.json", "stats.####.json"},
                                                        {"--frames 1:2x0.25 -o #.#.exr", "no room for the frame 1.25"},
                                                        {"--frames 2:1 -o #.exr", "a step that leads"},
                                                        {"--frames 1:2x0 -o #.exr", "a step of"},
                                                        {"--frames 1x2 -o #.exr", "FIRST[:LAST[xSTEP]]"},
                                                        {"--frames 1-5 -o #.exr", "FIRST[:LAST[xSTEP]]"},
                                                        {"--frames 0:1e8 -o #.exr", "a million"}})
    EXPECT_THAT(render(options, 2), ::testing::HasSubstr(words));
  EXPECT_THAT(run("info ball.pbrt --frames 1:2", 2), ::testing::HasSubstr("one frame"));
  EXPECT_THAT(written(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace motu::testing
