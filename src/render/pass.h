#pragma once
#include <atomic>
#include <vector>

#include "render/control.h"
#include "render/film.h"

namespace motu {

/// Some samples of every pixel, shared out between threads a tile at a time.
class Pass {
 public:
  struct Plan {
    int first_sample = 0, sample_count = 1;
    bool clears = false;              ///< Its samples replace whatever the film holds.
    FirstHits* first_hits = nullptr;  ///< See `BatchSource`.
    bool is_uneven = false;           ///< Parts of the film have some of its samples already.
  };

  /// One thread's place in a pass. A tile's samples all go to one thread, which keeps them in order.
  class Cursor {
   public:
    explicit Cursor(Pass& pass) : pass_(pass), taken_(pass.plan_.sample_count) {}
    std::optional<Batch> next();

   private:
    Pass& pass_;
    PixelBox tile_;
    int taken_;  ///< Samples of the tile.
  };

  /// Of the tiles that threads take from a pass of that many samples.
  static int tile_side_for(int samples, const PixelBox& window);

  Pass(Film& film, const Plan& plan);

  /// Works on the calling thread until no tile is left.
  void work(PathTracer& tracer, const Control& control, WorkDone& done);
  /// Takes what a cursor gave, in the same order. Returns whether that completes the pass.
  bool deliver(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details);
  bool cancelled() const { return cancelled_ || share() < 1; }
  /// How much of it the film has.
  double share() const;
  /// Once it is cancelled, makes it ready to add the samples that are missing.
  void resume();

 private:
  class Source;

  std::optional<PixelBox> take_tile();
  int& delivered_samples(const PixelBox& tile);
  std::int64_t paths() const;

  Film& film_;
  Plan plan_;
  int tile_side_, columns_;
  std::vector<int> delivered_samples_;  ///< By tile, in rows.
  std::atomic<std::int64_t> next_tile_ = 0, delivered_paths_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace motu
