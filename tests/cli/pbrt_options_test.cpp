// motu in pbrt's place in a script.
#include <gmock/gmock.h>

#include "motu/image_io.h"
#include "program.h"

namespace motu::testing::pbrt_options {
namespace {

using ::testing::HasSubstr;

class PbrtOptions : public ::testing::Test {
 protected:
  /// 20x10 pixels of sky.
  void write_sky(const std::string& before_film = "", const std::string& film = "\"rgb\"",
                 const std::string& end = "") {
    folder.write("sky.pbrt", before_film + " Film " + film + R"( "integer xresolution" 20 "integer yresolution" 10
        Sampler "sobol" "integer pixelsamples" 1 WorldBegin LightSource "infinite" "rgb L" [0.25 0.5 1] )" +
                                 end);
  }
  void SetUp() override { write_sky(); }

  Outcome run(const std::string& arguments) const { return Program(folder.path(), arguments).finish(); }
  Image rendered(const std::string& arguments, const std::string& name = "out.pfm") const {
    std::filesystem::remove(folder.path() / name);
    const Outcome outcome = run("render " + arguments);
    EXPECT_EQ(outcome.code, 0) << arguments << "\n" << outcome.messages;
    return read_image(folder.path() / name);
  }
  std::pair<int, int> size_with(const std::string& options) const {
    const Image image = rendered(options + " sky.pbrt --outfile out.pfm");
    return {image.width, image.height};
  }

  ScratchFolder folder;
};

TEST_F(PbrtOptions, CropsTakeTheFormsOfBothVersions) {
  EXPECT_EQ(size_with("--cropwindow 0 0.5 0.25 1"), std::pair(10, 7));
  EXPECT_EQ(size_with("-cropwindow -1 .5 1 0.25"), std::pair(10, 7));
  EXPECT_EQ(size_with("--cropwindow=0,0.5,0.25,1 --pixelbounds 0,1,0,1"), std::pair(10, 7));
  EXPECT_EQ(size_with("--pixelbounds 2,5,4,99"), std::pair(3, 6));
  EXPECT_EQ(size_with("--pixel 3,4"), std::pair(1, 1));
  EXPECT_EQ(size_with("--quick"), std::pair(5, 2));
  for (const char* wrong : {"--cropwindow 0 1", "--pixelbounds 30,40,0,5", "--nthreads -1", "--dialect v5"}) {
    const Outcome outcome = run(std::string("render sky.pbrt ") + wrong);
    EXPECT_EQ(outcome.code, 2) << wrong;
    EXPECT_THAT(outcome.messages, HasSubstr("expected")) << wrong;
  }
}

TEST_F(PbrtOptions, OptionsThatMeanNothingHereGetANote) {
  const Outcome outcome = run("render -nthreads=0 --wavefront --log-level error -outfile a.pfm --stats sky.pbrt");
  EXPECT_EQ(outcome.code, 0) << outcome.messages;
  EXPECT_THAT(outcome.messages, HasSubstr("--wavefront is not used"));
  EXPECT_THAT(outcome.messages, HasSubstr("wrote a.pfm"));
}

TEST_F(PbrtOptions, QuietLeavesOnlyWhatChangesThePicture) {
  const Outcome clean = run("render --quiet --nthreads 1 --outfile=a.pfm sky.pbrt");
  EXPECT_EQ(clean.code, 0);
  EXPECT_EQ(clean.out + clean.messages, "");
  write_sky("Camera \"realistic\"");
  EXPECT_THAT(run("render --quiet --keep-going sky.pbrt").messages, HasSubstr("unsupported feature"));
  EXPECT_THAT(run("render --quiet sky.pbrt").messages, HasSubstr("error: "));
}

TEST_F(PbrtOptions, DialectOverridesTheFilm) {
  write_sky(R"(Camera "perspective" "float shutterclose" 0.5)");  // Only v4 exposes for that time.
  EXPECT_NEAR(rendered("sky.pbrt -o out.pfm").value(0, 0, 2), 0.5, 1e-3);
  write_sky(R"(Camera "perspective" "float shutterclose" 0.5)", "\"rgb\"", "WorldEnd");
  EXPECT_NEAR(rendered("sky.pbrt -o out.pfm --dialect v3").value(0, 0, 2), 1, 1e-3);
}

TEST_F(PbrtOptions, V3PictureIsBlackOutsideTheIntegratorsBounds) {
  write_sky(R"(Integrator "path" "integer pixelbounds" [2 5 4 6])", "\"image\"", "WorldEnd");
  const Image image = rendered("sky.pbrt -o out.pfm");
  ASSERT_EQ(std::pair(image.width, image.height), std::pair(20, 10));
  EXPECT_EQ(image.value(1, 4, 2), 0);
  EXPECT_NEAR(image.value(2, 4, 2), 1, 1e-5);
}

TEST_F(PbrtOptions, EightBitFormatsHoldTheSamePixels) {
  const std::string view = " -o a.png -o a.tga -o a.qoi --size 100x40 --spp 2";
  write_sky(R"(Camera "spherical")", "\"rgb\"", R"(Translate 1 1 0 Shape "sphere")");
  for (const char* backdrop : {"", " --transparent"}) {
    const Image png = rendered("sky.pbrt" + view + backdrop, "a.png");
    for (const char* name : {"a.tga", "a.qoi"}) EXPECT_EQ(read_image(folder.path() / name).texels, png.texels) << name;
  }
}

TEST_F(PbrtOptions, ExrIsInTheFilmsColorSpaceAndMergesToTheSameColors) {
  write_sky("ColorSpace \"rec2020\"");
  const Image linear = rendered("sky.pbrt -o out.pfm -o a.exr");
  ASSERT_EQ(run("render sky.pbrt --seed 1 -o b.exr").code, 0);
  ASSERT_EQ(run("merge a.exr b.exr -o c.exr -o c.pfm").code, 0);
  EXPECT_THAT(contents(folder.path() / "c.exr"), HasSubstr("lin_rec2020_scene"));
  for (const char* name : {"a.exr", "c.exr", "c.pfm"})  // Reading converts an EXR to Rec.709.
    EXPECT_NEAR(read_image(folder.path() / name).value(0, 0, 0), linear.value(0, 0, 0), 1e-4) << name;
}

}  // namespace
}  // namespace motu::testing::pbrt_options
