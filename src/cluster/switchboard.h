#pragma once
#include <array>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "cluster/fabric.h"

namespace motu::cluster {

/// A fabric cannot wake a thread, so it is polled: soon after traffic, and ever more seldom. A poll takes 20 to 50 us.
enum class Pace : std::uint8_t {
  thrifty,  ///< Every 0.25 to 4 ms.
  prompt,   ///< Every 0.1 to 1 ms, and thriftily after two quiet seconds.
};

/// The network over a fabric, on a thread of its own. Messages are cut into packets, and topics take turns.
class Switchboard final : public Network {
 public:
  using Clock = std::chrono::steady_clock;
  struct Limits {
    /// A rank is given up once this many bytes wait for it, and it has taken none for `patience`.
    std::size_t backlog = std::size_t{1} << 28;
    Clock::duration patience = std::chrono::seconds(10);
  };
  /// `Topic::control` still passes to and from a rank that is `given_up`, so that it can end with the others.
  enum class Standing : std::uint8_t { present, dead, given_up };

  /// `fabric` must outlive it, and is its alone until `stop`.
  Switchboard(Fabric& fabric, Pace pace, Limits limits);
  Switchboard(Fabric& fabric, Pace pace) : Switchboard(fabric, pace, Limits()) {}

  Rank rank() const override { return fabric_.rank(); }
  int size() const override { return fabric_.size(); }
  void listen(Topic topic, Listener listener) override;
  void send(Rank to, Topic topic, std::string bytes) override;
  void give_up(Rank rank) override;
  void fail(std::exception_ptr failure) override;
  void check() const override;

  Standing standing(Rank rank) const;
  /// Waits until all messages have gone, but no longer than that.
  void flush(Clock::duration longest);
  /// Ends the thread.
  void stop() { thread_ = {}; }

 private:
  /// One for each topic, and the last for failures.
  static constexpr std::size_t lanes = 4, failure_lane = lanes - 1;

  struct Outbox {
    std::array<std::deque<std::string>, lanes> messages;
    std::array<std::size_t, lanes> sent{};  ///< Of each lane's first message.
    std::size_t bytes = 0, count = 0, turn = 0;
    Clock::time_point last_taken = Clock::now();

    std::string next_packet();
  };
  struct Event {
    enum class Kind : std::uint8_t { message, part, loss, idle };
    Kind kind = Kind::idle;
    Rank from = 0;
    std::string message;
  };

  void post(Rank to, std::size_t lane, std::string bytes);
  void run(const std::stop_token& stop);
  bool feed();
  bool collect();
  void dispatch();
  // These need `mutex_`.
  bool passes(Rank rank, std::size_t lane) const;
  void deliver(Rank from, std::size_t lane, std::string message);
  void lose(Rank rank, Standing standing);

  Fabric& fabric_;
  const Pace pace_;
  const Limits limits_;
  std::map<Rank, std::array<std::string, lanes>> unfinished_;  ///< The thread's own.

  mutable std::mutex mutex_;
  std::condition_variable_any has_work_, has_flushed_;
  bool is_woken_ = false;
  std::map<Rank, Outbox> outboxes_;  ///< Each stays until its packets have gone.
  std::array<std::deque<Event>, failure_lane> inboxes_;
  std::vector<Standing> standings_;
  std::exception_ptr failure_;

  std::array<std::recursive_mutex, failure_lane> calling_;  ///< Each guards a listener, and comes before `mutex_`.
  std::array<std::shared_ptr<const Listener>, failure_lane> listeners_;
  std::jthread thread_;
};

/// This machine's.
std::string host_name();
/// For messages: "rank 2 on node7".
std::string rank_name(Rank rank, const std::string& host);

}  // namespace motu::cluster
