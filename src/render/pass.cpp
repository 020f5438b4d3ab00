#include "render/pass.h"

#include <utility>

namespace motu {

// About a thousand paths: rays from few pixels share the most nodes.
int Pass::tile_side_for(int samples, const PixelBox& window) {
  return samples < 4 && !is_small(window) ? 32 : samples < 16 ? 16 : samples < 64 ? 8 : FilmSums::block_side;
}

std::optional<Batch> Pass::Cursor::next() {
  const Plan& plan = pass_.plan_;
  while (taken_ == plan.sample_count) {
    const std::optional<PixelBox> tile = pass_.take_tile();
    if (!tile) return {};
    tile_ = *tile;
    taken_ = pass_.delivered_samples(tile_);
  }
  const int count = std::min(plan.sample_count - taken_, Batch::max_paths / (tile_.width() * tile_.height()));
  return Batch{tile_, plan.first_sample + std::exchange(taken_, taken_ + count), count};
}

class Pass::Source final : public BatchSource {
 public:
  Source(Pass& pass, const Control& control) : pass_(pass), control_(control), cursor_(pass) {
    stop = control.stop;
    first_hits = pass.plan_.first_hits;
  }

  std::optional<Batch> next() override { return pass_.cancelled_ ? std::nullopt : cursor_.next(); }

  void deliver(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details) override {
    pass_.deliver(batch, samples, details);
    keep_going();
  }

  bool keep_going() override {
    if (!control_.allows(pass_.share())) pass_.cancelled_ = true;
    return !pass_.cancelled_;
  }

 private:
  Pass& pass_;
  const Control& control_;
  Cursor cursor_;
};

Pass::Pass(Film& film, const Plan& plan)
    : film_(film),
      plan_(plan),
      tile_side_(plan.is_uneven ? FilmSums::block_side : tile_side_for(plan.sample_count, film.window())),
      columns_((film.window().width() + tile_side_ - 1) / tile_side_),
      delivered_samples_(static_cast<std::size_t>(columns_) *
                         ((film.window().height() + tile_side_ - 1) / tile_side_)) {
  if (!plan.is_uneven) return;
  while (const std::optional<PixelBox> tile = take_tile()) {
    const int had = std::min(film.samples_at(tile->x0, tile->y0) - plan.first_sample, plan.sample_count);
    delivered_samples(*tile) = had;
    delivered_paths_ += std::int64_t{had} * tile->width() * tile->height();
  }
  next_tile_ = 0;
}

void Pass::work(PathTracer& tracer, const Control& control, WorkDone& done) {
  Source source(*this, control);
  tracer.run(source, done);
}

bool Pass::deliver(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details) {
  int& delivered = delivered_samples(batch.pixels);
  if (plan_.clears && delivered == 0) film_.clear(batch.pixels);
  film_.add(batch, samples, details);
  delivered += batch.sample_count;
  return (delivered_paths_ += batch.paths()) == paths();
}

std::int64_t Pass::paths() const {
  return std::int64_t{plan_.sample_count} * film_.window().width() * film_.window().height();
}

double Pass::share() const { return static_cast<double>(delivered_paths_) / static_cast<double>(paths()); }

void Pass::resume() {
  next_tile_ = 0;
  cancelled_ = false;
}

int& Pass::delivered_samples(const PixelBox& tile) {
  const PixelBox& window = film_.window();
  const std::size_t row = (tile.y0 - window.y0) / tile_side_, column = (tile.x0 - window.x0) / tile_side_;
  return delivered_samples_[row * columns_ + column];
}

// Down the columns of bands 64 pixels high, so that each tile lies beside recent ones.
std::optional<PixelBox> Pass::take_tile() {
  const PixelBox& window = film_.window();
  const std::int64_t band_rows = 64 / tile_side_;
  for (;;) {
    const std::int64_t tile = next_tile_++, band = tile / (band_rows * columns_);
    if (band * band_rows * tile_side_ >= window.height()) return {};
    const auto x = static_cast<int>(window.x0 + tile / band_rows % columns_ * tile_side_);
    const auto y = static_cast<int>(window.y0 + (band * band_rows + tile % band_rows) * tile_side_);
    if (y < window.y1) return PixelBox{x, y, std::min(x + tile_side_, window.x1), std::min(y + tile_side_, window.y1)};
  }
}

}  // namespace motu
