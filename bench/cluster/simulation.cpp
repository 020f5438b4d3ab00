#include "cluster/simulation.h"

#include <numeric>

#include "cluster/frame/head.h"
#include "motu/image_io.h"
#include "motu/jpeg.h"
#include "render/fill_pixels.h"
#include "render/film.h"
#include "render/pass.h"

namespace motu::bench {
namespace {

using namespace cluster;

constexpr double pass_seconds = 0.08, receipt_seconds = 0.002, heartbeat_seconds = 0.2, idle_seconds = 0.004;

template <class Work>
double seconds_of(const Work& work) {
  const double start = steady_seconds();
  work();
  return steady_seconds() - start;
}

class Simulation {
 public:
  Simulation(const Workload& workload, const Machines& machines, const Use& use)
      : workload_(workload), machines_(machines), use_(use), nodes_(machines.nodes) {
    for (Rank rank = 0; rank < machines.nodes; ++rank) {
      coordinator_.take(rank, Alive{machines.threads}, 0);
      every(heartbeat_seconds, heartbeat_seconds * rank / machines.nodes,
            [this, rank] { to_head(rank, pack<FrameMessage>(Alive{machines_.threads})); });
    }
    every(idle_seconds, 0, [this] { poll(); });
  }

  Outcome run() {
    constexpr int warm_frames = 4, frames = 20;
    const double sample_seconds = std::reduce(workload_.pixel_seconds.begin(), workload_.pixel_seconds.end(), 0.);
    const double threads = 1. * machines_.nodes * machines_.threads;
    const int step = use_.moves ? 1 : std::max(1, static_cast<int>(pass_seconds * threads / sample_seconds));
    double started = 0;
    for (int frame = 0; frame < warm_frames + frames; ++frame) {
      if (frame == warm_frames) {
        started = now_;
        spent_ = {};
      }
      if (use_.moves || frame == 0) begin();
      const int goal = use_.moves ? 1 : 1 + frame * step;
      on_head([&] { coordinator_.want(goal, use_.moves ? goal : goal + step, now_); });
      run_until([&] { return coordinator_.book().least_samples() >= goal; });
      present();
    }
    const double seconds = (now_ - started) / frames;
    std::vector<double> whole_tiles;
    for (int tile = 0; tile < layout_.tile_count(); ++tile)
      if (pixel_count(layout_.tile(tile)) == pixel_count(layout_.tile(0))) whole_tiles.push_back(tile_seconds_[tile]);
    const auto [cheapest, dearest] = std::ranges::minmax(whole_tiles);
    return {seconds,
            1. * step,
            spent_.head_seconds / frames,
            spent_.head_bytes / frames,
            spent_.head_messages / frames,
            step * sample_seconds / threads / seconds,
            dearest / cheapest};
  }

 private:
  struct Node {
    double link_free = 0, threads_free = 0;
    Receipts receipts;
  };
  /// What an owner hands in, and how long it takes to make.
  struct Region {
    Piece piece;
    double seconds = 0;
  };

  void at(double time, std::function<void()> event) { events_.emplace(time, std::move(event)); }
  void every(double seconds, double first, const std::function<void()>& event) {
    at(first, [=, this] {
      event();
      every(seconds, first + seconds, event);
    });
  }
  void run_until(const std::function<bool()>& is_done) {
    while (!is_done()) {
      const auto event = events_.extract(events_.begin());
      now_ = std::max(now_, event.key());
      event.mapped()();
    }
  }
  void send(Rank from, Rank to, std::size_t bytes, std::function<void()> arrive) {
    if (from == to) return at(now_, std::move(arrive));
    double& free = nodes_[to].link_free;
    free = std::max(free, now_) + static_cast<double>(bytes) / machines_.link_bytes_a_second;
    at(free + machines_.hop_seconds, std::move(arrive));
  }

  // The head.

