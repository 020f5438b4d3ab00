#pragma once
#include <cstdint>
#include <exception>
#include <functional>
#include <string>

namespace motu::cluster {

using Rank = int;
constexpr Rank head = 0;

/// Which part of a rank a message is for.
enum class Topic : std::uint8_t { control, scene, frame };

/// One rank's end of the links to all the others. Any thread may call it.
class Network {
 public:
  /// These are called on the network's one thread, and should take no more than a few milliseconds. What they throw
  /// goes to `fail`.
  struct Listener {
    /// One sender's messages come in their order.
    std::function<void(Rank from, std::string bytes)> on_message;
    /// Once for a rank that has died or left; at least on the head. Nothing more comes from it.
    std::function<void(Rank)> on_lost;
    /// After each round of messages, and every few milliseconds if there are none.
    std::function<void()> on_idle;
    /// A part of a long message has come. On a slow link, nothing else may be heard of its sender for seconds.
    std::function<void(Rank from)> on_part;
  };

  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  virtual Rank rank() const = 0;
  virtual int size() const = 0;

  /// Messages wait until their topic has a listener. An empty one takes it away, and waits for a call that is under
  /// way.
  virtual void listen(Topic topic, Listener listener) = 0;
  /// Never waits, and never calls a listener itself. A rank may send to itself. What is for a lost rank is dropped.
  virtual void send(Rank to, Topic topic, std::string bytes) = 0;
  /// From now on `rank` counts as lost here. If the head says so, it does on all ranks.
  virtual void give_up(Rank rank) = 0;

  /// Ends the job. The first failure of any rank reaches the head, with the rank's name and as the same kind of
  /// exception.
  virtual void fail(std::exception_ptr failure) = 0;
  /// On the head, throws that.
  virtual void check() const = 0;
};

}  // namespace motu::cluster
