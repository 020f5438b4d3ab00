#pragma once
#include "render/crew.h"
#include "render/film.h"
#include "render/sample_buffer.h"

namespace motu {

/// A picture that this process's threads trace. It never works ahead.
class LocalBuffer final : public SampleBuffer {
 public:
  /// `crew` must be aimed at these settings, and outlive the buffer. `start` is as in `RenderOptions`.
  LocalBuffer(Crew& crew, const RenderSettings& settings, const FilmSums* start);

  bool sample(int samples, int ahead, const Control& control) override;
  int most_samples() const override { return most_samples_; }
  FilmSums sums() override;
  void develop(const std::set<Aov>& layers, Picture& picture) override { film_.develop(layers, picture); }
  void take_work(RenderStats& stats) override;

 private:
  Crew& crew_;
  Film film_;
  int least_samples_ = 0, most_samples_ = 0;
  std::uint64_t dropped_before_ = 0;
};

}  // namespace motu
