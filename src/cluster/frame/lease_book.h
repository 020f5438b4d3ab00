#pragma once
#include <compare>
#include <map>
#include <set>

#include "cluster/frame/messages.h"

namespace motu::cluster {

/// The head's record of who traces which tile, and its choice of who gets the next. Times are seconds on any one clock.
class LeaseBook {
 public:
  struct Worker {
    Rank rank;
    int threads;
    int region;  ///< The one that it traces if all else is equal.
  };

  /// `path_seconds` stands in for a tile's cost until that has been measured.
  LeaseBook(const Layout& layout, int ranks, double path_seconds);

  /// As `SampleBuffer::sample`.
  void want(int samples, int ahead);
  /// Leases tiles to those of `workers` that are running short. Returns the leases of each, without their owners.
  std::vector<std::vector<TileLease>> deal(std::span<const Worker> workers, double now);
  /// Offers the tiles of leases that have timed out again. Returns whether there were any.
  bool expire(double now);

  void record(const Receipt& receipt);
  /// Offers its tiles again.
  void drop_worker(Rank worker);
  /// For a tile that has a new owner: what that has. The leases that went through the old one are forgotten.
  void set_back(int tile, int samples);

  int least_samples() const { return tiles_by_samples_.begin()->first; }
  /// That any tile has had, or been leased for.
  int most_samples() const { return most_samples_; }
  /// Over all tiles, with none counting for more than `most`.
  double mean_samples(int most) const;
  /// As `FarmBuffer::sample_seconds`, for the workers of the last `deal`.
  double sample_seconds() const { return sample_seconds_ / threads_; }
  /// What a path has cost one thread, in the mean.
  double path_seconds() const;

 private:
  /// Its place among the tiles on offer: those with the fewest samples first, and then the dearest, so that a pass
  /// ends on cheap tiles.
  struct Offer {
    int samples;
    int cheapness;  ///< In steps of 8 times. Within one, tiles go in their order, since neighbours share nodes and
                    ///< texels.
    int tile;
    friend auto operator<=>(const Offer&, const Offer&) = default;
  };
  struct Tile {
    int region = 0, samples = 0;
    float sample_seconds = 0;
    int running_leases = 0;  ///< It is on offer while there is none.
  };
  struct Held {
    int tile, samples;
    double load, paths, seconds;  ///< See `Debt`.
    double due;
    bool has_expired = false;
  };
  /// What a worker has yet to do.
  struct Debt {
    std::vector<Held> leases;
    double load = 0;  ///< Seconds of one thread, with no tile counting for more than its threads can share.
    double paths = 0;
    double seconds = 0;  ///< Until it should be through, at the most.
    int expired = 0;
  };

  Offer offer_of(int tile) const;
  int goal_of(int samples) const { return samples < samples_ ? samples_ : ahead_; }
  /// Every change to a tile goes through this, which keeps the offers and counts true.
  template <class Change>
  void change(int tile, const Change& edit);
  template <class Predicate>
  void release_if(Debt& debt, const Predicate& is_over);
  std::optional<int> choose(const Worker& worker, double horizon) const;
  TileLease lease(int tile, const Worker& worker, double horizon, double now);

  Layout layout_;
  std::vector<Tile> tiles_;
  std::vector<std::set<Offer>> offers_;  ///< By region.
  std::vector<Offer> first_offers_;      ///< Of each region, side by side for a quick search.
  std::map<int, int> tiles_by_samples_;
  std::vector<Debt> debts_;    ///< By rank.
  double sample_seconds_ = 0;  ///< Of all tiles, on one thread.
  double threads_ = 1;
  int samples_ = 0, ahead_ = 0, pass_samples_ = 1, most_samples_ = 0;
};

}  // namespace motu::cluster
