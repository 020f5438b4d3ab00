#include "progressive/pacer.h"

#include <tbb/info.h>

#include <algorithm>
#include <vector>

namespace motu {

// The lower median, which a cold start or two spikes in five frames do not move.
double Pacer::seconds_per_pixel() const {
  constexpr double heavy_path_seconds = 1e-5;
  if (costs_.empty()) return heavy_path_seconds / tbb::info::default_concurrency();
  std::vector<double> sorted(costs_.begin(), costs_.end());
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

int Pacer::choose(double pixels, const std::function<bool(int)>& is_cached) {
  constexpr int divisors[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};
  const double full_seconds = seconds_per_pixel() * pixels;
  const auto fits = [&](int divisor, double slack) {
    const double share = 1. / (divisor * divisor) / slack;
    if (divisor < coarsest_liked) return !overran_ && full_seconds * share <= frame_seconds_;
    // The first few frames wait for textures and pages, so all that are remembered must be slow.
    return costs_.size() < remembered ||
           std::ranges::min(costs_) * pixels * share <= std::max(slow_seconds, frame_seconds_);
  };
  const auto finest = [&](const auto& is_good) { return *std::find_if(divisors, std::end(divisors) - 1, is_good); };

  // The last choice has some slack, so that the picture does not flutter between two.
  const bool was_cached = is_cached(divisor_);
  divisor_ = finest([&](int divisor) {
    if (divisor == divisor_) return fits(divisor, was_cached ? 2 : 1.3);
    return fits(divisor, 1) && (!was_cached || divisor > divisor_ || is_cached(divisor));
  });
  overran_ = false;
  return divisor_;
}

void Pacer::record(double seconds, double pixels, int samples, std::optional<double> busy_seconds) {
  samples_ = seconds > frame_seconds_                        ? std::max(samples / 2, 1)
             : seconds < frame_seconds_ / 2 && divisor_ == 1 ? 2 * samples
                                                             : samples;
  costs_.push_back(std::min(seconds, 2 * busy_seconds.value_or(seconds)) / std::max(pixels * samples, 1.));
  if (costs_.size() > remembered) costs_.pop_front();
}

bool Pacer::is_overrunning(double seconds, double share) const {
  const double limit = 1.5 * frame_seconds_;
  return divisor_ < coarsest_liked && seconds > limit && seconds * (1 - share) > limit * share;
}

void Pacer::record_overrun(double seconds, double pixels) {
  if (divisor_ < coarsest_liked) costs_.clear();  // They were of a view that was nothing like this one.
  record(seconds, pixels);
  overran_ = true;
}

}  // namespace motu
