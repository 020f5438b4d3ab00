#include <gtest/gtest.h>

#include "edit_file/things.h"

namespace motu::edit_file {
namespace {

template <class Kind>
Kind edited_texture(const Kind& texture, const char* set) {
  TextureThing thing{texture};
  const Json values = Json::parse(set);
  Fields fields(values, nullptr);
  thing.edit(fields);
  EXPECT_TRUE(fields.problems().empty()) << set;
  return std::get<Kind>(thing.texture);
}

TEST(TextureFields, WrapSetsBothAxesAndWrapVOnlyOne) {
  using enum ImageTexture::Wrap;
  const ImageTexture own{.wrap = black, .wrap_v = clamp};
  EXPECT_EQ(edited_texture(own, "{}"), own);
  EXPECT_EQ(edited_texture(own, R"({"wrap": "mirror"})"), ImageTexture{.wrap = mirror});
  EXPECT_EQ(edited_texture(own, R"({"wrap_v": "repeat"})"), (ImageTexture{.wrap = black, .wrap_v = repeat}));
}

TEST(TextureFields, ReachMatricesArithmeticAndTiles) {
  EXPECT_EQ(edited_texture(MatrixTexture{}, R"({"from_green": [1, -2, 0], "offset": [0, 0, -1]})"),
            (MatrixTexture{.matrix = {.y = {1, -2, 0}}, .offset = {0, 0, -1}}));
  EXPECT_EQ(edited_texture(MathTexture{}, R"({"operation": "threshold"})").operation,
            MathTexture::Operation::threshold);
  EXPECT_EQ(edited_texture(UdimTexture{}, R"({"uv_shear": [0.5, 0]})").mapping.shear, (Vec2f{0.5f, 0}));
}

TEST(TextureFields, ReachPatternsAndTheirSpaces) {
  EXPECT_EQ(edited_texture(SolidTexture{}, R"({"pattern": "marble", "octaves": 3, "offset": [1, 2, 3]})"),
            (SolidTexture{SolidTexture::Kind::marble, Transform::translate({1, 2, 3}), 3}));
  EXPECT_EQ(edited_texture(ProjectedTexture{}, R"({"projection": "radial"})").kind, ProjectedTexture::Kind::radial);
  EXPECT_EQ(edited_texture(FacingTexture{}, R"({"direction": [2, 0, 0]})").direction, (Vec3f{2, 0, 0}));
  EXPECT_EQ(edited_texture(BilinearTexture{}, R"({"at_10": [1, 0, 0]})").at_10, (Rgb{1, 0, 0}));
  EXPECT_EQ(edited_texture(DotsTexture{}, R"({"inside": [1, 0, 0]})").inside.value, (Rgb{1, 0, 0}));
}

}  // namespace
}  // namespace motu::edit_file
