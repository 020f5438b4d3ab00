#include "motu/cluster.h"

#include "cluster/attendance.h"
#include "cluster/frame/frame_buffer.h"
#include "cluster/scenes/head_shelf.h"
#include "cluster/scenes/worker_shelf.h"

namespace motu {
namespace {

/// A rank's part of its node's threads.
class ThreadShare : public std::enable_shared_from_this<ThreadShare> {
 public:
  explicit ThreadShare(std::optional<int> threads) : threads_(threads) { count_loans(0); }

  /// Lifts the limit while the result lives.
  std::shared_ptr<void> borrow_all() {
    count_loans(1);
    return {this, [self = shared_from_this()](void*) { self->count_loans(-1); }};
  }

 private:
  void count_loans(int more) {
    const std::lock_guard lock(mutex_);
    loans_ += more;
    limit_.reset();
    if (threads_ && loans_ == 0) limit_.emplace(*threads_);
  }

  std::optional<int> threads_;
  std::mutex mutex_;
  int loans_ = 0;
  std::optional<ThreadLimit> limit_;
};

}  // namespace

struct Cluster::State {
  explicit State(ClusterOptions given)
      : options(std::move(given)),
        fabric(cluster::open_mpi_fabric()),
        network(*fabric, options.is_interactive ? cluster::Pace::prompt : cluster::Pace::thrifty) {
    std::optional<cluster::Member> self;
    or_fail([&] {
      if (options.failure) std::rethrow_exception(options.failure);
      self = cluster::describe_this_rank(options);
    });
    or_fail([&] { network.rank() == cluster::head ? preside(self) : attend(self); });
  }
  ~State() { stop_working(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void or_fail(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      network.fail(std::current_exception());
    }
  }

  void preside(const std::optional<cluster::Member>& self) {
    cluster::Members members = chair.emplace(network, options.say).gather();
    members[cluster::head] = self.value();
    const auto placements = cluster::place(
        members, options.target, options.loading.refinement.texture_memory.value_or(RenderSettings().texture_memory));
    chair->assign(placements);
    if (const auto warning = cluster::binding_warning(members)) options.say(*warning);

    const cluster::ShelfOptions shelving = settle_in(placements.at(cluster::head));
    const auto tell_of_spread = [say = options.say](int workers, int copies) {
      say(fmt::format("{} ranks have the scene{}", workers + 1,
                      copies == 0 ? "" : fmt::format(", which was sent to {} node{}", copies, copies == 1 ? "" : "s")));
    };
    head_shelf = std::make_shared<cluster::HeadShelf>(
        network, shelving,
        cluster::HeadShelf::Hooks{[share = threads] { return share->borrow_all(); }, tell_of_spread});
    frame_buffer.emplace(network, *head_shelf);
  }

  void attend(const std::optional<cluster::Member>& self) {
    const std::optional<cluster::Placement> given = attendee.emplace(network, self).await_placement();
    if (!given) return;
    frame_buffer.emplace(network, worker_shelf.emplace(network, settle_in(*given)));
  }

  cluster::ShelfOptions settle_in(const cluster::Placement& given) {
    placement = given;
    threads = std::make_shared<ThreadShare>(placement.threads);
    return {CacheSlot::of(SceneSource(options.scene), options.loading), options.scene, placement.neighbours,
            placement.texture_memory};
  }

  void stop_working() {
    frame_buffer.reset();
    worker_shelf.reset();
    if (head_shelf) head_shelf->close();
  }

  /// Whether no lower worker is left to say what has become of the head.
  bool is_first_worker() const {
    for (cluster::Rank lower = cluster::head + 1; lower < network.rank(); ++lower)
      if (network.standing(lower) == cluster::Switchboard::Standing::present) return false;
    return true;
  }

  const ClusterOptions options;
  const std::unique_ptr<cluster::Fabric> fabric;
  cluster::Switchboard network;
  std::optional<cluster::Chair> chair;
  std::optional<cluster::Attendee> attendee;
  cluster::Placement placement;
  std::shared_ptr<ThreadShare> threads;
  std::shared_ptr<cluster::HeadShelf> head_shelf;
  std::optional<cluster::WorkerShelf> worker_shelf;
  std::optional<cluster::FrameBuffer> frame_buffer;
};

Cluster::Cluster(ClusterOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Cluster::~Cluster() = default;

bool Cluster::is_head() const { return state_->network.rank() == cluster::head; }
int Cluster::index_on_node() const { return state_->placement.index_on_node; }
void Cluster::check() const { state_->network.check(); }
Target Cluster::target() const { return state_->placement.target; }
std::uint64_t Cluster::texture_memory() const { return state_->placement.texture_memory; }
std::shared_ptr<SceneSharer> Cluster::sharer() const { return state_->head_shelf; }
Farm* Cluster::farm() const { return &state_->frame_buffer.value().farm(); }

int Cluster::serve(const std::function<bool()>& should_leave) {
  using namespace std::chrono_literals;
  using Phase = cluster::Attendee::Phase;
  cluster::Attendee& attendee = state_->attendee.value();
  while (attendee.wait(100ms) == Phase::working && !should_leave()) continue;
  // A scheduler signals all ranks at once, and the head then wants their sums. Besides, mpiexec kills the head as soon
  // as one rank has exited.
  const Phase phase = attendee.wait(2s);
  if (phase == Phase::working) attendee.resign();
  const bool speaks = phase == Phase::orphaned && state_->is_first_worker();
  if (speaks) state_->options.say("error: the head, rank 0, was lost; --checkpoint keeps the work of such a job");
  state_->stop_working();
  attendee.depart();

  // Under ULFM, mpiexec takes a killed head for a success, and a worker's failure for the whole job's.
  const int exit_code = phase == Phase::orphaned ? 1 : 0;
  if (exit_code != 0 && !speaks) std::this_thread::sleep_for(500ms);  // It might end before it has the message.
  state_->fabric->close({}, exit_code);
  return exit_code;
}

void Cluster::wait_for_caches(const std::function<bool()>& should_stop) {
  state_->head_shelf->wait_for_workers(should_stop);
}

void Cluster::finish(int exit_code) {
  // A viewer that ends during a reload has not joined its renderer, so the farm must stay.
  if (state_->frame_buffer) state_->frame_buffer->stop();
  if (state_->head_shelf) state_->head_shelf->close();
  cluster::Fabric& fabric = *state_->fabric;
  fabric.close(state_->chair.value().adjourn([&] { fabric.wake_all(); }), exit_code);
}

}  // namespace motu
