#pragma once
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cluster/frame/messages.h"

namespace motu::cluster {

/// A rank's threads, which trace the tiles that it is leased in one unbroken stream. Any thread may call it.
class TileTracer {
 public:
  /// `fail` is given what a thread throws.
  TileTracer(Post post, std::function<void(std::exception_ptr)> fail);
  ~TileTracer();
  TileTracer(const TileTracer&) = delete;
  TileTracer& operator=(const TileTracer&) = delete;

  /// Drops all that is under way. Tiles then wait for `set_scene`.
  void begin(const Begin& view);
  void set_scene(ViewId view, Scene scene);
  void end();

  void take(const Lease& lease);
  void take(const Fetched& fetched);
  /// While a view is held it starts no tile, and leaves the cores to the denoiser.
  void hold(ViewId view, bool is_held);

 private:
  struct Tile;
  struct View;
  class Source;
  class Stream;

  void enqueue(View& view, const TileLease& lease, const FilmSums* sums);
  void hand_in(const View& view, Tile& tile) const;
  void run(const std::stop_token& quit);

  Post post_;
  std::function<void(std::exception_ptr)> fail_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<View> view_;
  std::jthread thread_;
};

}  // namespace motu::cluster
