// Built once with scalar lanes and once with SIMD ones.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>

#include "motu/error.h"
#include "support/statistics.h"
#include "texture/lane.h"
#include "texture/lookup.h"
#include "texture/texture_store.h"

namespace motu {
namespace {

using Wrap = ImageTexture::Wrap;
using Channel = ImageTexture::Channel;
using testing::Rng;

constexpr Encoding srgb{Encoding::Curve::srgb};
constexpr std::array all_types{TexelType::u8, TexelType::u16, TexelType::f16, TexelType::f32};

template <class T>
void append(Image& image, T value) {
  const auto* bytes = reinterpret_cast<const std::byte*>(&value);
  for (std::size_t i = 0; i < sizeof value; ++i) image.texels.push_back(bytes[i]);
}

std::shared_ptr<Image> image_of(int width, int height, const std::vector<float>& values,
                                TexelType type = TexelType::f32) {
  auto image = std::make_shared<Image>(Image{width, height, static_cast<int>(values.size()) / (width * height), type});
  for (const float value : values) {
    if (type == TexelType::u8) append(*image, static_cast<std::uint8_t>(std::lround(255 * value)));
    if (type == TexelType::u16) append(*image, static_cast<std::uint16_t>(std::lround(65535 * value)));
    if (type == TexelType::f16) append(*image, static_cast<_Float16>(value));
    if (type == TexelType::f32) append(*image, value);
  }
  return image;
}

std::shared_ptr<Image> noise(int width, int height, int channels, TexelType type = TexelType::f32) {
  Rng rng(width + channels);
  std::vector<float> values(static_cast<std::size_t>(width) * height * channels);
  for (float& value : values) value = rng.next();
  return image_of(width, height, values, type);
}

TextureStore store_of(const std::vector<Texture>& textures) {
  TextureStore store;
  for (const Texture& texture : textures) store.add(texture);
  store.finish();
  return store;
}

ColorInput input(int texture) { return {{}, TextureId{texture}}; }

Rgb lookup(const TextureStore& store, int texture, Vec2f uv, float footprint, Vec2f random, bool exact = false) {
  return lane(evaluate_texture(store.table(), texture, {{uv.x, uv.y}, footprint, {random.x, random.y}}, true, exact),
              0);
}

Rgb filtered(const TextureStore& store, int texture, Vec2f uv, float footprint = 0) {
  return lookup(store, texture, uv, footprint, {0.5f, 0.5f}, true);
}

void expect_near(const Rgb& actual, const Rgb& expected, float tolerance) {
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(actual[c], expected[c], tolerance) << "channel " << c;
}

void expect_mean(const TextureStore& store, int texture, Vec2f uv, float footprint, float expected) {
  Rng rng(3);
  testing::RunningMean mean;
  for (int i = 0; i < 20'000; ++i) mean.add(lookup(store, texture, uv, footprint, {rng.next(), rng.next()}).x);
  const double tolerance = 5 * mean.standard_error() + 1e-5;  // A false alarm once in 1.7 million.
  ASSERT_LT(tolerance, 0.02) << "too noisy to notice a wrong weight";
  EXPECT_NEAR(mean.mean(), expected, tolerance);
}

TEST(ImageTexture, TexelCentresGiveTheDecodedTexelWithTheOriginAtTheBottomLeft) {
  for (const TexelType type : all_types) {
    for (int channels = 1; channels <= 4; ++channels) {
      SCOPED_TRACE(::testing::Message() << "type " << static_cast<int>(type) << ", channels " << channels);
      const auto image = noise(5, 3, channels, type);
      const TextureStore store = store_of(
          {ImageTexture{image, srgb}, ImageTexture{.image = image, .encoding = srgb, .channel = Channel::alpha},
           ImageTexture{.image = image, .encoding = srgb, .channel = Channel::average},
           ImageTexture{.image = image, .encoding = srgb, .channel = Channel::luminance}});
      const float tolerance = type == TexelType::f16 ? 0x1p-11f : 1e-5f;  // Halves are rounded again once decoded.
      for (int i = 0; i < 15; ++i) {
        const int x = i % 5, y = i / 5;
        const Vec2f uv{(static_cast<float>(x) + 0.5f) / 5, 1 - (static_cast<float>(y) + 0.5f) / 3};
        const auto linear = [&](int c) { return srgb.to_linear(image->value(x, y, channels < 3 ? 0 : c)); };
        const Rgb color{linear(0), linear(1), linear(2)}, one{1, 1, 1};
        expect_near(filtered(store, 0, uv), color, tolerance);
        expect_near(filtered(store, 1, uv), one * (channels % 2 ? 1 : image->value(x, y, channels - 1)), tolerance);
        expect_near(filtered(store, 2, uv), one * (dot(color, one) / 3), tolerance);
        expect_near(filtered(store, 3, uv), one * luminance(color), tolerance);
      }
    }
  }
}

TEST(ImageTexture, WrapsMapsAndInterpolates) {
  const auto image = image_of(2, 1, {1, 3});
  const TextureStore store =
      store_of({ImageTexture{.image = image, .wrap = Wrap::repeat}, ImageTexture{.image = image, .wrap = Wrap::clamp},
                ImageTexture{.image = image, .wrap = Wrap::black}, ImageTexture{.image = image, .nearest = true},
                ImageTexture{.image = image, .mapping = {{2, 1}, {0.5f, 0}}, .scale = 10}});
  const std::array<float, 6> us{-2.25f, 0, 0.375f, 0.625f, 0.875f, 1.25f};
  const std::array<float, 6> expected[] = {{3, 2, 1.5f, 2.5f, 2.5f, 1},
                                           {1, 1, 1.5f, 2.5f, 3, 3},
                                           {0, 0.5f, 1.5f, 2.5f, 2.25f, 0},
                                           {3, 1, 1, 3, 3, 1},
                                           {20, 20, 10, 30, 10, 20}};
  for (int texture = 0; texture < 5; ++texture)
    for (std::size_t i = 0; i < us.size(); ++i)
      EXPECT_EQ(filtered(store, texture, {us[i], 0.5f}).x, expected[texture][i]) << texture << " at " << us[i];
}

TEST(ImageTexture, MirrorsAndWrapsEachAxisItsOwnWay) {
  const auto image = image_of(2, 2, {5, 7, 1, 3});
  const TextureStore store = store_of({ImageTexture{.image = image, .wrap = Wrap::mirror},
                                       ImageTexture{.image = image, .wrap = Wrap::mirror, .wrap_v = Wrap::repeat},
                                       ImageTexture{.image = image, .wrap = Wrap::repeat, .wrap_v = Wrap::black},
                                       ImageTexture{.image = image, .wrap = Wrap::clamp, .wrap_v = Wrap::mirror}});
  const Vec2f places[] = {{1.25f, 0.25f}, {-0.25f, 1.25f}, {2.25f, -0.75f}, {1, 0.25f}, {-1.5f, 0.75f}};
  const std::array<float, 5> expected[] = {{3, 5, 5, 3, 6}, {3, 1, 1, 3, 6}, {1, 0, 0, 2, 6}, {3, 5, 7, 3, 5}};
  for (int texture = 0; texture < 4; ++texture)
    for (int i = 0; i < 5; ++i)
      EXPECT_EQ(filtered(store, texture, places[i]).x, expected[texture][i]) << texture << " at " << i;
}

TEST(ImageTexture, ATurnMovesTheTexelsAndKeepsTheFootprint) {
  const auto image = noise(8, 8, 1);
  const TextureStore store = store_of(
      {ImageTexture{image}, ImageTexture{.image = image, .mapping = {{1.2f, 1.2f}, {0.5f, 0}, {-1.6f, 1.6f}}}});
  for (const float footprint : {0.f, 0.1f, 0.2f})
    EXPECT_NEAR(filtered(store, 1, {0.3f, 0.1f}, footprint).x, filtered(store, 0, {0.7f, 0.6f}, 2 * footprint).x, 1e-5);
}

TEST(ImageTexture, GivesOneChannelAtAQuarterOfTheMemory) {
  const auto image = noise(64, 64, 3, TexelType::u8);
  for (int c = 0; c < 3; ++c) {
    const auto channel = static_cast<Channel>(static_cast<int>(Channel::red) + c);
    const TextureStore store = store_of({ImageTexture{.image = image, .encoding = srgb, .channel = channel}});
    expect_near(filtered(store, 0, {0.5f / 64, 63.5f / 64}), Rgb{1, 1, 1} * srgb.to_linear(image->value(0, 0, c)),
                1e-6f);
    EXPECT_NEAR(static_cast<double>(store.statistics().loaded_bytes), 64 * 64, 200);
  }
}

TEST(ImageTexture, HoldsValuesOnFacesWhateverTheFootprint) {
  using Layout = ImageTexture::Layout;
  const auto image = image_of(4, 4, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
  const TextureStore store = store_of({ImageTexture{.image = image, .layout = Layout::faces},
                                       ImageTexture{.image = image, .layout = Layout::face_corners}});
  const auto on_face = [&](int texture, int face, Vec2f at) {
    const TexturePoint point{{0.9f, 0.9f}, 5.f, {0.1f, 0.9f}, face, {at.x, at.y}, 5.f};
    return lane(evaluate_texture(store.table(), texture, point, true), 0).x;
  };
  for (int face = 0; face < 16; ++face) EXPECT_EQ(on_face(0, face, {1, 0}), face);
  EXPECT_EQ(on_face(1, 1, {0, 0}), 2);
  EXPECT_EQ(on_face(1, 2, {1, 0}), 9);
  EXPECT_EQ(on_face(1, 3, {0.5f, 0.25f}), 11.5f);
  EXPECT_THROW(store_of({ImageTexture{.image = noise(3, 2, 1), .layout = Layout::faces}}), Error);
}

TEST(UdimTexture, FindsEachSquaresTileAndLevel) {
  const auto tile = [](const std::vector<float>& row) {
    return ImageTexture{.image = image_of(2, 1, row), .wrap = Wrap::clamp};
  };
  UdimTexture set{std::vector(13, TextureId::none), {9, 9, 9}};
  set.tiles[0] = TextureId{0};
  set.tiles[1] = set.tiles[12] = TextureId{1};
  UdimTexture shrunk = set;
  shrunk.mapping.scale = {4, 4};
  const TextureStore store = store_of({tile({1, 2}), tile({3, 5}), set, shrunk});
  const std::pair<Vec2f, float> expected[] = {{{0.1f, 0.5f}, 1},  {{0.99f, 0.5f}, 2}, {{1.01f, 0.5f}, 3},
                                              {{2.9f, 1.5f}, 5},  {{2.5f, 0.5f}, 9},  {{-0.1f, 0.5f}, 9},
                                              {{12.5f, 0.5f}, 9}, {{0.5f, 7}, 9},     {{2, 0.5f}, 5},
                                              {{2, 1}, 3},        {{0.1f, 1}, 1},     {{3, 2}, 5}};
  for (const auto& [uv, value] : expected) EXPECT_EQ(filtered(store, 2, uv).x, value) << uv.x << ", " << uv.y;
  EXPECT_FLOAT_EQ(filtered(store, 3, {0.26f, 0.1f}, 0.125f).x, 3);
  EXPECT_FLOAT_EQ(filtered(store, 3, {0.26f, 0.1f}, 0.25f).x, 4);
  EXPECT_THROW(store_of({ProductTexture{}, UdimTexture{{TextureId{0}}}}), Error);
}

TEST(ImageTexture, TheFootprintBlendsLevels) {
  const auto image = image_of(4, 1, {0, 8, 16, 40});  // Then 4, 28; then 16.
  const TextureStore store = store_of({ImageTexture{.image = image, .wrap = Wrap::clamp},
                                       ImageTexture{.image = image, .mapping = {{-2, 1}}, .wrap = Wrap::clamp},
                                       ImageTexture{.image = image, .nearest = true}});
  const Vec2f left{0, 0.5f};
  for (const auto& [footprint, expected] :
       {Vec2f{0.1f, 0}, {0.25f, 0}, {0.3535534f, 2}, {0.5f, 4}, {0.7071068f, 10}, {1, 16}, {infinity, 16}, {NAN, 0}}) {
    EXPECT_NEAR(filtered(store, 0, left, footprint).x, expected, 1e-4f) << footprint;
    EXPECT_NEAR(filtered(store, 1, left, footprint / 2).x, expected, 1e-4f) << footprint;
  }
  EXPECT_EQ(filtered(store, 2, left, 0.9f).x, 4);
}

TEST(ImageTexture, EveryLevelKeepsTheMeanInLinearLightAtOddSizesToo) {
  for (const TexelType type : all_types) {
    for (const auto& [width, height] : {Vector2<int>{8, 8}, {23, 7}, {1, 11}}) {
      const auto image = noise(width, height, 3, type);
      const TextureStore store = store_of({ImageTexture{image, srgb}});
      double mean = 0;
      for (int i = 0; i < width * height; ++i) mean += srgb.to_linear(image->value(i % width, i / width, 2));
      mean /= width * height;
      for (int level = 0; std::max(width, height) >> level > 0; ++level) {
        const int w = std::max(width >> level, 1), h = std::max(height >> level, 1);
        const float footprint = static_cast<float>(1 << level) / static_cast<float>(std::max(width, height));
        const auto centre = [](int i, int size) { return (static_cast<float>(i) + 0.5f) / static_cast<float>(size); };
        double sum = 0;
        for (int i = 0; i < w * h; ++i) sum += filtered(store, 0, {centre(i % w, w), centre(i / w, h)}, footprint).z;
        // Half of the widest step between codes.
        const double rounding = type == TexelType::u8 ? 0.0045 : type == TexelType::f16 ? 0x1p-11 : 2e-5;
        EXPECT_NEAR(sum / (w * h), mean, rounding) << width << "x" << height << ", level " << level;
      }
    }
  }
}

TEST(ImageTexture, OneRandomTexelHasTheTrilinearMean) {
  const auto image = noise(13, 6, 3, TexelType::u8);
  const TextureStore store = store_of({ImageTexture{image}, ImageTexture{.image = image, .wrap = Wrap::clamp},
                                       ImageTexture{.image = image, .wrap = Wrap::black, .invert = true},
                                       ImageTexture{.image = image, .nearest = true}});
  Rng rng(5);
  for (int i = 0; i < 24; ++i) {
    const Vec2f uv{rng.in(-0.1f, 1.1f), rng.in(-0.1f, 1.1f)};
    const float footprint = rng.in(0, 0.4f);
    expect_mean(store, i % 4, uv, footprint, filtered(store, i % 4, uv, footprint).x);
  }
  const TextureStore pair = store_of({ImageTexture{image_of(2, 1, {1, 3})}});
  EXPECT_EQ(lookup(pair, 0, {0.375f, 0.5f}, 0, {0.24f, 0}).x, 3);
  EXPECT_EQ(lookup(pair, 0, {0.375f, 0.5f}, 0, {0.26f, 0}).x, 1);
}

TEST(TextureGraph, StepsThatAreNotLinearActOnTheFilteredValue) {
  const auto ramp = image_of(2, 1, {0, 1}, TexelType::u8);  // 1/2 in the middle.
  const TextureStore store =
      store_of({ImageTexture{ramp}, ImageTexture{.image = ramp, .scale = 1.5f, .invert = true},
                ImageTexture{.image = image_of(2, 1, {0, 1.5f}), .invert = true}, ProductTexture{input(0), input(0)},
                ProductTexture{input(3), input(3)}, MixTexture{input(0), {{2, 2, 2}}, {0, TextureId{0}}}});
  const float expected[] = {0.5f, 0.25f, 0.25f, 0.25f, 0.0625f, 1.25f};
  for (int texture = 0; texture < 6; ++texture) expect_mean(store, texture, {0.5f, 0.5f}, 0, expected[texture]);
}

TEST(TextureGraph, DoesArithmeticOnFilteredValues) {
  using enum MathTexture::Operation;
  const ColorInput ramp = input(0), some{{0.25f, 0, 3}};
  const TextureStore store = store_of(
      {ImageTexture{image_of(2, 1, {0, 1})}, MathTexture{sum, ramp, some}, MathTexture{quotient, ramp, some},
       MathTexture{power, ramp, some}, MathTexture{minimum, ramp, some}, MathTexture{maximum, ramp, some},
       MathTexture{threshold, ramp, some}, MatrixTexture{input(1), {{0, 1, 0}, {0, 0, 2}, {-1, 0, 0}}, {1, 2, 3}}});
  const Rgb expected[] = {{0.75f, 0.5f, 3.5f}, {2, 0, 0.5f / 3}, {0.840896f, 1, 0.125f}, {0.25f, 0, 0.5f},
                          {0.5f, 0.5f, 3},     {1, 1, 0},        {-2.5f, 2.75f, 4}};
  for (int texture = 1; texture < 8; ++texture) {
    expect_near(filtered(store, texture, {0.5f, 0.5f}), expected[texture - 1], 1e-5f);
    if (texture != 1 && texture != 7) expect_mean(store, texture, {0.5f, 0.5f}, 0, expected[texture - 1].x);
  }
}

TEST(TextureGraph, CombinesConstantsAndCheckers) {
  const TextureStore store =
      store_of({CheckerTexture{{{1, 2, 3}}, {{0, 0, 0}}, {{2, 1}}}, ProductTexture{input(0), {{2, 3, 4}}},
                MixTexture{input(1), input(0), {0.25f}}, CheckerTexture{input(2), input(1)}});
  for (const Vec2f even : {Vec2f{0.2f, 0.5f}, {0.7f, 1.5f}, {-0.2f, -0.5f}, {-0.7f, 0.5f}})
    EXPECT_EQ(filtered(store, 0, even), (Rgb{1, 2, 3}));
  for (const Vec2f odd : {Vec2f{0.7f, 0.5f}, {0.2f, 1.5f}, {-0.2f, 0.5f}}) EXPECT_EQ(filtered(store, 0, odd).z, 0);
  EXPECT_EQ(filtered(store, 3, {0.2f, 0.5f}), (Rgb{1.75f, 5, 9.75f}));
  EXPECT_EQ(filtered(store, 3, {1.2f, 0.5f}), (Rgb{2, 6, 12}));
}

TEST(TextureGraph, TheDeepestRunsAndLargerOnesAreRefused) {
  TextureStore deep;
  TextureId last = TextureId::none;
  const auto deeper = [&] { return deep.add(MixTexture{{{1, 1, 1}}, {{0, 0, 0}}, {0.25f, last}}); };
  for (int i = 0; i < TextureStep::max_nesting; ++i) last = deeper();
  EXPECT_THROW(deeper(), Error);
  deep.finish();
  EXPECT_EQ(filtered(deep, static_cast<int>(last), {0, 0}).x, 0.25f);

  TextureStore wide;  // Each link takes four steps, with its constants.
  wide.add(BilinearTexture{});
  const auto wider = [&] { wide.add(MatrixTexture{input(static_cast<int>(wide.size()) - 1)}); };
  while (5 + 4 * wide.size() <= TextureStep::max_steps) wider();
  EXPECT_THAT(wider, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("textures and constants")));
}

TEST(TextureStore, RefusesMalformedTexturesAndAddsNothing) {
  const auto good = noise(2, 2, 1);
  const auto shaped = [](int width, int height, int channels) {
    return ImageTexture{std::make_shared<Image>(Image{width, height, channels})};
  };
  TextureStore store;
  for (const Texture& bad : std::vector<Texture>{
           ImageTexture{}, shaped(0, 1, 1), shaped(1, 1, 0), shaped(2, 2, 3), shaped(1 << 30, 1 << 30, 4),
           ImageTexture{good, {Encoding::Curve::gamma, 0}}, ImageTexture{.image = good, .scale = NAN},
           ImageTexture{.image = good, .mapping = {{infinity, 1}}}, ProductTexture{input(0), {}},
           ProductTexture{{}, input(-2)}, MixTexture{.amount = {NAN}}, CheckerTexture{.mapping = {{1, 1}, {NAN, 0}}}})
    EXPECT_THROW(store.add(bad), Error);
  EXPECT_EQ(store.size(), 0u);
  EXPECT_EQ(store.bytes(), 0u);
}

TEST(TextureStore, SharesTexelsKeepsTheirTypeAndReleasesImages) {
  const auto image = noise(256, 256, 1, TexelType::u8);
  const TextureStore store = store_of({ImageTexture{image}, ImageTexture{.image = image, .scale = 2}});
  EXPECT_EQ(image.use_count(), 1);
  for (int i = 0; i < 200; ++i)
    filtered(store, i % 2, {0.0371f * static_cast<float>(i), 0.137f * static_cast<float>(i)});
  EXPECT_NEAR(static_cast<double>(store.statistics().loaded_bytes), 256 * 256, 200);
}

/// Every type, layout and wrap, with wild texels, and graphs over them.
TextureStore assortment() {
  std::vector<Texture> textures;
  textures.reserve(16);
  for (int i = 0; i < 16; ++i)
    textures.emplace_back(ImageTexture{.image = noise(3 + i, 7, 1 + i / 4, all_types[i % 4]),
                                       .encoding = srgb,
                                       .wrap = static_cast<Wrap>(i % 3),
                                       .nearest = i % 7 == 0,
                                       .invert = i % 5 == 0});
  for (const TexelType type : {TexelType::f16, TexelType::f32})
    textures.emplace_back(ImageTexture{image_of(2, 2, {NAN, infinity, -infinity, 3e38f}, type)});
  textures.emplace_back(ProductTexture{input(17), input(17)});
  textures.emplace_back(MixTexture{input(2), input(8), {0, TextureId{1}}});
  textures.emplace_back(CheckerTexture{input(19), input(12)});
  const UvMapping turned{{3, 3}, {0, 0}, {-4, 4}};
  textures.emplace_back(ImageTexture{.image = noise(5, 4, 3), .mapping = turned, .wrap = Wrap::mirror});
  textures.emplace_back(ImageTexture{.image = noise(4, 4, 3), .layout = ImageTexture::Layout::face_corners});
  textures.emplace_back(UdimTexture{{TextureId{3}, TextureId::none, TextureId{21}, TextureId{8}}, {1, 2, 3}, {{3, 1}}});
  textures.emplace_back(MathTexture{MathTexture::Operation::power, input(17), input(23)});
  return store_of(textures);
}

TEST(TextureLookup, WildInputIsHarmless) {
  const TextureStore store = assortment();
  const float wild[] = {NAN, infinity, -infinity, 3e38f, -3e9f, -1e-20f, 0, 0.3f, 1};
  for (int texture = -1; texture <= static_cast<int>(store.size()); ++texture)
    for (const float u : wild)
      for (const float v : wild)
        for (const float footprint : wild)
          for (const float random : {0.f, below_one, NAN})
            ASSERT_TRUE(std::isfinite(lookup(store, texture, {u, v}, footprint, {random, random}).x));
  const TextureStore holed = store_of({ImageTexture{image_of(2, 1, {NAN, 1})}});
  EXPECT_EQ(filtered(holed, 0, {0.5f, 0.5f}, 9).x, 0.75f);
  EXPECT_THROW(holed.throw_if_failed(), Error);
}

TEST(TextureLookup, ALaneDoesNotDependOnItsNeighbours) {
  const TextureStore store = assortment();
  Rng rng(9);
  for (int trial = 0; trial < 5000; ++trial) {
    std::int32_t textures[lane_count];
    float numbers[6][lane_count];
    for (std::int32_t& texture : textures) texture = static_cast<int>(rng.next() * static_cast<float>(store.size()));
    for (auto& row : numbers)
      for (float& number : row) number = rng.next();
    const auto row = [&](int i) { return load(numbers[i]); };
    const TexturePoint point{{row(0) * 2.f - 0.5f, row(1)}, sqr(row(2)), {row(3), row(4)}};
    const Color together = evaluate_texture(store.table(), load(textures), point, row(5) < 0.8f);
    for (int i = 0; i < lane_count; ++i) {
      const Color alone = evaluate_texture(store.table(), textures[i], point, lane_index() == i);
      ASSERT_EQ(lane(together, i), (numbers[5][i] < 0.8f ? lane(alone, i) : Rgb{0, 0, 0})) << textures[i];
    }
  }
}

}  // namespace
}  // namespace motu
