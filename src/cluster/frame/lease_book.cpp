#include "cluster/frame/lease_book.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

#include "render/fill_pixels.h"
#include "render/pass.h"

namespace motu::cluster {
namespace {

// A worker is kept this many seconds ahead: enough that it never waits for a lease, and little against a pass.
constexpr double least_horizon = 0.008, most_horizon = 0.05, horizons_a_pass = 8;
/// It also has at least this many paths for each thread, which is three wavefronts.
constexpr double least_paths = 6144;
/// It is topped up when it is down to this share, so that a lease is several tiles.
constexpr double low_share = 0.6;
/// A lease times out after this many times what it should take, and this many seconds.
constexpr double lease_slack = 4, least_lease_seconds = 0.1;

}  // namespace

LeaseBook::LeaseBook(const Layout& layout, int ranks, double path_seconds)
    : layout_(layout), offers_(layout.region_count()), tiles_by_samples_{{0, layout.tile_count()}}, debts_(ranks) {
  tiles_.reserve(layout.tile_count());
  for (int tile = 0; tile < layout.tile_count(); ++tile) {
    const auto seconds = static_cast<float>(path_seconds * static_cast<double>(pixel_count(layout.tile(tile))));
    tiles_.push_back({.region = layout.region_of(tile), .sample_seconds = seconds});
    std::set<Offer>& offers = offers_[tiles_.back().region];
    offers.insert(offers.end(), offer_of(tile));
    sample_seconds_ += seconds;
  }
  for (const std::set<Offer>& offers : offers_) first_offers_.push_back(*offers.begin());
}

LeaseBook::Offer LeaseBook::offer_of(int tile) const {
  return {tiles_[tile].samples, -std::ilogb(tiles_[tile].sample_seconds + 1e-9f) / 3, tile};
}

void LeaseBook::want(int samples, int ahead) {
  samples_ = samples;
  ahead_ = std::max(ahead, samples);
  pass_samples_ = std::max({samples - least_samples(), ahead - samples, 1});
}

template <class Change>
void LeaseBook::change(int tile, const Change& edit) {
  Tile& record = tiles_[tile];
  const Tile before = record;
  std::set<Offer>& offers = offers_[record.region];
  if (record.running_leases == 0) offers.erase(offer_of(tile));
  edit(record);
  if (record.running_leases == 0) offers.insert(offer_of(tile));
  first_offers_[record.region] = offers.empty() ? Offer{INT_MAX} : *offers.begin();

  sample_seconds_ += record.sample_seconds - before.sample_seconds;
  if (record.samples == before.samples) return;
  ++tiles_by_samples_[record.samples];
  if (--tiles_by_samples_[before.samples] == 0) tiles_by_samples_.erase(before.samples);
  most_samples_ = std::max(most_samples_, record.samples);
}

template <class Predicate>
void LeaseBook::release_if(Debt& debt, const Predicate& is_over) {
  std::erase_if(debt.leases, [&](const Held& held) {
    if (!is_over(held)) return false;
    debt.load -= held.load;
    debt.paths -= held.paths;
    debt.seconds -= held.seconds;
    debt.expired -= held.has_expired;
    if (!held.has_expired) change(held.tile, [](Tile& tile) { --tile.running_leases; });
    return true;
  });
}

// A worker's own region needs no fetching, and has its textures in the cache. But a tile that is behind, or dear enough
// to hold up the end of the pass, comes first.
std::optional<int> LeaseBook::choose(const Worker& worker, double horizon) const {
  const Offer &first = *std::ranges::min_element(first_offers_), &own = first_offers_[worker.region];
  if (first.samples >= ahead_) return {};
  const double seconds = 1. * tiles_[first.tile].sample_seconds * (goal_of(first.samples) - first.samples);
  const bool is_urgent = seconds > horizon * worker.threads && first.cheapness < own.cheapness;
  return own.samples == first.samples && !is_urgent ? own.tile : first.tile;
}

TileLease LeaseBook::lease(int tile, const Worker& worker, double horizon, double now) {
  const Tile& record = tiles_[tile];
  const int goal = goal_of(record.samples), count = goal - record.samples;
  const PixelBox box = layout_.tile(tile);
  const auto pixels = static_cast<double>(pixel_count(box));
  const double seconds = 1. * record.sample_seconds * count;
  const auto sharing = [&](int side) { return std::clamp(pixels / (side * side), 1., 1. * worker.threads); };
  const double usual_threads = sharing(Pass::tile_side_for(count, box));
  const bool is_dear = record.samples > 0 && usual_threads < worker.threads && seconds > usual_threads * horizon;
  const double threads = is_dear ? sharing(FilmSums::block_side) : usual_threads;

  Debt& debt = debts_[worker.rank];
  // However long a tile takes, it counts for half: the next must be at hand when it ends.
  Held held{tile, goal, std::min(seconds, threads * horizon / 2), pixels * count, seconds / threads};
  debt.load += held.load;
  debt.paths += held.paths;
  debt.seconds += held.seconds;
  held.due = now + least_lease_seconds + lease_slack * debt.seconds;
  debt.leases.push_back(held);
  most_samples_ = std::max(most_samples_, goal);
  change(tile, [](Tile& leased) { ++leased.running_leases; });
  return {.tile = tile, .samples = goal, .is_fresh = record.samples == 0, .is_dear = is_dear};
}

std::vector<std::vector<TileLease>> LeaseBook::deal(std::span<const Worker> workers, double now) {
  if (workers.empty()) return {};
  threads_ = 0;
  for (const Worker& worker : workers) threads_ += worker.threads;
  const double horizon = std::clamp(sample_seconds() * pass_samples_ / horizons_a_pass, least_horizon, most_horizon);
  const auto is_below = [&](const Worker& worker, double share) {
    const Debt& debt = debts_[worker.rank];
    return debt.expired == 0 &&
           (debt.load < share * horizon * worker.threads || debt.paths < share * least_paths * worker.threads);
  };

  std::vector<std::size_t> hungry;
  for (std::size_t i = 0; i < workers.size(); ++i)
    if (is_below(workers[i], low_share)) hungry.push_back(i);
  // A tile at a time in turn, so that a short pass is spread over all of them.
  std::vector<std::vector<TileLease>> leases(workers.size());
  while (!hungry.empty()) {
    for (const std::size_t i : hungry) {
      const std::optional<int> tile = choose(workers[i], horizon);
      if (!tile) return leases;
      leases[i].push_back(lease(*tile, workers[i], horizon, now));
    }
    std::erase_if(hungry, [&](std::size_t i) { return !is_below(workers[i], 0.999); });
  }
  return leases;
}

bool LeaseBook::expire(double now) {
  bool any = false;
  for (Debt& debt : debts_) {
    for (Held& held : debt.leases) {
      if (held.has_expired || now < held.due) continue;
      any = held.has_expired = true;
      ++debt.expired;
      change(held.tile, [](Tile& tile) { --tile.running_leases; });
    }
  }
  return any;
}

void LeaseBook::record(const Receipt& receipt) {
  if (receipt.samples > tiles_[receipt.tile].samples) {
    change(receipt.tile, [&](Tile& tile) {
      tile.samples = receipt.samples;
      if (receipt.sample_seconds > 0) tile.sample_seconds = receipt.sample_seconds;
    });
  }
  release_if(debts_[receipt.worker],
             [&](const Held& held) { return held.tile == receipt.tile && held.samples <= receipt.samples; });
}

void LeaseBook::drop_worker(Rank worker) {
  release_if(debts_[worker], [](const Held&) { return true; });
}

void LeaseBook::set_back(int tile, int samples) {
  for (Debt& debt : debts_) release_if(debt, [&](const Held& held) { return held.tile == tile; });
  change(tile, [&](Tile& record) { record.samples = samples; });
}

double LeaseBook::mean_samples(int most) const {
  double sum = 0;
  for (const auto& [samples, tiles] : tiles_by_samples_) sum += 1. * std::min(samples, most) * tiles;
  return sum / static_cast<double>(tiles_.size());
}

double LeaseBook::path_seconds() const { return sample_seconds_ / static_cast<double>(pixel_count(layout_.window)); }

}  // namespace motu::cluster
