#pragma once
#include <cmath>
#include <cstdint>
#include <random>

namespace motu::testing {

/// Repeatable uniform numbers in [0, 1).
class Rng {
 public:
  explicit Rng(std::uint32_t seed) : engine_(seed) {}
  float next() { return static_cast<float>(engine_() >> 8) * 0x1p-24f; }
  float in(float low, float high) { return low + (high - low) * next(); }

 private:
  std::mt19937 engine_;
};

/// Welford's running mean and variance.
class RunningMean {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / ++count_;
    squares_ += step * (value - mean_);
  }
  double mean() const { return mean_; }
  double standard_error() const { return std::sqrt(squares_ / (count_ - 1) / count_); }

 private:
  double count_ = 0, mean_ = 0, squares_ = 0;
};

}  // namespace motu::testing
