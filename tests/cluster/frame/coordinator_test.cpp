// The head's decisions, on a clock that the test moves.
#include "cluster/frame/coordinator.h"

#include <gmock/gmock.h>

#include "render/fill_pixels.h"

namespace motu::cluster {
namespace {

TEST(Layout, TilesAndRegionsEachCoverTheWindowOnce) {
  for (const PixelBox window : {PixelBox{0, 0, 1536, 644}, {-13, 5, 200, 38}, {3, 3, 4, 4}, {0, 0, 33, 4000}}) {
    for (const int ranks : {1, 2, 5, 64, 512}) {
      const Layout layout = Layout::of(window, ranks, ranks);
      EXPECT_LE(layout.region_count(), ranks);
      std::size_t pixels = 0;
      std::set<int> tiles;
      for (int region = 0; region < layout.region_count(); ++region) {
        const PixelBox box = layout.region(region);
        std::size_t in_tiles = 0;
        for (const int tile : layout.tiles_of(region)) {
          ASSERT_EQ(layout.region_of(tile), region);
          ASSERT_EQ(intersection(layout.tile(tile), box), layout.tile(tile));
          ASSERT_TRUE(tiles.insert(tile).second);
          in_tiles += pixel_count(layout.tile(tile));
        }
        ASSERT_GT(in_tiles, 0);
        ASSERT_EQ(in_tiles, pixel_count(box));
        pixels += in_tiles;
      }
      EXPECT_EQ(pixels, pixel_count(window));
      EXPECT_EQ(tiles.size(), layout.tile_count());
    }
  }
}

/// Three ranks of one thread, which do only what the test has them do.
class Coordinating : public ::testing::Test {
 protected:
  Coordinating() {
    for (Rank rank = 0; rank < 3; ++rank) coordinator.take(rank, Alive{1}, now);
    coordinator.begin(1, {.width = 384, .height = 256}, nullptr);
  }

  void pass(double seconds, const std::vector<Rank>& speaking = {0, 1, 2}) {
    for (const double end = now + seconds; now < end; coordinator.tick(now += 0.01))
      for (const Rank rank : speaking) coordinator.hear(rank, now);
  }
  /// The owners acknowledge all that this worker has been leased. Returns the tiles.
  std::set<int> complete(Rank worker) {
    std::set<int> tiles;
    for (const TileLease& lease : std::exchange(leases[worker], {})) {
      tiles.insert(lease.tile);
      const float seconds = lease.tile == dear_tile ? 0.1f : 0.001f;
      coordinator.take(lease.owner, Receipts{coordinator.view(), {{lease.tile, lease.samples, worker, seconds, 0}}},
                       now);
    }
    coordinator.tick(now);
    return tiles;
  }
  void complete_all(const std::vector<Rank>& workers) {
    while (std::ranges::any_of(workers, [&](Rank worker) { return !leases[worker].empty(); }))
      for (const Rank worker : workers) complete(worker);
  }

