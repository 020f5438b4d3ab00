#include "checkpoint/saver.h"

#include <algorithm>
#include <utility>

namespace motu {
namespace {

std::uint64_t total_samples(const FilmSums& sums) {
  std::uint64_t total = 0;
  for (std::size_t pixel = 0; pixel < sums.light[0].size(); ++pixel) total += sums.samples(pixel);
  return total;
}

constexpr double first_save_seconds = 1;

}  // namespace

double seconds_between_saves(double cost, double elapsed) {
  // The cost counts as if it held up every thread. Cheap saves thin out too, to spare a farm's file server.
  return std::max(60 * cost, std::clamp(elapsed / 4, first_save_seconds, 30.));
}

Saver::Saver(Options options)
    : options_(std::move(options)),
      due_(std::min(first_save_seconds, options_.interval_seconds.value_or(first_save_seconds))),
      saved_samples_(options_.start ? total_samples(*options_.start) : 0) {}

bool Saver::is_due() {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  collect();
  if (seconds() < due_) return false;
  asked_ = seconds();
  return true;
}

void Saver::save(FilmSums sums) {
  collect();
  const std::uint64_t total = total_samples(sums);
  if (std::exchange(saved_samples_, total) == total) return;
  const double began = std::exchange(asked_, std::nullopt).value_or(seconds());
  has_written_ = true;
  writing_ = std::async(std::launch::async, [this, began, sums = std::move(sums)]() mutable {
    options_.write(std::move(sums));
    const double now = seconds();
    return options_.interval_seconds ? began + *options_.interval_seconds
                                     : now + seconds_between_saves(now - began, now);
  });
}

void Saver::collect() {
  if (!writing_.valid()) return;
  try {
    due_ = writing_.get();
    is_failing_ = false;
  } catch (const std::exception& error) {
    saved_samples_ = 0;
    due_ = seconds() + options_.interval_seconds.value_or(seconds_between_saves(0, seconds()));
    if (!std::exchange(is_failing_, true)) options_.on_failure(error);
  }
}

bool Saver::finish() {
  if (writing_.valid()) writing_.get();
  return has_written_;
}

}  // namespace motu
