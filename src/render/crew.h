#pragma once
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "motu/render.h"
#include "render/control.h"
#include "render/job_store.h"

namespace motu {

void operator+=(WorkDone& sum, const WorkDone& more);
/// Adds to `stats` the rays of `done`, and sets their breakdown and the scene's texture cache.
void add_work(const WorkDone& done, const SceneData& scene, RenderStats& stats);

/// The threads that trace a view, each with its wavefront. The view's scene must live while the crew is used.
class Crew {
 public:
  Crew(const Scene& scene, const RenderSettings& settings);

  /// Whether it has the right kernels and threads for this view too.
  bool suits(const Scene& scene, const RenderSettings& settings) const;
  /// Turns to another view that it suits, and keeps its threads and wavefronts.
  void aim(const Scene& scene, const RenderSettings& settings);

  std::size_t size() const { return workers_.size(); }

  /// On up to `threads` of them. False if the pass was cancelled.
  template <class AnyPass>
  bool run(AnyPass& pass, const Control& control = {}, std::size_t threads = SIZE_MAX) {
    arena_.execute([&] {
      tbb::parallel_for(std::size_t{0}, std::min(threads, size()), [&](std::size_t i) {
        WorkDone done = workers_[i].done;  // A copy, so that threads do not share a cache line.
        pass.work(tracer_of(workers_[i]), control, done);
        workers_[i].done = done;
      });
    });
    return !pass.cancelled();
  }

  /// `add_work` for the rays since the last call. It also sets the target.
  void take_work(RenderStats& stats);

 private:
  struct Worker {
    std::unique_ptr<PathTracer> tracer;
    bool is_aimed = false;
    WorkDone done;
  };

  PathTracer& tracer_of(Worker& worker) const;

  Target target_;
  const Kernels& kernels_;
  JobStore jobs_;
  const Job* job_ = nullptr;
  const SceneData* scene_ = nullptr;
  /// For a scene that is paged: some threads trace while others wait for the disk. A `ThreadLimit` still holds.
  std::optional<tbb::global_control> more_threads_;
  std::vector<Worker> workers_{tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)};
  /// Its priority calls threads away from a denoiser.
  tbb::task_arena arena_{static_cast<int>(workers_.size()), 1, tbb::task_arena::priority::high};
};

}  // namespace motu
