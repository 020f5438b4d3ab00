// When a checkpoint is saved, and on which thread.
#pragma once
#include <chrono>
#include <functional>
#include <future>
#include <optional>

#include "motu/film_sums.h"

namespace motu {

/// Seconds from the end of a save that took `cost` seconds to the next, when the render has run for `elapsed`.
double seconds_between_saves(double cost, double elapsed);

/// Runs one save at a time, beside the render. Use from one thread.
class Saver {
 public:
  struct Options {
    std::function<void(FilmSums)> write;  ///< Called on another thread.
    /// Hears of a `write` that threw, unless it is the last or the one before it threw too.
    std::function<void(const std::exception&)> on_failure;
    std::optional<double> interval_seconds;
    const FilmSums* start = nullptr;  ///< What the file holds already. It is read only by the constructor.
  };
  explicit Saver(Options options);

  bool is_due();
  /// Waits for the save before it, and starts this one, unless the file has these sums.
  void save(FilmSums sums);
  /// Waits, and throws what the last `write` threw. Returns whether there has been one.
  bool finish();

 private:
  using Clock = std::chrono::steady_clock;

  double seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }
  void collect();

  Options options_;
  Clock::time_point started_ = Clock::now();
  double due_;                   ///< In `seconds`.
  std::optional<double> asked_;  ///< When `is_due` said yes. Copying the sums is part of the cost.
  std::uint64_t saved_samples_;  ///< Over all pixels. A pixel only gains samples, so this tells sums apart.
  bool has_written_ = false, is_failing_ = false;
  std::future<double> writing_;  ///< Gives the next `due_`. Last, since destroying it waits for the thread.
};

}  // namespace motu
