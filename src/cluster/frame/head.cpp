#include "cluster/frame/head.h"

#include <chrono>

#include "render/crew.h"
#include "render/fill_pixels.h"
#include "render/film.h"
#include "scene/scene_data.h"

namespace motu::cluster {

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Finished join_pieces(const Coordinator::Gather& gather, const Layout& layout, const Finishing& finishing,
                     const ViewTransform& look) {
  Finished finished{{.window = layout.window}};
  std::vector<std::string> regions;
  for (const std::optional<Piece>& piece : gather.pieces) {
    if (!finishing.look) {
      paste(piece.value().picture, finished.picture);
    } else if (piece.value().jpeg.empty()) {
      regions.push_back(encode_region(piece->picture, look, layout, finishing.will_be_enlarged));
    } else {
      regions.push_back(piece->jpeg);
    }
  }
  if (finishing.look) finished.jpeg = join_regions(regions, layout, finishing.will_be_enlarged);
  return finished;
}

class Head::Buffer final : public FarmBuffer {
 public:
  /// It needs the lock.
  Buffer(Head& owner, Scene scene, RenderSettings settings)
      : head_(owner),
        coordinator_(owner.coordinator_),
        scene_(std::move(scene)),
        settings_(std::move(settings)),
        view_(coordinator_.view()),
        layout_(coordinator_.layout()) {}

