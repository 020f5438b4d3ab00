#pragma once
#include <atomic>
#include <functional>

#include "render/film.h"

namespace motu {

/// Some samples of every pixel, shared out between threads a tile at a time.
class Pass {
 public:
  /// `keep_going(share)` is called by any thread after each batch, with the share of the pass that is delivered.
  Pass(Film& film, int first_sample, int sample_count, std::function<bool(double)> keep_going);

  /// Works on the calling thread until no tile is left.
  void work(PathTracer& tracer, WorkDone& done);
  bool cancelled() const { return cancelled_; }

 private:
  class Source;

  std::optional<PixelBox> take_tile();

  Film& film_;
  int first_sample_, end_sample_;
  std::function<bool(double)> keep_going_;
  int tile_side_;
  std::atomic<std::int64_t> next_tile_ = 0, delivered_paths_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace motu
