#include "cluster/frame/tile_tracer.h"

#include <deque>
#include <numeric>

#include "render/crew.h"
#include "render/pass.h"
#include "scene/scene_data.h"

namespace motu::cluster {

struct TileTracer::Tile {
  TileLease lease{};
  Film film;
  std::optional<Pass> pass;  ///< None if the owner had the samples already.
  int new_samples = 0;
  std::uint64_t dropped_before = 0;

  std::mutex mutex;
  WorkDone work;
  double seconds = 0;
};

/// All but `begin`, `format` and `stop` is under the tracer's lock. `scene` is set before any thread starts.
struct TileTracer::View {
  Begin begin;
  Film::Format format;
  std::stop_source stop;
  std::optional<Scene> scene;
  std::map<int, TileLease> fetching;
  std::deque<std::shared_ptr<Tile>> queue;  ///< All threads take from the first.
  bool is_held = false;

  bool has_work() const { return scene && !is_held && !queue.empty(); }
};

/// One thread's batches, from one tile after another.
class TileTracer::Source final : public BatchSource {
 public:
  Source(TileTracer& tracer, View& view, WorkDone& done) : tracer_(tracer), view_(view), done_(done) {
    stop = view.stop.get_token();
  }

  std::optional<Batch> next() override {
    for (;;) {
      if (const std::optional<Batch> batch = cursor_ ? cursor_->next() : std::nullopt) {
        in_flight_.push_back(tile_);
        paths_in_flight_ += batch->paths();
        return batch;
      }
      const std::lock_guard lock(tracer_.mutex_);
      if (!view_.queue.empty() && view_.queue.front() == tile_) view_.queue.pop_front();
      cursor_.reset();
      tile_ = view_.has_work() ? view_.queue.front() : nullptr;
      if (!tile_) return {};
      cursor_.emplace(*tile_->pass);
    }
  }

  void deliver(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details) override {
    const std::shared_ptr<Tile> tile = std::move(in_flight_.front());
    in_flight_.pop_front();
    // A wavefront mixes its batches, so they share its time by their paths.
    const WorkDone work = std::exchange(done_, {});
    unshared_seconds_ += std::reduce(work.seconds.begin(), work.seconds.end());
    const double seconds = unshared_seconds_ * batch.paths() / paths_in_flight_;
    unshared_seconds_ -= seconds;
    paths_in_flight_ -= batch.paths();
    {
      const std::lock_guard lock(tile->mutex);
      tile->work += work;
      tile->seconds += seconds;
    }
    if (tile->pass->deliver(batch, samples, details)) tracer_.hand_in(view_, *tile);
  }

  bool keep_going() override { return !stop.stop_requested(); }

 private:
  TileTracer& tracer_;
  View& view_;
  WorkDone& done_;
  std::shared_ptr<Tile> tile_;
  std::optional<Pass::Cursor> cursor_;
  std::deque<std::shared_ptr<Tile>> in_flight_;  ///< Of each batch.
  int paths_in_flight_ = 0;
  double unshared_seconds_ = 0;
};

/// What a `Crew` runs. Its threads stay until none of them has work, so that a short gap loses none.
class TileTracer::Stream {
 public:
  Stream(TileTracer& tracer, View& view) : tracer_(tracer), view_(view) {}

  void work(PathTracer& paths, const Control& /*control*/, WorkDone& done) {
    const std::stop_token stop = view_.stop.get_token();
    std::unique_lock lock(tracer_.mutex_);
    for (;;) {
      tracer_.changed_.wait(lock, stop, [&] { return is_over_ || view_.has_work() || tracing_ == 0; });
      if (is_over_ || stop.stop_requested() || !view_.has_work()) break;
      ++tracing_;
      lock.unlock();
      try {
        Source source(tracer_, view_, done);
        paths.run(source, done);
      } catch (...) {
        view_.stop.request_stop();
        throw;
      }
      lock.lock();
      --tracing_;
    }
    is_over_ = true;
    tracer_.changed_.notify_all();
  }
  bool cancelled() const { return view_.stop.stop_requested(); }

