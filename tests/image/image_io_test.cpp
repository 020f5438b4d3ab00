#include "motu/image_io.h"

#include <OpenImageIO/imageio.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <sstream>

#include "motu/error.h"
#include "motu/image_source.h"
#include "support/scratch_folder.h"
#include "support/statistics.h"
#include "texture/lookup.h"
#include "texture/texture_store.h"

namespace motu {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using OIIO::TypeDesc;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string contents(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string bytes_of(const std::vector<float>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)};
}

std::vector<float> values(const Image& image) {
  std::vector<float> all;
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x)
      for (int c = 0; c < image.channels; ++c) all.push_back(image.value(x, y, c));
  return all;
}

std::vector<int> codes(const Image& image) {
  std::vector<int> all(image.texels.size());
  std::ranges::transform(image.texels, all.begin(), [](std::byte code) { return static_cast<int>(code); });
  return all;
}

Picture noise(int width, int height) {
  Picture picture{width, height, {0, 0, width, height}, std::vector<float>(std::size_t{4} * width * height)};
  testing::Rng rng(1);
  for (float& value : picture.rgba) value = rng.next();
  return picture;
}

class ImageFiles : public ::testing::Test {
 protected:
  fs::path path(const std::string& name) const { return folder.path() / name; }

  fs::path write(const std::string& name, OIIO::ImageSpec spec, const std::vector<float>& texels) const {
    spec.attribute("oiio:UnassociatedAlpha", 1);
    const auto output = OIIO::ImageOutput::create(name);
    EXPECT_TRUE(output->open(path(name).string(), spec) && output->write_image(TypeDesc::FLOAT, texels.data()));
    return path(name);
  }

  Image one_exr_texel(const std::vector<std::string>& names, const std::vector<float>& texel) const {
    OIIO::ImageSpec spec(1, 1, static_cast<int>(names.size()), TypeDesc::HALF);
    spec.channelnames = names;
    return read_image(write("named.exr", spec, texel));
  }

  static void expect_refused(const fs::path& file, const std::string& reason = "") {
    EXPECT_THAT([&] { read_image(file); }, ThrowsMessage<Error>(AllOf(HasSubstr(file.string()), HasSubstr(reason))));
  }

  testing::ScratchFolder folder;
};

TEST_F(ImageFiles, KeepTheirTypeChannelsAndUnassociatedAlpha) {
  struct Case {
    std::string name;
    int channels;
    TypeDesc stored;
    TexelType type;
  };
  for (const Case& c :
       {Case{"grey.png", 1, TypeDesc::UINT8, TexelType::u8}, Case{"grey-alpha.png", 2, TypeDesc::UINT8, TexelType::u8},
        Case{"rgba.png", 4, TypeDesc::UINT8, TexelType::u8}, Case{"deep.png", 4, TypeDesc::UINT16, TexelType::u16},
        Case{"rgba.tga", 4, TypeDesc::UINT8, TexelType::u8}, Case{"half.exr", 3, TypeDesc::HALF, TexelType::f16},
        Case{"float.exr", 4, TypeDesc::FLOAT, TexelType::f32}, Case{"sky.hdr", 3, TypeDesc::FLOAT, TexelType::f32}}) {
    SCOPED_TRACE(c.name);
    std::vector<float> texels(std::size_t{6} * c.channels);
    for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = static_cast<float>(i + 1) / 32;
    const Image image = read_image(write(c.name, {3, 2, c.channels, c.stored}, texels));
    EXPECT_EQ(image.width, 3);
    EXPECT_EQ(image.type, c.type);
    EXPECT_THAT(values(image), ::testing::Pointwise(::testing::FloatNear(0.501f / 255), texels));
  }
}

TEST_F(ImageFiles, ThatStoreTheBottomRowFirstComeOutTopRowFirst) {
  EXPECT_THAT(values(read_image(folder.write("a.pfm", "PF\n1 2\n-1\n" + bytes_of({1, 2, 3, 4, 5, 6})))),
              ElementsAre(4, 5, 6, 1, 2, 3));
  EXPECT_THAT(values(read_image(folder.write("grey.pfm", "Pf\n1 2\n-2.0\n" + bytes_of({1, 2})))), ElementsAre(4, 2));
  // A palette of two BGR entries, then one column of two indices.
  const std::string tga = "\0\1\1\0\0\2\0\x18\0\0\0\0\1\0\2\0\x08\0"s + "\3\2\1\6\5\4" + "\0\1"s;
  EXPECT_THAT(codes(read_image(folder.write("palette.tga", tga))), ElementsAre(4, 5, 6, 1, 2, 3));
}