  /// Times `work` and charges it to the head's thread, which then sends what that has posted.
  template <class Work>
  void on_head(const Work& work) {
    const double seconds = seconds_of(work);
    head_free_ = std::max(head_free_, now_) + seconds;
    spent_.head_seconds += seconds;
    for (auto& [to, bytes] : std::exchange(posted_, {})) {
      count_message();
      at(head_free_, [this, to, bytes] {
        send(head, to, bytes.size(), [this, to, bytes] { on_node(to, unpack<FrameMessage>(bytes)); });
      });
    }
  }
  void count_message() {
    head_free_ = std::max(head_free_, now_) + machines_.message_seconds;
    spent_.head_seconds += machines_.message_seconds;
    ++spent_.head_messages;
  }
  void to_head(Rank from, std::string bytes) {
    const std::size_t size = bytes.size();
    send(from, head, size, [this, from, bytes = std::move(bytes)]() mutable {
      if (from != head) spent_.head_bytes += static_cast<double>(bytes.size());
      if (inbox_.empty()) at(std::max(now_, head_free_), [this] { poll(); });
      inbox_.emplace_back(from, std::move(bytes));
    });
  }
  void poll() {
    if (now_ < head_free_) return at(head_free_, [this] { poll(); });
    const auto inbox = std::exchange(inbox_, {});
    for (std::size_t i = 0; i < inbox.size(); ++i) count_message();
    on_head([&] {
      for (const auto& [from, bytes] : inbox) {
        coordinator_.hear(from, now_);
        const auto take = [&, from = from](auto& body) {
          if constexpr (requires { coordinator_.take(from, body, now_); })
            coordinator_.take(from, std::move(body), now_);
        };
        auto message = unpack<FrameMessage>(bytes);
        std::visit(take, message);
      }
      coordinator_.tick(now_);
    });
  }

  void begin() {
    on_head([&] { coordinator_.begin(1, workload_.settings, nullptr); });
    for (Node& node : nodes_) node.threads_free = now_;
    if (regions_.empty()) measure_regions();
    for (int region = 0; region < layout_.region_count(); ++region)
      tiles_by_samples_[region] = {{0, layout_.tiles_of(region).size()}};
    samples_.assign(layout_.tile_count(), 0);
  }

  Finishing finishing() const { return {.look = use_.owners_encode ? std::optional(ScreenLook{}) : std::nullopt}; }

  void present() {
    std::shared_ptr<const Coordinator::Gather> gather;
    on_head([&] { gather = coordinator_.gather({.finishing = finishing()}, now_); });
    run_until([&] { return gather->missing == 0; });
    // On another thread of the head's, which can share only the view transform with the rest.
    Finished finished;
    double seconds = seconds_of([&] { finished = join_pieces(*gather, layout_, finishing(), {}); });
    if (!use_.owners_encode) {
      finished.picture.width = workload_.settings.width;
      finished.picture.height = workload_.settings.height;
      const Image pixels = screen_pixels(finished.picture, {}, [] { return true; }).value();
      seconds += seconds_of([&] { encode_jpeg(pixels, false); });
    }
    spent_.head_seconds += seconds;
    bool is_shown = false;
    at(std::max(now_, head_free_) + seconds, [&] { is_shown = true; });
    run_until([&] { return is_shown; });
  }

  // The other nodes.

  void measure_regions() {
    const ThreadLimit one(1);
    layout_ = coordinator_.layout();
    for (int region = 0; region < layout_.region_count(); ++region) {
      Film film;
      film.reset(Film::Format::of(workload_.settings), layout_.region(region));
      film.clear(film.window());
      Region& made = regions_.emplace_back(Piece{0, region, cropped(workload_.picture, film.window())});
      Picture developed;
      made.seconds = seconds_of([&] {
        film.develop({}, developed);
        if (use_.owners_encode)
          made.piece.jpeg = encode_region(std::exchange(made.piece.picture, {}), {}, layout_, false);
      });
    }
    for (int tile = 0; tile < layout_.tile_count(); ++tile) {
      const PixelBox box = layout_.tile(tile);
      double& seconds = tile_seconds_.emplace_back();
      for (int y = box.y0; y < box.y1; ++y)
        for (int x = box.x0; x < box.x1; ++x) seconds += workload_.pixel_seconds[y * layout_.window.width() + x];
    }
  }

