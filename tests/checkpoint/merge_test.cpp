#include "farm_fixture.h"
#include "motu/image_io.h"

namespace motu::testing {
namespace {

class Merge : public FarmFixture {
 protected:
  std::string refusal(const std::string& inputs) const {
    std::string messages = run("merge " + inputs + " -o refused.exr", 2);
    EXPECT_FALSE(fs::exists(path("refused.exr")));
    return messages;
  }
};

TEST_F(Merge, CropsInAnyLayoutAndOrderGiveTheWholeRender) {
  write_scene("mitchell");
  const std::string options = " --aov all --transparent";
  render("-o whole.exr -o whole.png" + options);
  render("-o a.exr --crop 0,0,13,9" + options);
  render("-o b.exr --crop 11,0,24,16 --checkpoint b.work.exr" + options);
  render("-o c.exr --crop 0,7,12,16" + options);
  render("-o d.exr --crop 2,2,5,5" + options);
  EXPECT_THAT(run("merge a.exr b.exr c.exr d.exr -o out.exr -o out.png"), HasSubstr("files of one seed overlap"));
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
  EXPECT_TRUE(are_same("out.png", "whole.png"));
  run("merge c.exr b.work.exr a.exr -o out.exr");
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
}

TEST_F(Merge, SeedsAreWeightedByTheirSamplesAndIdsAreNot) {
  render("-o a.exr --seed 1 --spp 2 --aov albedo,depth,geometry,cost");
  render("-o b.png --seed 2 --spp 6 --checkpoint b.exr --aov albedo -o unused.exr");
  EXPECT_THAT(run("merge a.exr b.exr -o out.exr"),
              AllOf(HasSubstr("8 samples a pixel"), HasSubstr("the layer cost is left out")));
  const Picture a = picture("a.exr"), b = picture("b.exr"), out = picture("out.exr");
  ASSERT_NE(a.rgba, b.rgba);
  for (std::size_t i = 0; i < out.rgba.size(); ++i) ASSERT_FLOAT_EQ(out.rgba[i], a.rgba[i] / 4 + b.rgba[i] * 3 / 4);
  const auto albedo = [](const Picture& of) { return of.layers.at(Aov::albedo).values; };
  for (std::size_t i = 0; i < albedo(out).size(); ++i)
    ASSERT_FLOAT_EQ(albedo(out)[i], albedo(a)[i] / 4 + albedo(b)[i] * 3 / 4);
  EXPECT_EQ(out.layers.at(Aov::depth).values, a.layers.at(Aov::depth).values);
  EXPECT_EQ(out.layers.at(Aov::geometry).ids, a.layers.at(Aov::geometry).ids);
  EXPECT_EQ(out.layers.at(Aov::geometry).names.size(), 2u);
  EXPECT_EQ(std::get<std::string>(out.metadata.at("motu/seed")), "1 2");
  run("merge b.exr a.exr -o other.exr");
  EXPECT_TRUE(are_same("out.exr", "other.exr"));
}

TEST_F(Merge, AMergedPictureKeepsItsGapsAndWeights) {
  render("-o whole.exr --aov depth");
  render("-o left.exr --crop 0,0,8,16 --aov depth");
  render("-o right.exr --crop 16,0,24,16 --aov depth");
  EXPECT_THAT(run("merge left.exr right.exr -o sides.exr"),
              HasSubstr("no file has 128 of the pixels, the first at 8,0"));
  const Picture sides = picture("sides.exr");
  EXPECT_EQ(sides.rgba[4 * 8 + 3], 0);
  EXPECT_TRUE(std::isinf(sides.layers.at(Aov::depth).values[8]));
  render("-o middle.exr --crop 8,0,16,16 --aov depth");
  run("merge sides.exr middle.exr -o out.exr");
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
  EXPECT_THAT(run("merge left.exr middle.exr -o out.exr"), HasSubstr("the result is a crop"));

  render("-o patch.exr --crop 4,4,12,12 --spp 12");
  render("-o other.exr --seed 9");
  EXPECT_THAT(run("merge whole.exr patch.exr -o patched.exr"), HasSubstr("4 to 12 samples"));
  EXPECT_EQ(cropped(picture("patched.exr"), {4, 4, 12, 12}).rgba, picture("patch.exr").rgba);
  run("merge patched.exr other.exr -o in_steps.exr");
  run("merge whole.exr patch.exr other.exr -o at_once.exr");
  EXPECT_TRUE(are_same("in_steps.exr", "at_once.exr"));
  EXPECT_THAT(refusal("at_once.exr other.exr"), HasSubstr("both hold the samples of seed 9"));
}

TEST_F(Merge, KeepsOverscanInExrAlone) {
  const Metadata metadata{{"motu/seed", "0"}, {"motu/samples_per_pixel", 1}, {"pixelAspectRatio", 2.}};
  write_picture(path("a.exr"), {2, 1, {-1, 0, 1, 1}, {1, 1, 1, 1, 2, 2, 2, 1}, {}, {}, metadata});
  write_picture(path("b.exr"), {2, 1, {1, 0, 3, 1}, {3, 3, 3, 1, 4, 4, 4, 1}, {}, {}, metadata});
  run("merge a.exr b.exr -o out.exr -o out.pfm");
  const Picture out = picture("out.exr");
  EXPECT_EQ(out.window, (PixelBox{-1, 0, 3, 1}));
  EXPECT_EQ(out.metadata, metadata);
  EXPECT_THAT(out.rgba, ElementsAre(1, 1, 1, 1, 2, 2, 2, 1, 3, 3, 3, 1, 4, 4, 4, 1));
  const Image shown = read_image(path("out.pfm"));
  EXPECT_THAT((std::vector{1.f * shown.width, shown.value(0, 0, 0), shown.value(1, 0, 0)}), ElementsAre(2, 2, 3));
}

TEST_F(Merge, KeepsDenoisedCropsButAveragesOnlyRawColours) {
  render("-o a.exr --denoise --aov albedo,normal --crop 0,0,12,16 --checkpoint a.work.exr");
  render("-o b.exr --denoise --aov albedo,normal --crop 12,0,24,16");
  render("-o whole.exr --denoise --aov albedo,normal");
  EXPECT_THAT(run("merge a.exr b.exr -o out.exr"), HasSubstr("the result is denoised too"));
  EXPECT_TRUE(are_same("out.exr", "whole.exr"));
  EXPECT_THAT(run("merge a.work.exr b.exr -o out.exr"), HasSubstr("only some files are denoised"));
  EXPECT_EQ(picture("out.exr").rgba, picture("whole.exr").noisy);

  render("-o other.exr --denoise --aov albedo,normal --seed 1");
  EXPECT_THAT(run("merge whole.exr other.exr -o out.exr"), HasSubstr("the result is not denoised"));
  EXPECT_FALSE(picture("out.exr").metadata.contains("motu/denoiser"));
  run("merge whole.exr other.exr --denoise -o denoised.exr");
  EXPECT_EQ(picture("denoised.exr").noisy, picture("out.exr").rgba);
  EXPECT_NE(picture("denoised.exr").rgba, picture("out.exr").rgba);
}

TEST_F(Merge, RefusesOtherPicturesAndRepeatedSamples) {
  render("-o a.exr --checkpoint a.work.exr");
  const std::pair<const char*, const char*> cases[] = {{"--seed 1 --size 12x8", "the size is 24x16 and 12x8"},
                                                       {"--seed 1 --max-depth 1", "motu/max_depth is 5 and 1"},
                                                       {"--seed 1 --look-at 0,0,3,0,0,0", "worldToCamera differs"},
                                                       {"--seed 1 --show normal", "motu/show is none and normal"},
                                                       {"--seed 1 --frames 3", "motu/frame is none and 3"},
                                                       {"--spp 7", "both hold the samples of seed 0"}};
  for (const auto& [options, message] : cases) {
    render(std::string("-o b.exr ") + options);
    EXPECT_THAT(refusal("a.exr b.exr"), HasSubstr(message));
  }
  EXPECT_THAT(refusal("a.exr a.exr"), HasSubstr("both hold"));

  write_scene("gaussian", 4, 0.5, "set/copy.pbrt");
  run("render set/copy.pbrt --seed 1 -o b.exr --checkpoint copy.work.exr");
  EXPECT_THAT(refusal("a.exr b.exr"), HasSubstr("motu/scene is"));
  run("merge a.exr b.exr --ignore-scene -o out.exr");
  run("merge a.work.exr copy.work.exr -o out.exr");

  paint('y');
  render("-o b.exr --crop 0,0,12,16");
  EXPECT_THAT(refusal("a.exr b.exr"), HasSubstr("they differ at pixel"));
  render("-o b.exr --seed 1 --checkpoint b.work.exr");
  EXPECT_THAT(refusal("a.work.exr b.work.exr"), HasSubstr("paint.ppm has changed"));
}

TEST_F(Merge, RefusesWhatItCannotReadOrWrite) {
  render("-o a.exr -o a.png");
  EXPECT_THAT(refusal("a.exr missing.exr"), HasSubstr("missing.exr: cannot read this file"));
  EXPECT_THAT(refusal("a.exr a.png"), HasSubstr("a.png: this is not an EXR file"));
  folder.write("short.exr", bytes("a.exr").substr(0, bytes("a.exr").size() - 100));
  EXPECT_THAT(refusal("short.exr"), HasSubstr("short.exr: this file is damaged"));
  Picture foreign = picture("a.exr");
  foreign.metadata.clear();
  write_picture(path("foreign.exr"), foreign);
  EXPECT_THAT(refusal("foreign.exr"), HasSubstr("does not say which samples it holds"));
  EXPECT_THAT(refusal("a.exr --denoise"), HasSubstr("--aov albedo,normal"));
  EXPECT_THAT(run("merge a.exr -o ./a.exr", 2), HasSubstr("would overwrite a file that is merged"));
}

}  // namespace
}  // namespace motu::testing
