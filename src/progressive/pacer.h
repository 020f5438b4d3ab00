#pragma once
#include <deque>
#include <functional>
#include <optional>

namespace motu {

/// Chooses the resolution of a view's first frame from the times of earlier ones. A resolution is given as a
/// *divisor* of the window's width and height.
class Pacer {
 public:
  explicit Pacer(double frame_seconds) : frame_seconds_(frame_seconds) {}

  /// For a window of `pixels`. It prefers a divisor whose camera rays are cached.
  int choose(double pixels, const std::function<bool(int divisor)>& is_cached);
  /// The last choice.
  int divisor() const { return divisor_; }
  /// How many samples of the full size would fit, going by the frames that had this many.
  int samples() const { return divisor_ == 1 ? samples_ : 1; }
  /// `busy_seconds` is how long the threads traced, in the mean, where that is much less: a large farm's frame is
  /// mostly messages, which take no longer at a finer size.
  void record(double seconds, double pixels, int samples = 1, std::optional<double> busy_seconds = {});

  /// Whether a frame that has done `share` of its work in `seconds` is better begun again. Any thread may ask.
  bool is_overrunning(double seconds, double share) const;
  /// In place of `record`, for the `pixels` that such a frame got to. The next choice is a safe one.
  void record_overrun(double seconds, double pixels);

 private:
  /// Coarser than this is hard to read, so only frames that would take over `slow_seconds` are.
  static constexpr int coarsest_liked = 8;
  static constexpr double slow_seconds = 0.075;
  static constexpr std::size_t remembered = 5;  ///< Frames.

  double seconds_per_pixel() const;

  double frame_seconds_;
  std::deque<double> costs_;  ///< Seconds a pixel, of the last few frames.
  int divisor_ = coarsest_liked;
  int samples_ = 1;
  bool overran_ = false;
};

}  // namespace motu
