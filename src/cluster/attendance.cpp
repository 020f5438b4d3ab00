// Without ULFM, Open MPI aborts the job if a rank writes to one that has closed. So the end has two steps: all fall
// silent, and only then are they dismissed.
#include "cluster/attendance.h"

namespace motu::cluster {
namespace control_message {

// Ranks of different builds exchange the first four, so those and their order must not change.
struct Hello {
  Digest build;
  std::string host;
  std::string member;  ///< Packed. Empty if that rank has failed.
};
struct End {};
struct Silent {};
struct Dismissed {};
struct Resigning {};
struct Gone {
  Rank rank;
};

auto members_of(Is<Hello> auto& hello) { return std::tie(hello.build, hello.host, hello.member); }

using Any = std::variant<Hello, End, Silent, Dismissed, Placement, Resigning, Gone>;

}  // namespace control_message

namespace {

using namespace std::chrono_literals;
using Standing = Switchboard::Standing;

/// MPI's start has waited for all ranks, so this is only for the first connection.
constexpr auto time_to_greet = 20s;
constexpr auto time_to_fall_silent = 2s;
/// For what is under way to arrive, or for the others to hear that a rank has resigned.
constexpr auto time_to_drain = 500ms;

void tell(Network& network, Rank to, const control_message::Any& message) {
  network.send(to, Topic::control, pack(message));
}

}  // namespace

Chair::Chair(Switchboard& network, Say say) : network_(network), say_(std::move(say)) {
  network.listen(Topic::control, {[this](Rank from, const std::string& bytes) { hear(from, bytes); },
                                  [this](Rank rank) { hear_of_loss(rank); }});
}

Chair::~Chair() { network_.listen(Topic::control, {}); }

void Chair::hear(Rank from, const std::string& bytes) {
  const auto message = unpack<control_message::Any>(bytes);
  const std::lock_guard lock(mutex_);
  if (const auto* hello = std::get_if<control_message::Hello>(&message)) {
    greeted_.insert(from);
    if (hello->build != build_digest()) {
      network_.fail(
          std::make_exception_ptr(Error("{} runs another build of motu than the head; expected the same on all ranks",
                                        rank_name(from, hello->host))));
    } else if (!hello->member.empty()) {
      members_[from] = unpack<Member>(hello->member);
    }
  } else {
    silent_.insert(from);
  }
  if (std::holds_alternative<control_message::Resigning>(message)) {
    resigned_.insert(from);
    network_.give_up(from);
  }
  has_news_.notify_one();
}

void Chair::hear_of_loss(Rank rank) {
  const std::lock_guard lock(mutex_);
  has_news_.notify_one();
  if (is_ending_) return;
  tell_workers(pack<control_message::Any>(control_message::Gone{rank}));
  const auto member = members_.find(rank);
  say_(fmt::format("warning: {} {}; the others take over its work",
                   member == members_.end() ? fmt::format("rank {}", rank) : rank_name(rank, member->second.host),
                   resigned_.contains(rank)                    ? "has left"
                   : network_.standing(rank) == Standing::dead ? "was lost"
                                                               : "does not answer"));
}

void Chair::tell_workers(const std::string& message) {
  for (Rank worker = head + 1; worker < network_.size(); ++worker)
    if (!resigned_.contains(worker)) network_.send(worker, Topic::control, message);
}

std::vector<Rank> Chair::wait_for_all(const std::set<Rank>& answered, Switchboard::Clock::duration longest) {
  std::vector<Rank> missing;
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, longest, [&] {
    missing.clear();
    for (Rank worker = head + 1; worker < network_.size(); ++worker)
      if (!answered.contains(worker) && network_.standing(worker) != Standing::dead) missing.push_back(worker);
    return missing.empty();
  });
  return missing;
}

Members Chair::gather() {
  for (const Rank late : wait_for_all(greeted_, time_to_greet)) network_.give_up(late);
  network_.check();
  const std::lock_guard lock(mutex_);
  return members_;
}

void Chair::assign(const std::map<Rank, Placement>& placements) {
  for (const auto& [rank, placement] : placements)
    if (rank != head) tell(network_, rank, placement);
}

std::vector<Rank> Chair::adjourn(const std::function<void()>& wake_all) {
  std::unique_lock lock(mutex_);
  is_ending_ = true;
  tell_workers(pack<control_message::Any>(control_message::End{}));
  lock.unlock();
  // The launcher continues a stopped rank just before it kills it. That one would then write to those that have closed.
  if (!wait_for_all(silent_, time_to_drain).empty()) wake_all();
  std::vector<Rank> stragglers = wait_for_all(silent_, time_to_fall_silent);

  lock.lock();
  tell_workers(pack<control_message::Any>(control_message::Dismissed{}));
  lock.unlock();
  network_.flush(time_to_drain);
  network_.stop();
  return stragglers;
}

Attendee::Attendee(Switchboard& network, const std::optional<Member>& self) : network_(network) {
  const auto hear_of_loss = [this](Rank rank) {
    const std::lock_guard lock(mutex_);
    if (rank == head) phase_ = phase_ == Phase::working ? Phase::orphaned : Phase::dismissed;
    has_news_.notify_one();
  };
  network.listen(Topic::control, {[this](Rank, const std::string& bytes) { hear(bytes); }, hear_of_loss});
  // A failure must be there before the head stops waiting for this.
  if (!self) network.flush(time_to_greet);
  tell(network, head, control_message::Hello{build_digest(), host_name(), self ? pack(*self) : ""});
}

Attendee::~Attendee() { network_.listen(Topic::control, {}); }

void Attendee::hear(const std::string& bytes) {
  const auto message = unpack<control_message::Any>(bytes);
  if (const auto* gone = std::get_if<control_message::Gone>(&message)) {
    if (gone->rank != network_.rank()) network_.give_up(gone->rank);
    return;
  }
  const std::lock_guard lock(mutex_);
  if (const auto* placement = std::get_if<Placement>(&message)) {
    placement_ = *placement;
  } else {
    phase_ = std::holds_alternative<control_message::End>(message) ? Phase::ending : Phase::dismissed;
  }
  has_news_.notify_one();
}

std::optional<Placement> Attendee::await_placement() {
  std::unique_lock lock(mutex_);
  has_news_.wait(lock, [&] { return placement_ || phase_ != Phase::working; });
  return placement_;
}

Attendee::Phase Attendee::wait(Switchboard::Clock::duration longest) {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, longest, [&] { return phase_ != Phase::working; });
  return phase_;
}

void Attendee::resign() {
  has_resigned_ = true;
  tell(network_, head, control_message::Resigning{});
}

void Attendee::depart() {
  if (has_resigned_) {
    std::this_thread::sleep_for(time_to_drain);
  } else if (wait({}) == Phase::ending) {
    network_.flush(time_to_drain);
    std::unique_lock lock(mutex_);
    if (phase_ == Phase::ending) tell(network_, head, control_message::Silent{});
    has_news_.wait_for(lock, 2 * time_to_fall_silent, [&] { return phase_ == Phase::dismissed; });
  }
  network_.stop();
}

}  // namespace motu::cluster