 private:
  TileTracer& tracer_;
  View& view_;
  int tracing_ = 0;
  bool is_over_ = false;
};

TileTracer::TileTracer(Post post, std::function<void(std::exception_ptr)> fail)
    : post_(std::move(post)), fail_(std::move(fail)), thread_([this](const std::stop_token& quit) { run(quit); }) {}

TileTracer::~TileTracer() { end(); }

void TileTracer::begin(const Begin& view) {
  end();
  const std::lock_guard lock(mutex_);
  view_ = std::make_shared<View>(view, Film::Format::of(view.settings));
}

void TileTracer::end() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<View> view = std::exchange(view_, nullptr);
  lock.unlock();
  if (view) view->stop.request_stop();
  changed_.notify_all();
}

void TileTracer::set_scene(ViewId view, Scene scene) {
  const std::lock_guard lock(mutex_);
  if (!view_ || view_->begin.view != view) return;
  view_->scene = std::move(scene);
  changed_.notify_all();
}

void TileTracer::hold(ViewId view, bool is_held) {
  const std::lock_guard lock(mutex_);
  if (!view_ || view_->begin.view != view) return;
  view_->is_held = is_held;
  changed_.notify_all();
}

void TileTracer::take(const Lease& lease) {
  const std::lock_guard lock(mutex_);
  std::map<std::pair<Rank, int>, std::vector<int>> fetches;
  for (const TileLease& tile : lease.tiles) {
    if (tile.is_fresh) {
      enqueue(*view_, tile, nullptr);
    } else {
      view_->fetching[tile.tile] = tile;
      fetches[{tile.owner, view_->begin.layout.region_of(tile.tile)}].push_back(tile.tile);
    }
  }
  for (auto& [to, tiles] : fetches) post_(to.first, Fetch{{view_->begin.view, to.second}, std::move(tiles)});
  changed_.notify_all();
}

void TileTracer::take(const Fetched& fetched) {
  const std::lock_guard lock(mutex_);
  if (!view_ || view_->begin.view != fetched.view) return;
  for (const TileSums& tile : fetched.tiles)
    if (const auto lease = view_->fetching.extract(tile.tile)) enqueue(*view_, lease.mapped(), &tile.sums);
  changed_.notify_all();
}

void TileTracer::enqueue(View& view, const TileLease& lease, const FilmSums* sums) {
  const auto tile = std::make_shared<Tile>();
  tile->lease = lease;
  tile->film.reset(view.format, view.begin.layout.tile(lease.tile));
  if (sums) {
    tile->film.write(*sums);
    tile->dropped_before = sums->dropped_samples;
  }
  const int samples = sums ? sums->least_samples() : 0;
  if (samples >= lease.samples) return hand_in(view, *tile);
  tile->new_samples = lease.samples - samples;
  tile->pass.emplace(tile->film, Pass::Plan{.first_sample = samples,
                                            .sample_count = tile->new_samples,
                                            .clears = !sums,
                                            .is_uneven = sums && (lease.is_dear || sums->most_samples() > samples)});
  view.queue.push_back(tile);
}

void TileTracer::hand_in(const View& view, Tile& tile) const {
  const Begin& begin = view.begin;
  Traced traced{{begin.view, begin.layout.region_of(tile.lease.tile)},
                {tile.lease.tile, tile.film.read(tile.film.window())}};
  traced.tile.sums.dropped_samples = tile.dropped_before + tile.film.dropped_samples();
  if (tile.pass) {
    const TextureStore& textures = *view.scene->data().textures;
    if (!begin.settings.despite_damage) textures.throw_if_failed();
    traced.sample_seconds = static_cast<float>(tile.seconds / tile.new_samples);
    traced.effort = {tile.work, textures.failed() ? textures.failures() : std::vector<std::string>()};
  }
  post_(tile.lease.owner, std::move(traced));
}

void TileTracer::run(const std::stop_token& quit) {
  std::optional<Crew> crew;
  ViewId aimed_at = 0;
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, quit, [&] { return view_ && view_->has_work() && !view_->stop.stop_requested(); })) return;
    const std::shared_ptr<View> view = view_;
    lock.unlock();
    try {
      const RenderSettings& settings = view->begin.settings;
      if (!crew || !crew->suits(*view->scene, settings)) {
        crew.emplace(*view->scene, settings);
      } else if (aimed_at != view->begin.view) {
        crew->aim(*view->scene, settings);
      }
      aimed_at = view->begin.view;
      Stream stream(*this, *view);
      crew->run(stream);
    } catch (...) {
      view->stop.request_stop();
      fail_(std::current_exception());
    }
  }
}

}  // namespace motu::cluster
