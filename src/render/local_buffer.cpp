#include "render/local_buffer.h"

#include "render/pass.h"

namespace motu {

LocalBuffer::LocalBuffer(Crew& crew, const RenderSettings& settings, const FilmSums* start) : crew_(crew) {
  film_.reset(settings);
  if (start) {
    film_.write(*start);
    least_samples_ = start->least_samples();
    most_samples_ = start->most_samples();
    dropped_before_ = start->dropped_samples;
  } else {
    const PixelBox& window = film_.window();
    tbb::parallel_for(window.y0, window.y1, [&](int y) { film_.clear({window.x0, y, window.x1, y + 1}); });
  }
}

bool LocalBuffer::sample(int samples, int /*ahead*/, const Control& control) {
  Pass pass(film_, {.first_sample = least_samples_,
                    .sample_count = samples - least_samples_,
                    .is_uneven = most_samples_ > least_samples_});
  most_samples_ = std::max(most_samples_, samples);
  if (!crew_.run(pass, control)) return false;
  least_samples_ = samples;
  return true;
}

FilmSums LocalBuffer::sums() {
  FilmSums sums = film_.read(film_.window());
  sums.dropped_samples = dropped_before_ + film_.dropped_samples();
  return sums;
}

void LocalBuffer::take_work(RenderStats& stats) {
  crew_.take_work(stats);
  stats.dropped_samples = dropped_before_ + film_.dropped_samples();
}

}  // namespace motu
