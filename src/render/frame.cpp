#include "render/frame.h"

#include <chrono>
#include <mutex>

#include "render/crew.h"
#include "render/local_buffer.h"
#include "render/probe_pass.h"

namespace motu {
namespace {

/// Many samples of a pixel trace faster together than apart, but an interrupted picture should be even, so passes grow
/// until they take a few seconds. A scene that is paged is read again by each pass, so its passes are longer.
struct PassPlanner {
  const RenderSettings& settings;
  double pass_seconds;
  int resumed_samples;

  /// What pixels have after the pass that starts from `samples`; no more when the render is over.
  /// So far they have `done`, after `seconds`.
  int goal_after(int samples, int done, double seconds) const {
    if (samples >= settings.samples_per_pixel) return samples;
    if (done == resumed_samples) return done + 1;
    const double sample_seconds = seconds / (done - resumed_samples);
    const double wanted = std::clamp(pass_seconds / sample_seconds, 1., 64. * (done - resumed_samples));
    const double has_time_for = (settings.time_limit - seconds) / sample_seconds - (samples - done);
    return samples +
           static_cast<int>(std::max(0., std::min({wanted, 0. + settings.samples_per_pixel - samples, has_time_for})));
  }
};

}  // namespace

RenderResult trace_frame(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress,
                         const RenderOptions& options, SampleBuffer* farmed) {
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  std::mutex reporting;
  double shown = 0;
  const auto report = [&](double share) {
    const std::unique_lock lock(reporting, std::try_to_lock);
    if (!progress || !lock) return true;
    shown = std::max({shown, share, std::min(seconds() / settings.time_limit, 1.)});
    return progress(shown);
  };

  RenderResult result{.picture = {settings.width, settings.height, settings.window()}};
  RenderStats& stats = result.stats;
  Crew crew(scene, settings);
  const bool with_paths = !settings.show || needs_details(settings);

  // First, so that an interrupted picture has these layers too.
  if (!std::ranges::all_of(settings.layers, is_sampled)) {
    ProbePass pass;
    pass.reset(settings.window());
    result.cancelled = !crew.run(pass, {[&](double share) { return report(with_paths ? 0 : share); }});
    for (const Aov aov : settings.layers) {
      if (is_sampled(aov)) continue;
      result.picture.layers[aov] = pass.layer(aov);
      result.picture.layers[aov].names = pass.names(aov, scene);
    }
    if (!with_paths && !result.cancelled) stats.samples_per_pixel = 1;
  }

  if (farmed || !with_paths) crew.take_work(stats);
  if (with_paths) {
    std::optional<LocalBuffer> local;
    SampleBuffer& buffer = farmed ? *farmed : local.emplace(crew, settings, options.start);
    int& done = stats.samples_per_pixel;
    done = stats.resumed_samples = options.start ? options.start->least_samples() : 0;
    const PassPlanner planner{settings, options.pass_seconds.value_or(scene.data().packed->is_paged ? 120 : 5), done};
    const auto save = [&] {
      FilmSums sums = buffer.sums();
      // Grey that stands in for a damaged texture must not be kept, unless it was asked for.
      if (!settings.despite_damage) scene.data().textures->throw_if_failed();
      options.save(std::move(sums));
    };
    while (!result.cancelled) {
      const int goal = std::max(planner.goal_after(done, done, seconds()), buffer.most_samples());
      if (goal == done) break;
      if (done > stats.resumed_samples && options.is_save_due && options.is_save_due()) save();
      const auto keep_going = [&](double share) {
        return report((done + share * (goal - done)) / std::max(settings.samples_per_pixel, goal));
      };
      result.cancelled = !buffer.sample(goal, std::max(planner.goal_after(goal, done, seconds()), goal), {keep_going});
      if (!result.cancelled) done = goal;
    }
    if (options.save) save();
    buffer.develop(settings.layers, result.picture);
    buffer.take_work(stats);
  }
  stats.seconds = seconds();
  return result;
}

}  // namespace motu
