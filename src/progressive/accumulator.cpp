#include "progressive/accumulator.h"

#include <tuple>

#include "motu/aim.h"
#include "render/fill_pixels.h"

namespace motu {
namespace {

/// A size whose first hits would take more than this has none.
constexpr std::size_t max_hit_bytes = 400'000'000;

/// With every layer recorded, showing one or switching the denoiser on loses no sample.
RenderSettings what_is_sampled(RenderSettings settings, bool every_layer) {
  const bool has_details = every_layer || needs_details(traced_settings(settings));
  settings.layers = has_details ? std::set{Aov::albedo, Aov::normal, Aov::cost} : std::set<Aov>{};
  settings.show.reset();
  settings.for_denoising = false;
  settings.despite_damage = true;
  settings.samples_per_pixel = 1;
  settings.time_limit = RenderSettings{}.time_limit;
  return settings;
}

auto what_aims_camera_rays(const RenderSettings& s) {
  return std::tie(s.camera, s.width, s.height, s.crop, s.filter, s.seed, s.frame_number, s.target);
}

}  // namespace

Accumulator::Kept Accumulator::turn_to(const Scene& scene, const RenderSettings& settings) {
  RenderSettings sampled = what_is_sampled(settings, options_.records_every_layer);
  const Kept kept{scene_ && scene_->sight_version() == scene.sight_version() &&
                      what_aims_camera_rays(settings_) == what_aims_camera_rays(sampled),
                  scene_ && scene_->version() == scene.version() && settings_ == sampled};
  if (kept.samples) return kept;

  scene_ = scene;
  settings_ = std::move(sampled);
  drop_samples();
  if (!kept.sight) {
    for (auto& [divisor, sightlines] : sightlines_) sightlines.has_hits = sightlines.has_probes = false;
  }
  aimed_divisor_ = 0;
  if (crew_ && !crew_->suits(scene, settings_)) crew_.reset();
  return kept;
}

void Accumulator::drop_samples() {
  pass_divisor_ = divisor_ = 0;
  seconds_ = 0;
}

bool Accumulator::share_threads(bool shares) {
  threads_ = shares && crew_ && !options_.farm ? crew_->size() / 2 : SIZE_MAX;
  return threads_ > 0;
}

RenderSettings Accumulator::settings_at(int divisor) const {
  RenderSettings settings = settings_;
  if (divisor == 1) return settings;
  settings.camera.window = window_of(settings.camera, settings.width, settings.height);  // Whatever the rounding.
  settings.width = (settings.width + divisor - 1) / divisor;
  settings.height = (settings.height + divisor - 1) / divisor;
  settings.crop.reset();
  // One sample that is jittered over such large pixels would fray every edge.
  settings.filter = {Filter::Kind::box, {0.01f, 0.01f}};
  return settings;
}

template <class AnyPass>
bool Accumulator::run(AnyPass& pass, int divisor, const Control& control, RenderStats& stats) {
  const Stopwatch watch;
  if (!crew_) {
    crew_.emplace(*scene_, settings_at(divisor));
  } else if (aimed_divisor_ != divisor) {
    crew_->aim(*scene_, settings_at(divisor));
  }
  aimed_divisor_ = divisor;
  const bool finished = crew_->run(pass, control, threads_);
  crew_->take_work(stats);
  stats.seconds += watch.seconds();
  return finished;
}

bool Accumulator::has_hits(int divisor) const {
  return sightlines_.contains(divisor) && sightlines_.at(divisor).has_hits;
}

FirstHits* Accumulator::hits_at(int divisor) {
  const GeometryView& geometry = scene_->data().view.geometry;
  if (!options_.first_hit_cache || !needs_details(settings_) ||
      pixel_count(film_.window()) * FirstHits::bytes_per_pixel(geometry) > max_hit_bytes)
    return nullptr;
  Sightlines& sightlines = sightlines_[divisor];
  if (!std::exchange(sightlines.has_hits, true)) sightlines.hits.reset(film_.window(), geometry);
  return &sightlines.hits;
}

void Accumulator::begin_pass(int divisor, int goal, int ahead) {
  const int first = divisor == 1 ? samples() : 0;
  if (first > 0) goal = std::max(goal, ahead_);
  pass_divisor_ = divisor;
  pass_stats_ = {.samples_per_pixel = goal};
  if (options_.farm) {
    if (first == 0 || ahead_ == first) farm_watch_ = {};
    if (first == 0) farmed_ = options_.farm->begin(*scene_, settings_at(divisor), nullptr);
    ahead_ = std::max(ahead, goal);
  } else {
    if (first == 0) film_.reset(settings_at(divisor));
    pass_.emplace(film_, Pass::Plan{first, goal - first, first == 0, goal == 1 ? hits_at(divisor) : nullptr});
  }
}

double Accumulator::run_on_farm(const Control& control) {
  double share = 0;
  const auto keep_going = [&](double done) { return control.allows(share = done); };
  const bool is_done = farmed_->sample(pass_stats_.samples_per_pixel, ahead_, {keep_going, control.stop});
  farmed_->take_work(pass_stats_);
  pass_stats_.seconds += std::exchange(farm_watch_, {}).seconds();
  return is_done ? 1 : std::min(share, 0.999);
}

double Accumulator::run_pass(int divisor, const Control& control, int goal, int ahead) {
  if (pass_divisor_ != divisor) {
    begin_pass(divisor, goal, ahead);
  } else if (options_.farm) {
    farm_watch_ = {};
  } else {
    pass_->resume();
  }
  if (options_.farm) {
    if (const double share = run_on_farm(control); share < 1) return share;
  } else {
    run(*pass_, divisor, control, pass_stats_);
    if (pass_->share() < 1) return pass_->share();
    pass_stats_.dropped_samples = film_.dropped_samples();
  }
  divisor_ = std::exchange(pass_divisor_, 0);
  stats_ = pass_stats_;
  if (divisor == 1) seconds_ += stats_.seconds;
  return 1;
}

Finished Accumulator::finish(Finishing finishing, const std::stop_token& stop) const {
  if (!needs_details(settings_)) finishing.layers.clear();
  if (farmed_) {
    std::optional<Finished> finished = farmed_->finish(finishing, {.stop = stop});
    if (!finished) throw Stopped{};
    return std::move(*finished);
  }
  const RenderSettings settings = settings_at(divisor_);
  Finished finished{{settings.width, settings.height, film_.window()}};
  film_.develop(finishing.layers, finished.picture, stop);
  return finished;
}

const Accumulator::Probed* Accumulator::probe(int divisor, const Control& control) {
  Sightlines& sightlines = sightlines_[divisor];
  if (!sightlines.has_probes) {
    const RenderSettings settings = settings_at(divisor);
    Probed& probed = sightlines.probed;
    probed.pass.reset({0, 0, settings.width, settings.height}, control.stop);
    probed.stats = {.samples_per_pixel = 1};
    sightlines.has_probes = run(probed.pass, divisor, control, probed.stats);
  }
  return sightlines.has_probes ? &sightlines.probed : nullptr;
}

std::optional<int> Accumulator::finest_probed() const {
  for (const auto& [divisor, sightlines] : sightlines_)
    if (sightlines.has_probes) return divisor;
  return {};
}

}  // namespace motu
