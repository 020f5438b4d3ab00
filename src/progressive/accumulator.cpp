#include "progressive/accumulator.h"

#include <tuple>

#include "motu/aim.h"
#include "progressive/stopwatch.h"
#include "render/fill_pixels.h"

namespace motu {
namespace {

/// A size whose first hits would take more than this has none.
constexpr std::size_t max_hit_bytes = 400'000'000;

/// Every sampled layer is always recorded, so that showing one or switching the denoiser on loses no sample.
RenderSettings what_is_sampled(RenderSettings settings) {
  settings.layers = {Aov::albedo, Aov::normal, Aov::cost};
  settings.show.reset();
  settings.for_denoising = settings.despite_damage = false;
  settings.samples_per_pixel = 1;
  settings.time_limit = RenderSettings{}.time_limit;
  return settings;
}

auto what_aims_camera_rays(const RenderSettings& s) {
  return std::tie(s.camera, s.width, s.height, s.crop, s.filter, s.seed, s.frame_number, s.target);
}

}  // namespace

Accumulator::Kept Accumulator::turn_to(const Scene& scene, const RenderSettings& settings) {
  RenderSettings sampled = what_is_sampled(settings);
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
  pass_.reset();
  divisor_ = 0;
  seconds_ = 0;
}

bool Accumulator::share_threads(bool shares) {
  threads_ = shares && crew_ ? crew_->size() / 2 : SIZE_MAX;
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
  if (!caches_hits_ || pixel_count(film_.window()) * FirstHits::bytes_per_pixel(geometry) > max_hit_bytes)
    return nullptr;
  Sightlines& sightlines = sightlines_[divisor];
  if (!std::exchange(sightlines.has_hits, true)) sightlines.hits.reset(film_.window(), geometry);
  return &sightlines.hits;
}

double Accumulator::add_sample(int divisor, const Control& control) {
  if (pass_ && pass_divisor_ == divisor) {
    pass_->resume();
  } else {
    const int sample = divisor == 1 ? samples() : 0;
    if (sample == 0) film_.reset(settings_at(divisor));
    pass_.emplace(film_, Pass::Plan{sample, 1, sample == 0, sample == 0 ? hits_at(divisor) : nullptr});
    pass_divisor_ = divisor;
    pass_stats_ = {.samples_per_pixel = sample + 1};
  }
  run(*pass_, divisor, control, pass_stats_);
  if (pass_->share() < 1) return pass_->share();

  pass_.reset();
  divisor_ = divisor;
  stats_ = pass_stats_;
  stats_.dropped_samples = film_.dropped_samples();
  if (divisor == 1) seconds_ += stats_.seconds;
  return 1;
}

Picture Accumulator::develop(const std::set<Aov>& layers, const std::stop_token& stop) const {
  const RenderSettings settings = settings_at(divisor_);
  Picture picture{settings.width, settings.height, film_.window()};
  film_.develop(layers, picture, stop);
  return picture;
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
