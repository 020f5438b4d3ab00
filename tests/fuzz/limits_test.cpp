// Small files that ask for a great deal. Without its limit, each would run for minutes or take gigabytes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fuzz/build.h"
#include "fuzz/files.h"
#include "fuzz/samples.h"
#include "fuzz/target.h"
#include "import/input_file.h"
#include "motu/import.h"
#include "motu/import_moana.h"
#include "texture/ptex/format.h"

namespace motu::fuzz {
namespace {

using ::testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  for (; times > 0; --times) all += text;
  return all;
}

std::string refusal_of(const std::function<void()>& read) try {
  read();
  return "accepted";
} catch (const Error& error) {
  return error.what();
}

class Limits : public ::testing::Test {
 protected:
  std::string refusal_of_scene(const std::string& text) const {
    return refusal_of([&] {
      build_scene(
          [&](SceneSink& sink, Diagnostics& findings) { import_pbrt(folder.write("a.pbrt", text), sink, findings); });
    });
  }

  const std::string world = "Film \"rgb\" WorldBegin\n";
  testing::ScratchFolder folder;
};

TEST_F(Limits, IncludesThatFanOutAreRefusedLongBeforeTheirCountIsReached) {
  for (int level = 0; level < 18; ++level)
    for (const char* name : {"a", "b"})
      folder.write(fmt::format("{}{}", name, level), fmt::format("Include \"a{0}\" Import \"b{0}\"", level + 1));
  for (const char* name : {"a18", "b18"}) folder.write(name, "");
  // The whole count can only come from looking ahead.
  EXPECT_THAT(refusal_of_scene(world + "Include \"a0\""), HasSubstr("524287 times or more; expected at most 500000"));
  EXPECT_THAT(refusal_of_scene("Include \"a0\" " + world), HasSubstr("524287 times or more"));
  EXPECT_EQ(refusal_of_scene(world + "Include \"a8\""), "accepted");
}

TEST_F(Limits, TextThatIsReadAgainIsCounted) {
  folder.write("comment", "#" + std::string((1 << 20) - 1, '-'));
  folder.write("list", repeated("Include \"comment\"\n", 256));
  EXPECT_THAT(refusal_of_scene(world + repeated("Include \"list\"\n", 80)),
              HasSubstr("GiB or more; expected at most 16 GiB"));
}

TEST_F(Limits, AGzipBombIsRefusedBeforeMuchOfItIsHandedOver) {
  const std::string mebibyte = gzipped(std::string(1 << 20, '0'));
  std::vector<char> buffer(1 << 20);
  std::size_t handed_over = 0;
  const auto read_all = [&](const std::string& bytes) {
    handed_over = 0;
    InputFile file(folder.write("a.gz", bytes));
    while (const std::size_t count = file.read(buffer)) handed_over += count;
  };
  EXPECT_THAT(refusal_of([&] { read_all(repeated(mebibyte, 2000)); }),
              HasSubstr("at most 100 times as many and 256 MiB"));
  EXPECT_LE(handed_over, 16 << 20);
  read_all(repeated(mebibyte, 24));
  EXPECT_EQ(handed_over, 24 << 20);
}

TEST_F(Limits, BlocksInstancesAndLevels) {
  EXPECT_THAT(refusal_of_scene(world + repeated("AttributeBegin\n", 100'001)), HasSubstr("at most 100000 levels"));
  std::string tower = world + "ObjectBegin \"0\" Shape \"sphere\" ObjectEnd\n";
  for (int i = 0; i < 1000; ++i) tower += fmt::format("ObjectBegin \"{}\" ObjectInstance \"{}\" ObjectEnd\n", i + 1, i);
  EXPECT_THAT(refusal_of_scene(tower + "ObjectInstance \"1000\""), HasSubstr("more than 8 deep"));
  EXPECT_THAT(refusal_of_scene(world + R"(Shape "loopsubdiv" "integer levels" 2147483647
                                          "point3 P" [0 0 0 1 0 0 0 1 0] "integer indices" [0 1 2])"),
              HasSubstr("a mesh holds under 2^28"));
}

TEST_F(Limits, AnIslandsDocumentsAreNeitherDeepNorVast) {
  const auto refusal_of_camera = [&](const std::string& bytes) {
    return refusal_of([&] { read_moana_camera(folder.write("camera.json", bytes)); });
  };
  const auto camera_with = [](const std::string& value) {
    return R"({"eye": [0, 0, 5], "look": [0, 0, 0], "up": [0, 1, 0], "fov": 60, "more": )" + value + "}";
  };
  EXPECT_EQ(refusal_of_camera(camera_with(repeated("[", 63) + repeated("]", 63))), "accepted");
  EXPECT_EQ(refusal_of_camera(camera_with("\"\\\"" + repeated("[", 99) + "\"")), "accepted");
  EXPECT_THAT(refusal_of_camera(camera_with(repeated("[", 64) + repeated("]", 64))), HasSubstr("at most 64 levels"));
  EXPECT_THAT(refusal_of_camera(repeated(gzipped(std::string(1 << 20, ' ')), 65)), HasSubstr("under 64 MiB"));
}

TEST_F(Limits, APngMustBeLongEnoughForItsDepth) {
  using namespace std::string_literals;
  // 16384 x 16384, 16-bit RGBA and interlaced, so it would be given 2 GiB at once. The target mends the checksums.
  const std::string png = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x40\0\0\0\x40\0\x10\6\0\0\1SUM.\0\1\0\0IDAT"s;
  EXPECT_THAT(refusal_of([&] { image_target().read(png + std::string(0x10004, 'x')); }),
              HasSubstr("too short for 16384x16384"));
}

TEST_F(Limits, PtexChannelsBlocksAndTiles) {
  // The target mends the checksums, and the writer leaves so short a face table uncompressed.
  const auto refusal_with_last_face = [](int written, std::int8_t claimed) {
    std::string bytes = sample_ptex({.channels = 1}, written);
    const std::size_t zlib_header = 7, table = sizeof(ptex::Header) + sizeof(ptex::Extension) + zlib_header;
    bytes.replace(table + 4 * sizeof(PtexFace), 2, 2, claimed);
    return refusal_of([&] { ptex_target().read(bytes); });
  };
  EXPECT_EQ(refusal_with_last_face(4, 4), "accepted");
  EXPECT_THAT(refusal_with_last_face(4, 13), HasSubstr("expected tiles of at most 1048576 texels"));
  EXPECT_THAT(refusal_with_last_face(8, 15), HasSubstr("expected a byte or more for each"));

  std::string bytes = sample_ptex();
  bytes[offsetof(ptex::Header, channels) + 1] = 1;
  EXPECT_THAT(refusal_of([&] { ptex_target().read(bytes); }), HasSubstr("channels is 259; expected 1 to 256"));
}

}  // namespace
}  // namespace motu::fuzz
