#pragma once
#include "progressive/accumulator.h"
#include "progressive/background_denoiser.h"
#include "progressive/pacer.h"
#include "progressive/presenter.h"
#include "progressive/stopwatch.h"

namespace motu {

/// Decides what to do next for a view, does it, and publishes what comes of it. Use from one thread.
class Refinement {
 public:
  struct Stops {
    std::stop_token yield;  ///< Something has changed. It ends all work but a first frame.
    std::stop_token halt;   ///< It ends that too.
  };
  enum class Outcome : std::uint8_t { idle, more_to_do, interrupted };

  /// `wake` is called on another thread when `step` has something new to do, and should make it yield.
  Refinement(ProgressiveRenderer::Options options, std::function<void()> wake);

  void take(View view, std::optional<double> cancel_seconds);
  /// Does one piece of work. If that is interrupted, a later step takes it up again.
  Outcome step(const Stops& stops);
  /// Ends the work that goes on between steps.
  void rest();

 private:
  bool shows_probes() const;
  bool denoises() const;
  bool has_all_samples() const;
  bool is_denoising_due() const;
  bool needs_probes() const { return view_->highlight || view_->wants_picks; }
  /// What the pass that starts from that many samples brings them to.
  int goal_after(int samples) const;
  /// What to make of the samples as they are now.
  Finishing finishing() const;
  /// Of the finest picture so far.
  int divisor() const;

  bool advance(const Stops& stops);
  void make_first_frame(const Stops& stops);
  bool trace_first_frame(const Stops& stops);
  void refine(const std::stop_token& stop);
  void present_film(const std::stop_token& stop);
  void present_probes(int divisor, const std::stop_token& stop);
  void present_denoised(const std::stop_token& stop);
  ProgressiveFrame frame_of(Finished& finished, const Finishing& finishing, const RenderStats& stats,
                            const std::stop_token& stop);
  /// The highlight's mask and the picks; at the next finer size, unless it is given a divisor.
  void make_mask(const std::stop_token& stop, std::optional<int> at = {});
  void publish(ProgressiveFrame frame);
  void report_failure(const std::string& message);

  ProgressiveRenderer::Options options_;
  std::optional<View> view_;
  std::optional<double> cancel_seconds_;
  std::optional<Accumulator> accumulator_;
  Pacer path_pacer_{options_.frame_seconds}, probe_pacer_{options_.frame_seconds};
  Presenter presenter_;

  /// How far one picture has come. It lasts over views that change nothing in the picture.
  struct Progress {
    Stopwatch since_first_frame, since_frame;
    double presenting_seconds = 0;
    std::shared_ptr<const ProgressiveFrame> frame;  ///< The last.
    int probes_divisor = 0;                         ///< Of that, if it shows probes.
    bool film_is_new = false;                       ///< It has a sample that `present_film` has not seen.
    bool presents_at_once = false, denoises_at_once = false;
    int delivered_samples = 0;  ///< When the film was last published, or if it is denoised, submitted.
    std::optional<BackgroundDenoiser::Frame> denoised;
  };
  Progress progress_;
  bool view_has_frame_ = false;
  int mask_divisor_ = 0;  ///< Of the last mask, or 0 if that no longer holds.
  bool has_mask_ = false;
  std::optional<std::string> denoiser_failure_;
  BackgroundDenoiser denoiser_;
};

}  // namespace motu
