#pragma once
#include <set>

#include "cluster/frame/lease_book.h"

namespace motu::cluster {

/// All that the head decides: who owns which region, who is leased what, and who is given up on. It has no thread and
/// no clock, and is told the time in seconds. Use from one thread at a time.
class Coordinator {
 public:
  /// Whether a rank can trace that version of the scene.
  using HasScene = std::function<bool(Rank, std::uint64_t version)>;
  using SavedTiles = std::vector<std::shared_ptr<const FilmSums>>;  ///< Null where there is nothing.

  /// The regions of one `Order`, as they come in.
  struct Gather {
    std::vector<std::optional<Piece>> pieces;  ///< By region.
    int missing = 0;
    bool is_void = false;  ///< A region has changed hands, or another view has begun.
    double started = 0;
    std::optional<double> due;  ///< Once half are in.
  };

  Coordinator(int ranks, Post post, HasScene has_scene, double now);

  /// Ends the view before.
  ViewId begin(std::uint64_t scene_version, const RenderSettings& settings, const FilmSums* start);
  void end();
  /// 0 if there is none. The calls down to `take_work` need one.
  ViewId view() const { return view_ ? view_->begin.view : 0; }

  const Layout& layout() const { return view_->begin.layout; }
  const LeaseBook& book() const { return view_->book; }
  int most_samples() const { return std::max(book().most_samples(), view_->most_at_start); }
  /// As `SampleBuffer::sample`, but it returns at once.
  void want(int samples, int ahead, double now);
  /// It is filled for as long as the caller keeps it. It sets the order's id, and its luminance if there is none.
  std::shared_ptr<const Gather> gather(Order order, double now);
  /// What the owners last sent.
  const SavedTiles& saved_tiles() const { return view_->saved; }
  /// Whether the head's own regions, of which it has no other copy, are in.
  bool has_own_pieces(const Gather& gather) const;
  std::uint64_t dropped_samples() const;
  const std::set<std::string>& damaged_textures() const { return view_->damaged_textures; }
  WorkDone take_work() { return std::exchange(view_->work, {}); }

  /// Any message shows that its sender lives.
  void hear(Rank from, double now);
  /// A part of a long message also shows that it is handing something in, as fast as its link allows.
  void hear_part(Rank from, double now);
  void take(Rank from, const Alive& alive, double now);
  void take(Rank from, const Receipts& receipts, double now);
  void take(Rank from, Backup backup, double now);
  void take(Rank from, Piece piece, double now);
  void lose(Rank rank);
  /// Call it after some messages, and every few milliseconds.
  void tick(double now);

 private:
  struct Peer {
    double heard_at = 0;
    std::optional<double> sent_bulk_at;
    int threads = 0;  ///< 0 until it has said.
    ViewId told = 0;
    bool is_lost = false, is_silent = false;
    bool is_slow = false;  ///< At finishing, so it is given no more regions.
    bool lags = false;     ///< It is given none meanwhile, since all who trace a region wait for its owner.

    bool is_there() const { return !is_lost && !is_silent; }
  };
  struct View {
    Begin begin;
    LeaseBook book;
    std::vector<Rank> owners;  ///< By region.
    SavedTiles saved;
    std::vector<std::uint64_t> dropped_samples;  ///< By tile.
    int most_at_start = 0;
    WorkDone work;
    std::set<std::string> damaged_textures;
  };

  std::vector<Rank> fit_to_own() const;
  void tell(Rank rank, const FrameMessage& message);
  void save(TileSums tile);
  void hand_over(int region, Rank owner);
  void take_regions_from(Rank rank);
  void void_gathers();
  void look_for_stalls(double now);
  void deal(double now);

  Post post_;
  HasScene has_scene_;
  std::vector<Peer> peers_;
  std::optional<View> view_;
  std::map<GatherId, std::weak_ptr<Gather>> gathers_;
  ViewId last_view_ = 0;
  GatherId last_gather_ = 0;
  double path_seconds_ = 2e-6;
  float typical_luminance_ = 1;
  double looked_at_;
  bool may_deal_ = false;
};

}  // namespace motu::cluster
