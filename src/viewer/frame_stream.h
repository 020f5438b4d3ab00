#pragma once
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "motu/view_transform.h"
#include "viewer/audience.h"

namespace motu::viewer {

/// Turns the renderer's latest frame into messages, and numbers the views. Small and large frames have a thread each,
/// so that a new view's first frame never waits for an old one's refinement. Any thread may call it.
class FrameStream {
 public:
  /// What frames say besides their own figures.
  struct Caption {
    Json camera;
    Vector2<int> size;
    std::uint64_t scene_bytes;
  };
  struct Still {
    std::shared_ptr<const ProgressiveFrame> frame;
    ViewTransform look;
  };

  /// `warn` hears of a frame's warnings whenever they differ from the last one's, on a thread of the stream's.
  FrameStream(Audience& audience, std::function<void(const std::vector<std::string>&)> warn);
  ~FrameStream();

  /// Starts a view that needs new samples, and returns its tag.
  std::uint64_t begin_view(Caption caption);
  /// Starts one that shows the same samples otherwise. `names` are those of `look`.
  void set_look(ViewTransform look, ScreenLook names);
  std::uint64_t view() const { return view_; }

  // From the renderer, on one thread.
  void submit(std::shared_ptr<const ProgressiveFrame> frame);
  void submit(const HighlightMask& mask);
  void submit(std::uint64_t tag, const RenderStats& sample);

  /// The next frame of the present view that has its pixels at the full size, or that there is already. None after
  /// `patience`.
  std::optional<Still> wait_for_still(std::chrono::seconds patience);
  /// Ends that wait, and all sending.
  void close();

 private:
  using Clock = std::chrono::steady_clock;
  struct Job : Still {
    std::shared_ptr<const Caption> caption;
    std::uint64_t view, serial;
    bool is_first;  ///< Of its view.
  };

  void work(bool on_large_frames);
  std::optional<Job> wait_for_job(bool large);
  void encode(Job job, bool is_large);
  bool is_wanted(const Job& job) const;
  void send(const Job& job, const char* format, std::string_view payload);
  /// The last view that `frame_` shows, with the present look. It needs the lock.
  std::uint64_t frame_view() const;

  Audience& audience_;
  std::function<void(const std::vector<std::string>&)> warn_;
  std::mutex mutex_, warning_mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<std::uint64_t, std::shared_ptr<const Caption>>> captions_;  ///< By tag, from `frame_`'s on.
  std::shared_ptr<const ProgressiveFrame> frame_;
  ViewTransform look_;
  ScreenLook look_names_;
  std::atomic<std::uint64_t> view_ = 0;
  /// Each new frame or look is the next in a series.
  std::atomic<std::uint64_t> serial_ = 0, sent_serial_ = 0;
  std::uint64_t taken_serial_ = 0, sent_view_ = 0;
  Clock::time_point sent_at_, counted_at_;
  std::vector<std::string> warnings_;
  std::atomic<bool> is_closed_ = false;
  std::jthread small_frames_, large_frames_;
};

}  // namespace motu::viewer
