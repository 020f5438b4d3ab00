#pragma once
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "cluster/network.h"

namespace motu::cluster {

/// A thread for what would hold up the network's. It runs errands in their order, and what one throws ends the job.
/// It is no TBB task, since the tracer may hold all of those threads for minutes.
class Errands {
 public:
  using Errand = std::function<void(const std::stop_token&)>;

  explicit Errands(std::function<void(std::exception_ptr)> fail);
  explicit Errands(Network& network)
      : Errands([&network](std::exception_ptr failure) { network.fail(std::move(failure)); }) {}

  /// From any thread.
  void add(Errand errand);
  /// Asks the errand that is running to stop, waits for it, and drops all others, later ones too.
  void close();

 private:
  void run(const std::stop_token& stop);

  std::function<void(std::exception_ptr)> fail_;
  std::mutex mutex_;
  std::condition_variable_any has_errand_;
  std::deque<Errand> waiting_;
  bool is_open_ = true;
  std::jthread thread_;
};

}  // namespace motu::cluster
