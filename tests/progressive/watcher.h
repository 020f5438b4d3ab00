#pragma once
#include <condition_variable>
#include <mutex>
#include <thread>

#include "render/garden.h"

namespace motu::testing {

/// For `frame_seconds`: every view starts at an eighth of its size, or at its full size.
constexpr double always_coarse = 1e-12, never_coarse = 1e6;

using Frames = std::vector<std::shared_ptr<const ProgressiveFrame>>;

/// A renderer, and all that it has published.
class Watcher {
 public:
  /// `on_frame` runs on the renderer's thread, which it holds at a known point.
  explicit Watcher(double frame_seconds = always_coarse, bool first_hit_cache = true,
                   std::function<void(const ProgressiveFrame&)> on_frame = {})
      : Watcher({.frame_seconds = frame_seconds, .first_hit_cache = first_hit_cache}, std::move(on_frame)) {}
  explicit Watcher(ProgressiveRenderer::Options options, std::function<void(const ProgressiveFrame&)> on_frame = {})
      : on_frame_(std::move(on_frame)), renderer(with_callbacks(std::move(options))) {}

  /// Takes the frames up to the first one that `is_last`.
  template <class IsLast>
  Frames frames_until(const IsLast& is_last) {
    return take_until(frames_, is_last);
  }
  /// Shows a view, and takes all its frames.
  Frames watch(View view) {
    const std::uint64_t tag = view.tag = ++last_tag_;
    renderer.show(std::move(view));
    Frames frames = frames_until([&](const ProgressiveFrame& frame) { return frame.tag == tag && frame.is_final; });
    std::erase_if(frames, [&](const auto& frame) { return frame->tag != tag; });
    return frames;
  }
  std::vector<std::shared_ptr<const HighlightMask>> masks_until_width(int width) {
    return take_until(masks_, [&](const HighlightMask& mask) { return mask.width == width; });
  }
  /// What has come and was not taken, after time enough for more.
  std::size_t stragglers() {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const std::lock_guard lock(mutex_);
    return frames_.size() + masks_.size();
  }
  std::vector<RenderStats> samples_without_frames() {
    const std::lock_guard lock(mutex_);
    return samples_;
  }

 private:
  ProgressiveRenderer::Options with_callbacks(ProgressiveRenderer::Options options) {
    options.on_frame = [this](const auto& frame) {
      if (on_frame_) on_frame_(*frame);
      keep(frames_, frame);
    };
    options.on_mask = [this](const auto& mask) { keep(masks_, mask); };
    options.on_sample = [this](std::uint64_t, const RenderStats& stats) { keep(samples_, stats); };
    return options;
  }

  template <class Item>
  void keep(std::vector<Item>& items, const Item& item) {
    const std::lock_guard lock(mutex_);
    items.push_back(item);
    arrived_.notify_all();
  }

  template <class Item, class IsLast>
  std::vector<Item> take_until(std::vector<Item>& items, const IsLast& is_last) {
    std::unique_lock lock(mutex_);
    const auto last = [&] { return std::ranges::find_if(items, [&](const Item& item) { return is_last(*item); }); };
    if (!arrived_.wait_for(lock, std::chrono::minutes(3), [&] { return last() != items.end(); }))
      throw std::runtime_error("the renderer has stalled");
    const std::vector<Item> taken(items.begin(), last() + 1);
    items.erase(items.begin(), items.begin() + std::ssize(taken));
    return taken;
  }

  std::function<void(const ProgressiveFrame&)> on_frame_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  Frames frames_;
  std::vector<std::shared_ptr<const HighlightMask>> masks_;
  std::vector<RenderStats> samples_;
  std::uint64_t last_tag_ = 1'000'000;

 public:
  ProgressiveRenderer renderer;  // Last, so that its thread ends first.
};

}  // namespace motu::testing
