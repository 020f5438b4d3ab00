#pragma once
#include <map>

#include "kernels/first_hits.h"
#include "motu/progressive.h"
#include "progressive/stopwatch.h"
#include "render/crew.h"
#include "render/pass.h"
#include "render/probe_pass.h"
#include "render/sample_buffer.h"

namespace motu {

/// Traces one view after another at any *divisor* of its size, and keeps all that stays true from one to the next:
/// the threads and buffers always, and the samples, first hits and probes for as long as they hold.
/// With a farm, the samples are traced and kept there.
class Accumulator {
 public:
  /// What a view has in common with the one before.
  struct Kept {
    bool sight = false;    ///< The camera rays and what they hit.
    bool samples = false;  ///< All the rest of the paths too.
  };
  struct Probed {
    ProbePass pass;
    RenderStats stats;
  };

  /// `options` must outlive it.
  explicit Accumulator(const ProgressiveRenderer::Options& options) : options_(options) {}

  /// Traces nothing, and touches no large buffer.
  Kept turn_to(const Scene& scene, const RenderSettings& settings);
  void drop_samples();
  /// From now on, passes use only half of the threads, rounded down; or all again. Returns whether that is any.
  bool share_threads(bool shares);

  /// At a divisor of 1 it brings the crop to `goal` samples, and a farm may then go on to `ahead`. At others it
  /// replaces the film with one sample of the whole picture. Returns the share that is done. If that is less than 1,
  /// the next call at that divisor goes on from there, to the same goal.
  double run_pass(int divisor, const Control& control, int goal = 1, int ahead = 1);
  /// Of the last pass that was finished; 0 if there is none.
  int divisor() const { return divisor_; }
  const RenderStats& stats() const { return stats_; }
  /// These two are of the full size only.
  int samples() const { return divisor_ == 1 ? stats_.samples_per_pixel : 0; }
  double seconds() const { return seconds_; }
  bool is_within_a_pass() const { return pass_divisor_ != 0 || (divisor_ == 1 && ahead_ > samples()); }
  /// Call it between passes, or once there are `samples`. Only a farm does more than average them.
  /// Throws `Stopped` if it is told to.
  Finished finish(Finishing finishing, const std::stop_token& stop) const;
  /// Null without a farm.
  const std::shared_ptr<FarmBuffer>& farmed() const { return farmed_; }
  bool has_hits(int divisor) const;

  /// Of the whole picture, and valid until the next view. Null if it is cancelled; it may also throw `Stopped`.
  const Probed* probe(int divisor, const Control& control);
  /// The least divisor at which `probe` has nothing to trace.
  std::optional<int> finest_probed() const;

 private:
  /// Of one divisor. What is stale keeps its memory for the next view.
  struct Sightlines {
    FirstHits hits;
    Probed probed;
    bool has_hits = false, has_probes = false;
  };

  RenderSettings settings_at(int divisor) const;
  FirstHits* hits_at(int divisor);
  void begin_pass(int divisor, int goal, int ahead);
  double run_on_farm(const Control& control);
  template <class AnyPass>
  bool run(AnyPass& pass, int divisor, const Control& control, RenderStats& stats);

  const ProgressiveRenderer::Options& options_;
  std::optional<Scene> scene_;
  RenderSettings settings_;  ///< With nothing that the samples do not depend on.
  std::optional<Crew> crew_;
  int aimed_divisor_ = 0;
  std::size_t threads_ = SIZE_MAX;
  std::map<int, Sightlines> sightlines_;

  Film film_;
  std::optional<Pass> pass_;
  std::shared_ptr<FarmBuffer> farmed_;
  Stopwatch farm_watch_;  ///< Since the farm was last seen to be at work.
  int pass_divisor_ = 0;  ///< 0 between passes.
  int divisor_ = 0, ahead_ = 0;
  RenderStats pass_stats_, stats_;
  double seconds_ = 0;
};

}  // namespace motu
