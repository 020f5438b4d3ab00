#pragma once
#include <condition_variable>
#include <mutex>
#include <thread>

#include "render/sample_buffer.h"

namespace motu {

/// Denoises one frame at a time on a thread of its own, with half of the cores, or waits for a farm to do that.
/// It loads nothing until it is used.
class BackgroundDenoiser {
 public:
  struct Frame {
    Finished finished;  ///< With albedo and normals; or empty, until `farmed` has done the `finishing`.
    RenderStats stats;
    std::shared_ptr<FarmBuffer> farmed;
    Finishing finishing;
    std::optional<std::string> failure;
  };

  /// `on_done` is called on that thread when there is something to `take`.
  explicit BackgroundDenoiser(std::function<void()> on_done) : on_done_(std::move(on_done)) {}
  ~BackgroundDenoiser() { cancel(); }
  BackgroundDenoiser(const BackgroundDenoiser&) = delete;
  BackgroundDenoiser& operator=(const BackgroundDenoiser&) = delete;

  /// Whether it has the cores to keep up with more than a few of the samples.
  static bool has_many_cores();

  /// It replaces a frame that is still waiting.
  void submit(Frame frame);
  /// Returns at once. Nothing that was submitted before will come back.
  void cancel();
  bool is_busy() const;
  std::optional<Frame> take();

 private:
  void run(const std::stop_token& quit);

  std::function<void()> on_done_;
  mutable std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::optional<Frame> waiting_, done_;
  std::atomic<bool> is_wanted_ = false;  ///< The frame in hand.
  std::jthread thread_;
};

}  // namespace motu
