#include "progressive/background_denoiser.h"

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>

#include <utility>

#include "motu/denoiser.h"

namespace motu {
namespace {

int usable_cores() {
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<int>(allowed), tbb::info::default_concurrency());
}

}  // namespace

bool BackgroundDenoiser::has_many_cores() { return usable_cores() >= 16; }

void BackgroundDenoiser::submit(Frame frame) {
  const std::lock_guard lock(mutex_);
  waiting_ = std::move(frame);
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& quit) { run(quit); });
  submitted_.notify_one();
}

void BackgroundDenoiser::cancel() {
  const std::lock_guard lock(mutex_);
  waiting_.reset();
  done_.reset();
  is_wanted_ = false;
}

bool BackgroundDenoiser::is_busy() const {
  const std::lock_guard lock(mutex_);
  return waiting_ || is_wanted_;
}

std::optional<BackgroundDenoiser::Frame> BackgroundDenoiser::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(done_, {});
}

void BackgroundDenoiser::run(const std::stop_token& quit) {
  // The library stops only between two layers of its network, which can be longer than a first frame. So it gives way
  // to the tracer meanwhile. On Linux a priority is a thread's own, and the thread that the library starts inherits it.
  setpriority(PRIO_PROCESS, 0, std::min(getpriority(PRIO_PROCESS, 0) + 10, 19));
  std::optional<Denoiser> denoiser;
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!submitted_.wait(lock, quit, [&] { return waiting_.has_value(); })) return;
    Frame frame = *std::exchange(waiting_, {});
    is_wanted_ = true;
    lock.unlock();

    const RenderProgress goes_on = [&](double) { return is_wanted_.load(); };
    try {
      if (!frame.farmed) {
        if (!denoiser) denoiser.emplace((usable_cores() + 1) / 2);
        frame.finished.picture.noisy = frame.finished.picture.rgba;
        denoiser->denoise_frame(frame.finished.picture, goes_on);
      } else if (std::optional<Finished> finished = frame.farmed->finish(frame.finishing, {goes_on})) {
        frame.finished = std::move(*finished);
      } else {
        is_wanted_ = false;
      }
    } catch (const std::exception& failure) {
      frame.failure = failure.what();
      denoiser.reset();
    }

    lock.lock();
    const bool is_wanted = is_wanted_.exchange(false);
    if (is_wanted) done_ = std::move(frame);
    lock.unlock();
    if (is_wanted) on_done_();
  }
}

}  // namespace motu
