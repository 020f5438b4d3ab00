#include "render/crew.h"

#include <tbb/info.h>

#include <numeric>
#include <utility>

#include "render/targets.h"

namespace motu {
namespace {

std::optional<tbb::global_control> more_threads_for(const Scene& scene) {
  if (!scene.data().packed->is_paged) return {};
  return std::make_optional<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                 3 * tbb::info::default_concurrency());
}

}  // namespace

void operator+=(WorkDone& sum, const WorkDone& more) {
  sum.rays += more.rays;
  sum.reused_hits += more.reused_hits;
  std::ranges::transform(sum.seconds, more.seconds, sum.seconds.begin(), std::plus<>());
}

void add_work(const WorkDone& done, const SceneData& scene, RenderStats& stats) {
  stats.rays += done.rays;
  stats.reused_hits += done.reused_hits;
  const double total = std::accumulate(done.seconds.begin(), done.seconds.end(), 0.);
  const auto share = [&](Stage stage) { return done.seconds[static_cast<int>(stage)] / total; };
  if (total > 0) {
    stats.breakdown = {share(Stage::traversal), share(Stage::surface), share(Stage::texture), share(Stage::shading),
                       share(Stage::other)};
  }
  const TextureStatistics cache = scene.textures->statistics();
  stats.texture_cache = {cache.peak_bytes, cache.misses, cache.loaded_bytes, cache.files};
}

Crew::Crew(const Scene& scene, const RenderSettings& settings)
    : target_(settings.target.value_or(best_target())),
      kernels_(load_kernels(target_)),
      more_threads_(more_threads_for(scene)) {
  aim(scene, settings);
}

bool Crew::suits(const Scene& scene, const RenderSettings& settings) const {
  return settings.target.value_or(best_target()) == target_ &&
         scene.data().packed->is_paged == more_threads_.has_value();
}

void Crew::aim(const Scene& scene, const RenderSettings& settings) {
  job_ = &jobs_.make(scene, settings);
  scene_ = &scene.data();
  for (Worker& worker : workers_) worker.is_aimed = false;
}

PathTracer& Crew::tracer_of(Worker& worker) const {
  if (!worker.tracer) {
    worker.tracer = kernels_.make_path_tracer(*job_);
  } else if (!worker.is_aimed) {
    worker.tracer->aim(*job_);
  }
  worker.is_aimed = true;
  return *worker.tracer;
}

void Crew::take_work(RenderStats& stats) {
  WorkDone done;
  for (Worker& worker : workers_) done += std::exchange(worker.done, {});
  add_work(done, *scene_, stats);
  stats.target = target_;
}

}  // namespace motu
