// `Topic::control`: how ranks join a job, leave it, and end it together.
#pragma once
#include <set>

#include "cluster/roster.h"
#include "cluster/switchboard.h"

namespace motu::cluster {

using Say = std::function<void(const std::string&)>;

/// The head's side.
class Chair {
 public:
  /// `network` must outlive it.
  Chair(Switchboard& network, Say say);
  ~Chair();
  Chair(const Chair&) = delete;
  Chair& operator=(const Chair&) = delete;

  /// Waits for the workers to introduce themselves, and gives up those that take too long. Throws as `Network::check`
  /// does, and `Error` if one has another build.
  Members gather();
  void assign(const std::map<Rank, Placement>& placements);
  /// Ends the job, and stops the network. Returns the ranks that may be alive, and have not answered even after
  /// `wake_all`.
  std::vector<Rank> adjourn(const std::function<void()>& wake_all);

 private:
  void hear(Rank from, const std::string& bytes);
  void hear_of_loss(Rank rank);
  /// Returns the living workers that are not among `answered` after that long.
  std::vector<Rank> wait_for_all(const std::set<Rank>& answered, Switchboard::Clock::duration longest);
  /// All that have not resigned. It needs `mutex_`.
  void tell_workers(const std::string& message);

  Switchboard& network_;
  Say say_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  Members members_;
  std::set<Rank> greeted_, resigned_, silent_;  ///< The last includes those that have resigned.
  bool is_ending_ = false;
};

/// A worker's side.
class Attendee {
 public:
  enum class Phase : std::uint8_t { working, ending, dismissed, orphaned };

  /// Introduces `self`, if there is one. `network` must outlive it.
  Attendee(Switchboard& network, const std::optional<Member>& self);
  ~Attendee();
  Attendee(const Attendee&) = delete;
  Attendee& operator=(const Attendee&) = delete;

  /// None if the job has ended first.
  std::optional<Placement> await_placement();
  /// Returns early unless it is `working`.
  Phase wait(Switchboard::Clock::duration longest);
  /// Tells the head that this rank goes, while the job goes on.
  void resign();
  /// Call it once nothing more is sent on other topics. Stops the network as soon as that harms no other rank.
  void depart();

 private:
  void hear(const std::string& bytes);

  Switchboard& network_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::optional<Placement> placement_;
  Phase phase_ = Phase::working;
  bool has_resigned_ = false;
};

}  // namespace motu::cluster