  static constexpr int dear_tile = 77;
  double now = 0;
  std::map<Rank, std::vector<TileLease>> leases;
  std::map<int, Rank> owners;
  std::map<int, std::vector<TileSums>> adopted;
  Coordinator coordinator{3,
                          [this](Rank to, const FrameMessage& message) {
                            if (const auto* lease = std::get_if<Lease>(&message))
                              std::ranges::copy(lease->tiles, std::back_inserter(leases[to]));
                            if (const auto* adopt = std::get_if<Adopt>(&message)) {
                              owners[adopt->to.region] = to;
                              adopted[adopt->to.region] = adopt->tiles;
                            }
                          },
                          [](Rank, std::uint64_t) { return true; }, now};
};

TEST_F(Coordinating, ALeaseThatTimesOutIsGivenOutAgainAndItsLateResultIsDropped) {
  coordinator.want(1, 1, now);
  ASSERT_FALSE(leases[2].empty());
  complete_all({0, 1});
  EXPECT_EQ(coordinator.book().least_samples(), 0);
  pass(0.5);
  complete_all({0, 1});
  EXPECT_EQ(coordinator.book().least_samples(), 1);

  const std::size_t held = leases[2].size();
  coordinator.want(3, 3, now);
  complete_all({0, 1});
  EXPECT_EQ(coordinator.book().least_samples(), 3);
  EXPECT_EQ(leases[2].size(), held) << "a worker that is behind gets no more";
  complete(2);
  EXPECT_EQ(coordinator.book().least_samples(), 3);
  coordinator.want(4, 4, now);
  EXPECT_FALSE(leases[2].empty());
}

TEST_F(Coordinating, TheDearestTileGoesFirstAndIdleWorkersGoAhead) {
  coordinator.want(1, 1, now);
  complete_all({0, 1, 2});
  coordinator.want(9, 20, now);
  ASSERT_EQ(leases[0].front().tile, dear_tile);
  complete_all({1, 2});
  EXPECT_EQ(coordinator.book().least_samples(), 1);
  EXPECT_GT(coordinator.book().mean_samples(20), 19);
  complete_all({0, 1, 2});
  EXPECT_EQ(coordinator.book().least_samples(), 20);
  EXPECT_EQ(coordinator.most_samples(), 20);
}

TEST_F(Coordinating, ASilentOwnersRegionGoesOnFromItsBackup) {
  coordinator.want(5, 5, now);
  complete_all({0, 1, 2});
  ASSERT_EQ(owners[2], 2);
  Backup backup{coordinator.view()};
  for (const int tile : coordinator.layout().tiles_of(2))
    backup.tiles.push_back({tile, {.light = {std::vector<FilmSums::Light>(1, {.samples = 2})}}});
  coordinator.take(2, backup, now);
  const auto gather = coordinator.gather({}, now);

  pass(0.9, {0, 1});
  EXPECT_EQ(owners[2], 2);
  pass(0.2, {0, 1});
  EXPECT_NE(owners[2], 2);
  EXPECT_TRUE(gather->is_void);
  EXPECT_EQ(adopted[2].size(), backup.tiles.size());
  EXPECT_EQ(coordinator.book().least_samples(), 2);
  complete_all({0, 1});
  EXPECT_EQ(coordinator.book().least_samples(), 5);
}

TEST_F(Coordinating, AnOwnerWhosePieceIsOnASlowLinkIsNeitherSilentNorSlow) {
  const auto gather = coordinator.gather({}, now);
  for (const int region : {0, 1}) coordinator.take(region, Piece{1, region}, now);
  for (int part = 0; part < 50; ++part) {
    coordinator.hear_part(2, now);
    pass(0.1, {0, 1});
  }
  EXPECT_FALSE(gather->is_void);
  pass(1.1, {0, 1});
  EXPECT_TRUE(gather->is_void);
}

TEST_F(Coordinating, ARankOwnsNothingWhileItLagsUnlessTheHeadDoesToo) {
  const auto owns_anew = [&](Rank rank) {
    owners.clear();
    coordinator.begin(1, {.width = 384, .height = 256}, nullptr);
    return std::ranges::any_of(owners, [&](const auto& entry) { return entry.second == rank; });
  };
  const auto gather = coordinator.gather({}, now);
  coordinator.take(2, Alive{1, true}, now);
  EXPECT_FALSE(gather->is_void);
  for (const int region : {0, 1, 2}) coordinator.take(region, Piece{1, region}, now);
  coordinator.take(2, Alive{1, true}, now);
  EXPECT_NE(owners[2], 2);
  EXPECT_FALSE(owns_anew(2));
  coordinator.take(2, Alive{1, false}, now);
  EXPECT_TRUE(owns_anew(2));
  for (const Rank rank : {0, 1, 2}) coordinator.take(rank, Alive{1, true}, now);
  for (const Rank rank : {0, 1, 2}) EXPECT_TRUE(owns_anew(rank));
}

TEST_F(Coordinating, AHeadThatWasHeldUpBlamesNoOne) {
  const std::map<int, Rank> before = owners;
  coordinator.tick(now += 30);
  EXPECT_EQ(owners, before);
}

TEST_F(Coordinating, AnOwnerThatIsSlowToFinishLosesItsRegionForGood) {
  const auto gather = coordinator.gather({}, now);
  pass(0.5);
  for (const int region : {0, 2}) coordinator.take(region, Piece{1, region}, now);
  pass(2.5);
  EXPECT_FALSE(gather->is_void);
  pass(1);
  EXPECT_TRUE(gather->is_void);
  owners.clear();
  coordinator.begin(1, {.width = 384, .height = 256}, nullptr);
  EXPECT_THAT(owners, ::testing::ElementsAre(::testing::Pair(0, 0), ::testing::Pair(1, 2)));
}

}  // namespace
}  // namespace motu::cluster
