// Hands each message to the part of the rank that it is for.
#include "cluster/frame/frame_buffer.h"

#include <tbb/global_control.h>

#include "cluster/frame/head.h"
#include "cluster/frame/lag_meter.h"
#include "cluster/frame/owner.h"
#include "cluster/frame/tile_tracer.h"

namespace motu::cluster {

struct FrameBuffer::State {
  State(Network& links, SceneShelf& scenes) : network(links), shelf(scenes) {
    if (network.rank() == cluster::head)
      head.emplace(network, post,
                   [this](Rank rank, std::uint64_t version) { return shelf.has_arrived(rank, version); });
  }

  void begin(Begin& view, double now) {
    if (!head) shelf.adapt(view.settings);
    owner.begin(view, now);
    tracer.begin(view);
    if (!head) {
      shelf.ask_for(view.scene_version,
                    [this, id = view.view](Scene scene) { tracer.set_scene(id, std::move(scene)); });
    } else if (std::optional<Scene> scene = head->scene_of(view.view)) {
      tracer.set_scene(view.view, std::move(*scene));
    }
  }

  double wake() {
    const double now = steady_seconds();
    lag.wake(now);
    return now;
  }

  void take_part(Rank from) {
    const double now = wake();
    if (head) head->with_coordinator([&](Coordinator& coordinator) { coordinator.hear_part(from, now); });
  }

  void take(Rank from, const std::string& bytes) {
    const double now = wake();
    auto message = unpack<FrameMessage>(bytes);
    if (head) head->with_coordinator([&](Coordinator& coordinator) { coordinator.hear(from, now); });
    const auto route = [&]<class Body>(Body& body) {
      if constexpr (std::same_as<Body, Begin>) {
        begin(body, now);
      } else if constexpr (std::same_as<Body, End>) {
        tracer.end();
        owner.end();
      } else if constexpr (requires { body.to; }) {
        const Address address = body.to;
        owner.take(from, address, std::move(body), now);
      } else if constexpr (requires { tracer.take(body); }) {
        tracer.take(body);
      } else {
        head.value().with_coordinator([&](Coordinator& coordinator) { coordinator.take(from, std::move(body), now); });
      }
    };
    std::visit(route, message);
  }

  void tick() {
    constexpr double heartbeat_seconds = 0.2;
    const double now = wake();
    if (now >= heartbeat_due) {
      heartbeat_due = now + heartbeat_seconds;
      post(cluster::head, Alive{threads, lag.lags()});
    }
    owner.tick(now);
    if (head) head->tick(now);
    lag.rest(steady_seconds());
  }

  Network& network;
  SceneShelf& shelf;
  const int threads = static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  double heartbeat_due = 0;
  LagMeter lag;
  const Post post = [this](Rank to, const FrameMessage& message) { network.send(to, Topic::frame, pack(message)); };
  const std::function<void(std::exception_ptr)> fail = [this](std::exception_ptr failure) {
    network.fail(std::move(failure));
  };
  TileTracer tracer{post, fail};
  Owner owner{network.rank() == cluster::head, post, [this](ViewId view, bool is_held) { tracer.hold(view, is_held); },
              fail};
  std::optional<Head> head;
};

FrameBuffer::FrameBuffer(Network& network, SceneShelf& shelf) : state_(std::make_unique<State>(network, shelf)) {
  State* state = state_.get();
  const auto on_lost = [state](Rank rank) {
    if (state->head) state->head->with_coordinator([&](Coordinator& coordinator) { coordinator.lose(rank); });
  };
  network.listen(Topic::frame, {[state](Rank from, const std::string& bytes) { state->take(from, bytes); }, on_lost,
                                [state] { state->tick(); }, [state](Rank from) { state->take_part(from); }});
}

FrameBuffer::~FrameBuffer() { stop(); }

void FrameBuffer::stop() {
  state_->network.listen(Topic::frame, {});
  if (!state_->head) state_->shelf.ask_for(0, {});
  state_->tracer.end();
  state_->owner.end();
}

Farm& FrameBuffer::farm() { return state_->head.value(); }

}  // namespace motu::cluster
