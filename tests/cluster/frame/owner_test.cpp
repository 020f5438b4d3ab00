// An owner's backups and its own view of its health, on a clock that the test moves.
#include "cluster/frame/owner.h"

#include <gtest/gtest.h>

#include "cluster/frame/lag_meter.h"
#include "render/fill_pixels.h"

namespace motu::cluster {
namespace {

/// The only owner of a picture whose 17 MB of sums have just been traced.
class Owning : public ::testing::Test {
 protected:
  Owning() {
    owner.begin({1, 1, {.width = 1024, .height = 512}, layout}, now);
    owner.take(head, region, Adopt{region}, now);
    for (int tile = 0; tile < layout.tile_count(); ++tile) {
      const PixelBox box = layout.tile(tile);
      const FilmSums sums{box, {std::vector<FilmSums::Light>(pixel_count(box), {.samples = 1})}};
      owner.take(head, region, Traced{region, {tile, sums}}, now);
    }
  }

  void pass(double seconds) {
    for (const double end = now + seconds; now < end;) owner.tick(now += 0.001);
  }

  void note(const FrameMessage& message) {
    if (std::holds_alternative<Piece>(message)) saved_at_piece = saved.size();
    const auto* backup = std::get_if<Backup>(&message);
    if (!backup) return;
    longest_message = std::max(longest_message, pack(message).size());
    for (const TileSums& tile : backup->tiles) EXPECT_TRUE(saved.insert(tile.tile).second);
  }

  const Layout layout = Layout::of({0, 0, 1024, 512}, 1, 1);
  const Address region{1, 0};
  double now = 0;
  std::set<int> saved;
  std::size_t longest_message = 0, saved_at_piece = 0;
  Owner owner{false, [this](Rank, const FrameMessage& message) { note(message); }, {}, {}};
};

TEST_F(Owning, ARegularBackupTrickles) {
  pass(3.1);
  EXPECT_NEAR(saved.size() * 32. * 32 * sizeof(FilmSums::Light), 5e6, 1e6) << "0.1 s at 50 MB/s";
  pass(7);
  EXPECT_EQ(saved.size(), layout.tile_count());
  EXPECT_LT(longest_message, 300'000);
}

TEST_F(Owning, AnOrderedBackupIsWholeBeforeItsPiece) {
  pass(3.05);
  owner.take(head, region, Finish{region}, now);
  pass(0.01);
  EXPECT_EQ(saved_at_piece, layout.tile_count());
  EXPECT_LT(longest_message, 5'000'000);
}

TEST(LagMeter, NoticesAThrottledThreadButNotOneLongStop) {
  LagMeter meter;
  double now = 0;
  const auto sleep = [&](int times, double seconds) {
    for (int i = 0; i < times; ++i) {
      meter.rest(now);
      meter.wake(now += seconds);
    }
  };
  sleep(1, 3600);
  EXPECT_FALSE(meter.lags());
  for (int i = 0; i < 100; ++i) sleep(20, 0.004), sleep(1, 0.05);
  EXPECT_FALSE(meter.lags()) << "it ran for most of the time";
  for (int i = 0; i < 10; ++i) sleep(1, 0.004), sleep(1, 0.095);
  EXPECT_TRUE(meter.lags());
  sleep(250, 0.004);
  EXPECT_FALSE(meter.lags());
}

}  // namespace
}  // namespace motu::cluster
