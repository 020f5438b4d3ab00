#include <gtest/gtest.h>

#include <random>

#include "cluster/frame/head.h"
#include "motu/image_io.h"
#include "motu/jpeg.h"
#include "support/scratch_folder.h"

namespace motu::cluster {
namespace {

TEST(Mosaic, RegionsJoinToTheJpegOfTheWholePicture) {
  const testing::ScratchFolder folder;
  const auto decoded = [&](const std::string& jpeg) { return read_image(folder.write("frame.jpg", jpeg)).texels; };
  std::mt19937 random(1);
  for (const PixelBox window : {PixelBox{0, 0, 384, 256}, {0, 0, 333, 211}, {0, 0, 20, 9}}) {
    Picture picture{window.x1, window.y1, window, std::vector<float>(std::size_t{4} * window.x1 * window.y1)};
    for (float& value : picture.rgba) value = std::uniform_real_distribution<float>()(random);
    for (const bool will_be_enlarged : {false, true}) {
      const Layout layout = Layout::of(window, 12, 12);
      const ViewTransform look{-1};
      Coordinator::Gather gather;
      for (int region = 0; region < layout.region_count(); ++region) {
        Piece piece{.picture = cropped(picture, layout.region(region))};
        if (region != 1) piece.jpeg = encode_region(piece.picture, look, layout, will_be_enlarged);
        gather.pieces.emplace_back(piece);
      }
      const Finished joined =
          join_pieces(gather, layout, {.look = ScreenLook{-1}, .will_be_enlarged = will_be_enlarged}, look);
      const Image whole = screen_pixels(picture, look, [] { return true; }).value();
      EXPECT_TRUE(decoded(joined.jpeg) == decoded(encode_jpeg(whole, will_be_enlarged))) << window.x1;
    }
  }
}

TEST(Mosaic, ARankKnowsWhetherItHasTheHeadsViewTransform) {
  Looks looks;
  const ScreenLook usual{0, OcioNames{}};
  const std::vector<Rgb> fingerprint = looks.fingerprint(usual);
  EXPECT_TRUE(looks.matches(usual, fingerprint));
  EXPECT_FALSE(looks.matches({0, OcioNames{.view = "Raw"}}, fingerprint));
  EXPECT_FALSE(looks.matches({0, OcioNames{.view = "only on the head"}}, fingerprint));
  EXPECT_TRUE(looks.matches({}, looks.fingerprint({})));
}

}  // namespace
}  // namespace motu::cluster