  ~Buffer() override {
    const std::lock_guard lock(head_.mutex_);
    if (!is_current()) return;
    coordinator_.end();
    head_.scene_.reset();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  bool sample(int samples, int ahead, const Control& control) override {
    Lock lock(head_.mutex_);
    if (!is_current()) return false;
    sums_at_cancel_.reset();
    coordinator_.want(samples, ahead, steady_seconds());
    const auto share = [&] {
      const double before = std::min(whole_samples_, samples - 1);
      return std::max((coordinator_.book().mean_samples(samples) - before) / (samples - before), 0.);
    };
    was_cancelled_ = !wait(lock, control, [&] { return has(samples); }, share);
    if (!was_cancelled_) whole_samples_ = samples;
    return !was_cancelled_;
  }

  int most_samples() const override {
    const Lock lock(head_.mutex_);
    return is_current() ? coordinator_.most_samples() : 0;
  }

  FilmSums sums() override {
    Lock lock(head_.mutex_);
    if (sums_at_cancel_) return *sums_at_cancel_;
    if (was_cancelled_) {
      back_up_in_haste(lock);
    } else {
      gather(lock, {}, {});
    }
    if (!is_current()) throw std::logic_error("the sums of a picture that is over were asked for");
    const Coordinator::SavedTiles tiles = coordinator_.saved_tiles();
    lock.unlock();

    Film film;
    film.reset(settings_);
    std::uint64_t dropped_samples = 0;
    for (int tile = 0; tile < layout_.tile_count(); ++tile) {
      if (!tiles[tile]) film.clear(layout_.tile(tile));
      if (!tiles[tile]) continue;
      film.write(*tiles[tile]);
      dropped_samples += tiles[tile]->dropped_samples;
    }
    FilmSums sums = film.read(layout_.window);
    sums.dropped_samples = dropped_samples;
    if (was_cancelled_) sums_at_cancel_ = sums;
    return sums;
  }

  void develop(const std::set<Aov>& layers, Picture& picture) override {
    RenderSettings settings = settings_;
    settings.layers = layers;
    paste(was_cancelled_ ? motu::develop(sums(), settings) : finish({layers}, {}).value().picture, picture);
  }

  std::optional<Finished> finish(const Finishing& finishing, const Control& control) override {
    const ScreenLook look = finishing.look.value_or(ScreenLook{});
    Order order{.finishing = finishing, .look_on_head = head_.looks_.fingerprint(look)};
    Lock lock(head_.mutex_);
    const std::shared_ptr<const Coordinator::Gather> gathered = gather(lock, order, control);
    lock.unlock();
    if (!gathered) return {};
    Finished finished =
        join_pieces(*gathered, layout_, finishing, finishing.look ? head_.looks_.of(look) : ViewTransform{});
    finished.picture.width = settings_.width;
    finished.picture.height = settings_.height;
    return finished;
  }

  void take_work(RenderStats& stats) override {
    const Lock lock(head_.mutex_);
    if (!is_current()) return;
    add_work(coordinator_.take_work(), scene_.data(), stats);
    stats.target = settings_.target.value_or(best_target());
    stats.dropped_samples = coordinator_.dropped_samples();
    if (sums_at_cancel_) stats.samples_per_pixel = sums_at_cancel_->least_samples();
  }

  double sample_seconds() const override {
    const Lock lock(head_.mutex_);
    return is_current() ? coordinator_.book().sample_seconds() : 0;
  }

  std::vector<std::string> damaged_textures() const override {
    const Lock lock(head_.mutex_);
    if (!is_current()) return {};
    return {coordinator_.damaged_textures().begin(), coordinator_.damaged_textures().end()};
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // These need the lock.
  bool is_current() const { return coordinator_.view() == view_; }
  bool has(int samples) const { return coordinator_.book().least_samples() >= samples; }

  /// False if it is cancelled, or the view is over.
  bool wait(Lock& lock, const Control& control, const std::function<bool()>& is_ready,
            const std::function<double()>& share) {
    const std::function<bool()> is_over = [&] { return !is_current() || is_ready(); };
    for (;;) {
      head_.awaited_.push_back(&is_over);
      const bool has_ended = head_.changed_.wait_for(lock, control.stop, std::chrono::milliseconds(10), is_over);
      std::erase(head_.awaited_, &is_over);
      if (has_ended) return is_current();
      const double done = share();
      lock.unlock();
      head_.network_.check();
      const bool goes_on = control.allows(done);
      lock.lock();
      if (!goes_on) return false;
    }
  }

  /// If an owner is lost meanwhile, it waits until the samples are there again, and asks again.
  std::shared_ptr<const Coordinator::Gather> gather(Lock& lock, const Order& order, const Control& control) {
    const int samples = whole_samples_;
    while (wait(lock, control, [&] { return has(samples); }, [] { return 0.; })) {
      std::shared_ptr<const Coordinator::Gather> gather = coordinator_.gather(order, steady_seconds());
      const auto share = [&] { return 1 - 1. * gather->missing / layout_.region_count(); };
      if (!wait(lock, control, [&] { return gather->missing == 0 || gather->is_void; }, share)) break;
      if (gather->missing == 0) return gather;
    }
    return nullptr;
  }

  /// The launcher may have signalled the workers too, and kills all ranks soon after. So nothing more is leased, and
  /// a worker that takes much longer than saving will counts with its last backup.
  void back_up_in_haste(Lock& lock) {
    constexpr double least_seconds = 0.1, bytes_a_second = 50e6;
    const auto bytes = static_cast<double>(pixel_count(layout_.window) * Film::Format::of(settings_).bytes_per_pixel());
    const double deadline = steady_seconds() + least_seconds + bytes / bytes_a_second;
    if (is_current()) coordinator_.want(0, 0, steady_seconds());
    while (is_current()) {
      const std::shared_ptr<const Coordinator::Gather> gather = coordinator_.gather({}, steady_seconds());
      const auto is_over = [&] {
        return gather->missing == 0 || gather->is_void ||
               (steady_seconds() > deadline && coordinator_.has_own_pieces(*gather));
      };
      wait(lock, {}, is_over, [] { return 0.; });
      if (!gather->is_void) return;
    }
  }

  Head& head_;
  Coordinator& coordinator_;
  Scene scene_;
  RenderSettings settings_;
  ViewId view_;
  Layout layout_;
  int whole_samples_ = 0;  ///< Of the last `sample` that was not cancelled.
  bool was_cancelled_ = false;
  std::optional<FilmSums> sums_at_cancel_;
};

Head::Head(const Network& network, Post post, Coordinator::HasScene has_scene)
    : network_(network), coordinator_(network.size(), std::move(post), std::move(has_scene), steady_seconds()) {}

std::shared_ptr<FarmBuffer> Head::begin(const Scene& scene, const RenderSettings& settings, const FilmSums* start) {
  const std::lock_guard lock(mutex_);
  scene_ = scene;
  coordinator_.begin(scene.version(), settings, start);
  changed_.notify_all();
  return std::make_shared<Buffer>(*this, scene, settings);
}

std::optional<Scene> Head::scene_of(ViewId view) {
  const std::lock_guard lock(mutex_);
  return coordinator_.view() == view ? scene_ : std::nullopt;
}

void Head::tick(double now) {
  const std::lock_guard lock(mutex_);
  coordinator_.tick(now);
  if (std::ranges::any_of(awaited_, [](const auto* is_over) { return (*is_over)(); })) changed_.notify_all();
}

}  // namespace motu::cluster