TEST_F(ImageFiles, QoiHasEveryKindOfChunk) {
  // In full with and without alpha, small steps that wrap, a step with green, one seen before, and a run of two.
  const std::string header = "qoif\0\0\0\1\0\0\0\7\4\1"s;
  const std::string qoi = header +
                          "\xFF\1\2\3\4"
                          "\xFE\0\xFF\x09"s +
                          "\x5E"
                          "\xA5\x0F"
                          "\x0E"
                          "\xC1" +
                          "\0\0\0\0\0\0\0\1"s;
  EXPECT_THAT(codes(read_image(folder.write("a.qoi", qoi))),
              ::testing::ElementsAreArray(
                  {1, 2, 3, 4, 0, 255, 9, 4, 255, 0, 9, 4, 252, 5, 21, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4}));
  EXPECT_EQ(hints_of(*open_image(path("a.qoi"))).is_srgb, false);
  for (std::size_t size = 4; size < qoi.size(); ++size)
    expect_refused(folder.write("a.qoi", qoi.substr(0, size)), "byte ");
}

TEST_F(ImageFiles, ExrChannelsAreFoundByName) {
  EXPECT_THAT(values(one_exr_texel({"Z", "B", "A", "G", "R"}, {9, 3, 4, 2, 1})), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(values(one_exr_texel({"R", "G", "B", "Z"}, {1, 2, 3, 9})), ElementsAre(1, 2, 3));
  EXPECT_THAT(values(one_exr_texel({"A", "Y"}, {2, 1})), ElementsAre(1, 2));
  EXPECT_THAT(values(one_exr_texel({"Z", "sky.B", "sky.G", "sky.R"}, {9, 3, 2, 1})), ElementsAre(1, 2, 3));
  EXPECT_THAT(values(one_exr_texel({"height"}, {7})), ElementsAre(7));
  EXPECT_THAT([&] { one_exr_texel({"U", "V"}, {1, 2}); }, ThrowsMessage<Error>(HasSubstr("U, V")));
}

TEST_F(ImageFiles, ThatAreDamagedNameTheByteAndPrintNothing) {
  const Picture picture = noise(48, 48);
  for (const std::string name : {"a.png", "a.jpg", "a.exr", "a.pfm"}) write_picture(path(name), picture);
  for (const std::string name : {"a.tga", "a.hdr", "a.tif"}) write(name, {48, 48, 3, TypeDesc::UINT8}, picture.rgba);
  ::testing::internal::CaptureStderr();
  for (const std::string name : {"a.png", "a.jpg", "a.exr", "a.pfm", "a.tga", "a.hdr", "a.tif"}) {
    const std::string whole = contents(path(name));
    EXPECT_EQ(read_image(path(name)).height, 48);
    for (const std::size_t size : {std::size_t{0}, std::size_t{10}, whole.size() / 2, whole.size() * 9 / 10})
      expect_refused(folder.write(name, whole.substr(0, size)), "byte ");
    // The other formats have no checksum, so a flip may give another valid picture.
    for (std::size_t i = 0; i < 24; ++i) {
      std::string flipped = whole;
      flipped[i < 16 ? i + i / 2 : whole.size() * (i - 15) / 10] ^= static_cast<char>(1 << i % 8);
      try {
        read_image(folder.write(name, flipped));
        EXPECT_FALSE(name == "a.png") << i;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr(path(name).string()));
      }
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

Rgb look_up(const TextureStore& store, int texture, Vec2f uv, float footprint) {
  return evaluate_texture(store.table(), texture, {uv, footprint}, true, true);
}

TEST_F(ImageFiles, AsTexturesGiveWhatTheyGiveFromMemory) {
  const Picture picture = noise(150, 70);
  OIIO::ImageSpec tiled(150, 70, 4, TypeDesc::HALF);
  tiled.tile_width = tiled.tile_height = 16;
  tiled.x = 3;
  for (const fs::path& file :
       {write("a.png", {150, 70, 4, TypeDesc::UINT16}, picture.rgba),
        write("a.jpg", {150, 70, 3, TypeDesc::UINT8}, picture.rgba), write("a.exr", tiled, picture.rgba)}) {
    TextureStore store;
    store.add(ImageTexture{.image = std::make_shared<Image>(read_image(file))});
    store.add(ImageTexture{.source = open_image(file)});
    store.finish();
    testing::Rng rng(2);
    for (int i = 0; i < 300; ++i) {
      const Vec2f uv{rng.next(), rng.next()};
      const float footprint = std::exp2(rng.in(-9, 0));
      ASSERT_EQ(look_up(store, 1, uv, footprint), look_up(store, 0, uv, footprint)) << file;
    }
    EXPECT_FALSE(store.failed());
    EXPECT_EQ(has_transparency(*open_image(file)), file.extension() != ".jpg");
  }
}

TEST_F(ImageFiles, WithMipLevelsAreReadByTileWithFewOpen) {
  for (const std::string name : {"a.exr", "a.tif"}) {
    OIIO::ImageSpec spec(80, 40, 1, TypeDesc::FLOAT);
    spec.tile_width = spec.tile_height = 32;
    spec.attribute("textureformat", "Plain Texture");
    auto output = OIIO::ImageOutput::create(name);
    const auto later = name == "a.exr" ? OIIO::ImageOutput::AppendMIPLevel : OIIO::ImageOutput::AppendSubimage;
    for (int level = 0; level < 7; ++level) {  // Unlike any pyramid that we would make.
      spec.full_width = spec.width = 80 >> level;
      spec.full_height = spec.height = std::max(40 >> level, 1);
      std::vector<float> texels(spec.image_pixels());
      std::iota(texels.begin(), texels.end(), 10'000.f * static_cast<float>(level));
      ASSERT_TRUE(output->open(path(name).string(), spec, level == 0 ? OIIO::ImageOutput::Create : later) &&
                  output->write_image(TypeDesc::FLOAT, texels.data()));
    }
    output.reset();  // Closing alone leaves a file with levels unfinished.

    TextureStore store;
    for (int i = 0; i < 110; ++i) store.add(ImageTexture{.nearest = true, .source = open_image(path(name))});
    store.finish();
    for (int i = 0; i < 110; ++i) ASSERT_EQ(look_up(store, i, {0.999f, 0.001f}, 0).x, 80 * 40 - 1);
    EXPECT_LT(store.statistics().loaded_bytes, 110u * 4200);
    EXPECT_EQ(look_up(store, 0, {0.999f, 0.001f}, 0.03f).x, 10'000 + 40 * 20 - 1);
    EXPECT_EQ(look_up(store, 0, {0.5f, 0.5f}, 9).x, 60'000);
    EXPECT_THAT(store.failures(), ::testing::IsEmpty());
    EXPECT_LT(std::distance(fs::directory_iterator("/proc/self/fd"), {}), 50);
  }
}

TEST_F(ImageFiles, ThatALookupFindsDamagedAreReportedAndGrey) {
  write_picture(path("a.png"), noise(48, 48));
  const fs::path holed = folder.write("b.pfm", "Pf\n2 1\n-1\n" + bytes_of({3, NAN}));
  expect_refused(holed, "column 1 of row 0 is NaN");
  TextureStore store;
  store.add(ImageTexture{.source = open_image(folder.write("a.png", contents(path("a.png")).substr(0, 3000)))});
  store.add(ImageTexture{.source = open_image(holed)});
  store.finish();
  EXPECT_FALSE(store.failed());
  EXPECT_EQ(look_up(store, 0, {0.5f, 0.5f}, 0).x, 127 / 255.f);
  EXPECT_EQ(look_up(store, 1, {0.25f, 0.5f}, 0).x, 3);
  EXPECT_THAT(store.failures(), ElementsAre(HasSubstr("a.png: near byte 3000"), HasSubstr("b.pfm: the texel")));
}

TEST_F(ImageFiles, ThatAreAbsentForeignOrAbsurdAreRefused) {
  expect_refused(path("absent.png"), "No such file");
  expect_refused(folder.path(), "not a plain file");
  expect_refused(folder.write("text.png", "These are words, and not a picture of any kind."));
  expect_refused(folder.write("huge.pfm", "PF\n20000 20000\n-1\n" + bytes_of({1, 2, 3})));
  expect_refused(folder.write("negative.pfm", "PF\n-2 2\n-1\n" + bytes_of({1, 2, 3})));
  expect_refused(write("long.png", {70000, 1, 1, TypeDesc::UINT8}, std::vector<float>(70000)), "70000x1");
}

TEST_F(ImageFiles, ExrKeepsEveryBitTheCropAndTheColourSpace) {
  Picture picture = noise(3, 2);
  picture.width = 10;
  picture.height = 8;
  picture.window = {4, 5, 7, 7};
  write_picture(path("a.exr"), picture, {.exposure_stops = 3});
  EXPECT_EQ(values(read_image(path("a.exr"))), picture.rgba);
  const OIIO::ImageSpec spec = OIIO::ImageInput::open(path("a.exr").string())->spec();
  EXPECT_THAT((std::vector{spec.x, spec.y, spec.width, spec.height}), ElementsAre(4, 5, 3, 2));
  EXPECT_THAT((std::vector{spec.full_x, spec.full_y, spec.full_width, spec.full_height}), ElementsAre(0, 0, 10, 8));
  EXPECT_EQ(spec.get_string_attribute("colorInteropID"), "lin_rec709_scene");
  EXPECT_NE(spec.find_attribute("chromaticities"), nullptr);
}

TEST_F(ImageFiles, PfmIsLinearWithTheBottomRowFirst) {
  write_picture(path("a.pfm"), {1, 2, {0, 0, 1, 2}, {1, 2, 3, 1, 4, 5, 6, 1}});
  EXPECT_EQ(contents(path("a.pfm")), "PF\n1 2\n-1\n" + bytes_of({4, 5, 6, 1, 2, 3}));
}

TEST_F(ImageFiles, PngAndJpegAreExposedSrgb) {
  write_picture(path("a.PNG"), {2, 1, {0, 0, 2, 1}, {0.09f, 0.25f, 9, 1, -1, NAN, 0.001f, 1}}, {.exposure_stops = 1});
  EXPECT_THAT(codes(read_image(path("a.PNG"))), ElementsAre(118, 188, 255, 0, 0, 7));

  const Picture half_covered{1, 1, {0, 0, 1, 1}, {0.09f, 0.25f, 0.5f, 0.5f}};
  write_picture(path("a.png"), half_covered);
  EXPECT_THAT(codes(read_image(path("a.png"))), ElementsAre(118, 188, 255, 128));
  write_picture(path("a.jpg"), half_covered);
  EXPECT_THAT(values(read_image(path("a.jpg"))),
              ::testing::Pointwise(::testing::FloatNear(2.f / 255), {85.f / 255, 137.f / 255, 188.f / 255}));
}

TEST_F(ImageFiles, CheckingAndFailingLeaveNothingBehind) {
  check_writable(path("a.exr"));
  EXPECT_THAT([&] { check_writable(path("a.gif")); }, ThrowsMessage<Error>(HasSubstr("expected .exr")));
  EXPECT_THAT([&] { check_writable(path("no/a.exr")); }, ThrowsMessage<Error>(HasSubstr("does not exist")));
  EXPECT_THROW(check_writable(path(std::string(300, 'a') + ".exr")), Error);
  EXPECT_THROW(write_picture(path("a.exr"), {2, 2, {0, 0, 2, 2}, {1, 1, 1, 1}}), Error);
  EXPECT_THROW(write_picture(path("no/a.exr"), noise(2, 2)), std::system_error);
  fs::create_directory(path("folder.exr"));
  EXPECT_THROW(check_writable(path("folder.exr")), Error);
  EXPECT_THROW(write_picture(path("folder.exr"), noise(2, 2)), std::system_error);
  fs::remove(path("folder.exr"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(ReadImage, TurnsOtherPrimariesIntoRec709) {
  const testing::ScratchFolder folder;
  const std::string path = folder.path() / "wide.exr";
  OIIO::ImageSpec spec(2, 1, 3, TypeDesc::HALF);
  const float rec2020[] = {0.708f, 0.292f, 0.170f, 0.797f, 0.131f, 0.046f, 0.3127f, 0.329f};
  spec.attribute("chromaticities", TypeDesc(TypeDesc::FLOAT, 8), rec2020);
  const float red_and_white[] = {1, 0, 0, 1, 1, 1};
  const auto output = OIIO::ImageOutput::create(path);
  ASSERT_TRUE(output->open(path, spec) && output->write_image(TypeDesc::FLOAT, red_and_white) && output->close());
  // The first column of the matrix in ITU-R BT.2407.
  EXPECT_THAT(values(read_image(path)),
              ::testing::Pointwise(::testing::FloatNear(1e-3f), {1.6605f, -0.1246f, -0.0182f, 1.f, 1.f, 1.f}));
}

}  // namespace
}  // namespace motu