  void on_node(Rank rank, const FrameMessage& message) {
    if (const auto* lease = std::get_if<Lease>(&message)) {
      for (const TileLease& tile : lease->tiles) {
        const auto trace = [this, rank, tile, view = coordinator_.view()] { this->trace(rank, tile, view); };
        if (tile.is_fresh) {
          trace();
        } else {
          send(rank, tile.owner, 0, [=, this] { send(tile.owner, rank, bytes_of(tile), trace); });
        }
      }
    } else if (const auto* finish = std::get_if<Finish>(&message)) {
      Region& region = regions_[finish->to.region];
      region.piece.gather = finish->order.gather;
      at(now_ + region.seconds, [this, rank, bytes = pack<FrameMessage>(region.piece)] { to_head(rank, bytes); });
    }
  }

  std::size_t bytes_of(const TileLease& tile) const {
    return pixel_count(layout_.tile(tile.tile)) * Film::Format::of(workload_.settings).bytes_per_pixel();
  }

  void trace(Rank worker, const TileLease& tile, ViewId view) {
    const int count = std::max(tile.samples - samples_[tile.tile], 0);
    const PixelBox box = layout_.tile(tile.tile);
    const int side = tile.is_dear ? FilmSums::block_side : Pass::tile_side_for(count, box);
    const double seconds = tile_seconds_[tile.tile] * count;
    const double sharing =
        std::clamp(static_cast<double>(pixel_count(box)) / (side * side), 1., 1. * machines_.threads);
    double& free = nodes_[worker].threads_free;
    const double start = std::max(free, now_);
    free = start + seconds / machines_.threads;
    at(start + seconds / sharing,
       [=, this] { send(worker, tile.owner, bytes_of(tile), [=, this] { accept(worker, tile, view); }); });
  }

  void accept(Rank worker, const TileLease& tile, ViewId view) {
    if (view != coordinator_.view()) return;
    std::map<int, int>& counts = tiles_by_samples_[layout_.region_of(tile.tile)];
    int& samples = samples_[tile.tile];
    if (--counts[samples] == 0) counts.erase(samples);
    ++counts[samples = std::max(samples, tile.samples)];

    Receipts& receipts = nodes_[tile.owner].receipts;
    const auto flush = [this, &receipts, owner = tile.owner] {
      if (!receipts.tiles.empty()) to_head(owner, pack<FrameMessage>(std::exchange(receipts, {})));
    };
    if (receipts.tiles.empty()) at(now_ + receipt_seconds, flush);
    receipts.view = view;
    receipts.tiles.push_back({tile.tile, samples, worker, static_cast<float>(tile_seconds_[tile.tile]), 0});
    if (counts.size() == 1) flush();
  }

  const Workload& workload_;
  Machines machines_;
  Use use_;
  double now_ = 0, head_free_ = 0;
  std::multimap<double, std::function<void()>> events_;
  std::vector<std::pair<Rank, std::string>> posted_, inbox_;
  Outcome spent_;
  Coordinator coordinator_{machines_.nodes,
                           [this](Rank to, const FrameMessage& message) { posted_.emplace_back(to, pack(message)); },
                           [](Rank, std::uint64_t) { return true; }, 0};

  std::vector<Node> nodes_;
  Layout layout_;
  std::vector<Region> regions_;
  std::vector<double> tile_seconds_;
  std::vector<int> samples_;                            ///< By tile, as its owner has it.
  std::map<int, std::map<int, int>> tiles_by_samples_;  ///< By region.
};

}  // namespace

Outcome simulate(const Workload& workload, const Machines& machines, const Use& use) {
  return Simulation(workload, machines, use).run();
}

}  // namespace motu::bench
