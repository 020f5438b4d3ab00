#include "cluster/frame/coordinator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "render/crew.h"
#include "render/film.h"

namespace motu::cluster {
namespace {

/// A rank that has said nothing for this long loses its leases and regions. It gets new leases when it speaks again.
constexpr double silence_seconds = 1;
/// An owner may take this many times as long to finish as half of them did, and `silence_seconds` more.
constexpr double finishing_slack = 4;
constexpr double look_seconds = 0.02;
/// With more ranks than this the head owns no region, to keep its link free for the finished ones.
constexpr std::size_t most_ranks_with_head = 16;

/// The geometric mean of the regions', if any is lit.
std::optional<float> luminance_of(const Coordinator::Gather& gather) {
  double sum = 0, count = 0;
  for (const std::optional<Piece>& piece : gather.pieces) {
    if (!piece || piece->typical_luminance == 0) continue;
    sum += std::log(piece->typical_luminance);
    ++count;
  }
  return count > 0 ? std::optional(static_cast<float>(std::exp(sum / count))) : std::nullopt;
}

}  // namespace

Coordinator::Coordinator(int ranks, Post post, HasScene has_scene, double now)
    : post_(std::move(post)), has_scene_(std::move(has_scene)), peers_(ranks, Peer{now}), looked_at_(now) {}

std::vector<Rank> Coordinator::fit_to_own() const {
  std::vector<Rank> ranks;
  for (Rank rank = 0; rank < std::ssize(peers_); ++rank)
    if (peers_[rank].is_there() && !peers_[rank].is_slow && (rank == head || !peers_[rank].lags)) ranks.push_back(rank);
  if (ranks.size() > most_ranks_with_head) ranks.erase(ranks.begin());
  return ranks;
}

void Coordinator::tell(Rank rank, const FrameMessage& message) {
  if (std::exchange(peers_[rank].told, view()) != view()) post_(rank, view_->begin);
  post_(rank, message);
}

ViewId Coordinator::begin(std::uint64_t scene_version, const RenderSettings& settings, const FilmSums* start) {
  if (view_) path_seconds_ = book().path_seconds();
  void_gathers();
  const std::vector<Rank> owners = fit_to_own();
  const auto ranks = static_cast<int>(peers_.size());
  const Layout layout = Layout::of(settings.window(), ranks, static_cast<int>(owners.size()));
  const auto tiles = static_cast<std::size_t>(layout.tile_count()),
             regions = static_cast<std::size_t>(layout.region_count());
  view_ = {{++last_view_, scene_version, settings, layout},
           LeaseBook(layout, ranks, path_seconds_),
           std::vector<Rank>(regions),
           SavedTiles(tiles),
           std::vector<std::uint64_t>(tiles)};
  if (start) {
    Film film;
    film.reset(settings);
    film.write(*start);
    for (int tile = 0; tile < layout.tile_count(); ++tile) {
      FilmSums sums = film.read(layout.tile(tile));
      if (tile == 0) sums.dropped_samples = start->dropped_samples;
      save({tile, std::move(sums)});
    }
    view_->most_at_start = start->most_samples();
  }
  // Spread over the ranks, and so over their nodes.
  for (std::size_t region = 0; region < regions; ++region)
    hand_over(static_cast<int>(region), owners[region * owners.size() / regions]);
  return view();
}

void Coordinator::end() {
  void_gathers();
  for (Rank rank = 0; rank < std::ssize(peers_); ++rank)
    if (std::exchange(peers_[rank].told, 0) != 0) post_(rank, End{});
  view_.reset();
}

void Coordinator::want(int samples, int ahead, double now) {
  view_->book.want(samples, ahead);
  deal(now);
}

void Coordinator::save(TileSums tile) {
  std::shared_ptr<const FilmSums>& saved = view_->saved[tile.tile];
  if (!saved || tile.sums.least_samples() > saved->least_samples())
    saved = std::make_shared<const FilmSums>(std::move(tile.sums));
}

void Coordinator::hand_over(int region, Rank owner) {
  view_->owners[region] = owner;
  Adopt adopt{{view(), region}};
  const bool is_untouched = book().most_samples() == 0;
  for (const int tile : layout().tiles_of(region)) {
    const std::shared_ptr<const FilmSums>& saved = view_->saved[tile];
    if (saved) adopt.tiles.push_back({tile, *saved});
    if (saved || !is_untouched) view_->book.set_back(tile, saved ? saved->least_samples() : 0);
    view_->dropped_samples[tile] = saved ? saved->dropped_samples : 0;
  }
  tell(owner, std::move(adopt));
}

void Coordinator::take_regions_from(Rank rank) {
  if (!view_) return;
  may_deal_ = true;
  std::vector<Rank>& owners = view_->owners;
  for (int region = 0; region < std::ssize(owners); ++region) {
    if (owners[region] != rank) continue;
    hand_over(region, std::ranges::min(fit_to_own(), {}, [&](Rank heir) { return std::ranges::count(owners, heir); }));
    void_gathers();
  }
}

void Coordinator::void_gathers() {
  for (const auto& [id, kept] : std::exchange(gathers_, {}))
    if (const std::shared_ptr<Gather> gather = kept.lock()) gather->is_void = true;
}

std::shared_ptr<const Coordinator::Gather> Coordinator::gather(Order order, double now) {
  const int regions = layout().region_count();
  const auto gather = std::make_shared<Gather>(Gather{std::vector<std::optional<Piece>>(regions), regions, false, now});
  gathers_[order.gather = ++last_gather_] = gather;
  const bool denoises = order.finishing && order.finishing->denoising != Finishing::Denoising::none;
  if (denoises && !order.finishing->typical_luminance) order.finishing->typical_luminance = typical_luminance_;
  for (int region = 0; region < regions; ++region)
    tell(view_->owners[region], Finish{{view(), region}, order, denoises ? view_->owners : std::vector<Rank>()});
  return gather;
}

bool Coordinator::has_own_pieces(const Gather& gather) const {
  for (std::size_t region = 0; region < gather.pieces.size(); ++region)
    if (view_->owners[region] == head && !gather.pieces[region]) return false;
  return true;
}

std::uint64_t Coordinator::dropped_samples() const {
  return std::reduce(view_->dropped_samples.begin(), view_->dropped_samples.end());
}

void Coordinator::hear(Rank from, double now) {
  peers_[from].heard_at = now;
  may_deal_ |= std::exchange(peers_[from].is_silent, false);
}

void Coordinator::hear_part(Rank from, double now) {
  hear(from, now);
  peers_[from].sent_bulk_at = now;
}

void Coordinator::take(Rank from, const Alive& alive, double /*now*/) {
  may_deal_ |= std::exchange(peers_[from].threads, alive.threads) != alive.threads;
  // Where the head lags too, as under one quota, it would do no better.
  peers_[from].lags = alive.lags && (from == head || !peers_[head].lags);
  // A gather has its own deadline, and minutes of denoising might be lost.
  if (from != head && peers_[from].lags && gathers_.empty()) take_regions_from(from);
}

void Coordinator::take(Rank from, const Receipts& receipts, double /*now*/) {
  if (receipts.view != view()) return;
  view_->work += receipts.effort.work;
  view_->damaged_textures.insert(receipts.effort.damaged_textures.begin(), receipts.effort.damaged_textures.end());
  for (const Receipt& receipt : receipts.tiles) {
    if (view_->owners[layout().region_of(receipt.tile)] != from) continue;
    view_->book.record(receipt);
    view_->dropped_samples[receipt.tile] = receipt.dropped_samples;
  }
  may_deal_ = true;
}

void Coordinator::take(Rank /*from*/, Backup backup, double /*now*/) {
  if (backup.view != view()) return;
  for (TileSums& tile : backup.tiles) save(std::move(tile));
}

void Coordinator::take(Rank /*from*/, Piece piece, double now) {
  const auto found = gathers_.find(piece.gather);
  const std::shared_ptr<Gather> gather = found == gathers_.end() ? nullptr : found->second.lock();
  if (!gather) return;
  gather->pieces[piece.region] = std::move(piece);
  if (--gather->missing == 0) {
    typical_luminance_ = luminance_of(*gather).value_or(typical_luminance_);
    gathers_.erase(found);
  } else if (!gather->due && 2 * gather->missing <= std::ssize(gather->pieces)) {
    gather->due = now + finishing_slack * (now - gather->started) + silence_seconds;
  }
}

void Coordinator::lose(Rank rank) {
  peers_[rank].is_lost = true;
  if (view_) view_->book.drop_worker(rank);
  take_regions_from(rank);
}

void Coordinator::look_for_stalls(double now) {
  // If the head itself was held up, it is not the others that were silent.
  const bool has_listened = now - std::exchange(looked_at_, now) < silence_seconds / 2;
  std::vector<Rank> unfit;
  for (Rank rank = head + 1; rank < std::ssize(peers_); ++rank) {
    Peer& peer = peers_[rank];
    if (!has_listened) peer.heard_at = now;
    if (!peer.is_there() || now - peer.heard_at < silence_seconds) continue;
    peer.is_silent = true;
    if (view_) view_->book.drop_worker(rank);
    unfit.push_back(rank);
  }
  if (!view_) return;

  std::erase_if(gathers_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [id, kept] : gathers_) {
    const std::shared_ptr<const Gather> gather = kept.lock();
    // Where one has fallen silent, its neighbours are only waiting for its borders.
    if (!gather || !gather->due || now < *gather->due || !has_listened || !unfit.empty()) continue;
    for (std::size_t region = 0; region < gather->pieces.size(); ++region) {
      const Rank owner = view_->owners[region];
      if (gather->pieces[region] || owner == head) continue;
      if (const auto sent = peers_[owner].sent_bulk_at; sent && now - *sent < silence_seconds) continue;
      peers_[owner].is_slow = true;
      unfit.push_back(owner);
    }
  }
  for (const Rank rank : unfit) take_regions_from(rank);
  view_->book.expire(now);
  may_deal_ = true;  // A scene may have arrived, too.
}

void Coordinator::deal(double now) {
  may_deal_ = false;
  const std::vector<Rank>& owners = view_->owners;
  std::vector<int> regions(peers_.size());  // By rank. One that owns none helps a neighbour.
  for (std::size_t rank = 0; rank < regions.size(); ++rank)
    regions[rank] = static_cast<int>(rank * owners.size() / regions.size());
  for (int region = 0; region < std::ssize(owners); ++region) regions[owners[region]] = region;

  std::vector<LeaseBook::Worker> workers;
  for (Rank rank = 0; rank < std::ssize(peers_); ++rank) {
    const Peer& peer = peers_[rank];
    if (peer.is_there() && peer.threads > 0 && (rank == head || has_scene_(rank, view_->begin.scene_version)))
      workers.push_back({rank, peer.threads, regions[rank]});
  }
  std::vector<std::vector<TileLease>> leases = view_->book.deal(workers, now);
  for (std::size_t i = 0; i < workers.size(); ++i) {
    for (TileLease& lease : leases[i]) lease.owner = owners[layout().region_of(lease.tile)];
    if (!leases[i].empty()) tell(workers[i].rank, Lease{std::move(leases[i])});
  }
}

void Coordinator::tick(double now) {
  if (now >= looked_at_ + look_seconds) look_for_stalls(now);
  if (view_ && may_deal_) deal(now);
}

}  // namespace motu::cluster
