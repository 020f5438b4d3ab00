#pragma once
#include <algorithm>
#include <optional>
#include <utility>

namespace motu::cluster {

/// Notices that a thread which should wake every few milliseconds is kept from running for most of the time, as by a
/// quota or by swapping. One long stop does not count: a job may be suspended as a whole. Times are in seconds.
class LagMeter {
 public:
  void rest(double now) { resting_since_ = now; }
  /// It does nothing if the thread is awake already.
  void wake(double now) {
    const double seconds = now - std::exchange(resting_since_, {}).value_or(now);
    lag_ = std::clamp(lag_ + (seconds > longest_rest ? std::min(seconds, most_lag / 2) : -seconds), 0., 2 * most_lag);
  }
  bool lags() const { return lag_ > most_lag; }

 private:
  static constexpr double longest_rest = 0.04, most_lag = 0.6;

  std::optional<double> resting_since_;
  double lag_ = 0;
};

}  // namespace motu::cluster
