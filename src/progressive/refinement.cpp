#include "progressive/refinement.h"

#include <bit>
#include <utility>

#include "render/fill_pixels.h"

namespace motu {
namespace {

/// For this long after its first frame, a picture may be a moving camera's. To denoise some of those would flicker.
constexpr double settling_seconds = 0.06;
/// A first frame that takes longer than this does yield to a newer view.
constexpr double patience_seconds = 1;

bool is_denoised(const RenderSettings& settings) { return settings.for_denoising && !settings.show; }

bool is_power_of_two(int samples) { return std::has_single_bit(static_cast<unsigned>(samples)); }

bool is_highlighted(const Probe& probe, const Highlight& highlight) {
  return !std::isinf(probe.depth) && probe.instance >= highlight.first_instance &&
         probe.instance - highlight.first_instance < highlight.instance_count &&
         probe.shape == highlight.shape.value_or(probe.shape);
}

/// If one of these changes, a frame that has no pixels may be of no more use.
auto what_a_farm_encodes_for(const View& view) {
  return std::tie(view.look, view.settings.samples_per_pixel, view.settings.time_limit);
}

std::shared_ptr<const PickMap> picks_of(const ProbePass& pass, std::uint64_t tag, const std::stop_token& stop) {
  const auto picks = std::make_shared<PickMap>(tag, pass.window().width(), pass.window().height());
  fill_pixels(picks->pixels, pass.probes().size(), 1, stop, [&](std::size_t pixel, Pick* to) {
    const Probe& probe = pass.probes()[pixel];
    *to = {probe.position.as<double>(), probe.depth, probe.instance, probe.shape, probe.primitive, probe.face};
  });
  return picks;
}

}  // namespace

Refinement::Refinement(ProgressiveRenderer::Options options, std::function<void()> wake)
    : options_(std::move(options)), denoiser_(std::move(wake)) {}

void Refinement::take(View view, std::optional<double> cancel_seconds) {
  if (!accumulator_) accumulator_.emplace(options_);
  const RenderSettings& settings = view.settings;
  const Accumulator::Kept kept = accumulator_->turn_to(view.scene, settings);
  const bool keeps_picture = kept.samples && settings.show == view_->settings.show &&
                             settings.layers == view_->settings.layers &&
                             is_denoised(settings) == is_denoised(view_->settings);
  if (!keeps_picture) {
    denoiser_.cancel();
    if (accumulator_->samples() == 0) accumulator_->drop_samples();
    progress_ = {};
    progress_.denoises_at_once = accumulator_->samples() > 0;
  } else if (options_.farm && view_->look && accumulator_->samples() > 0 &&
             !(progress_.frame && progress_.frame->is_final) &&
             what_a_farm_encodes_for(view) != what_a_farm_encodes_for(*view_)) {
    progress_.film_is_new = progress_.presents_at_once = progress_.denoises_at_once = true;
  }
  if (!kept.sight || (!kept.samples && settings.show && is_sampled(settings.show->aov))) presenter_.refit_scale();
  if (!kept.sight || view.highlight != view_->highlight || view.wants_picks != view_->wants_picks) mask_divisor_ = 0;
  if (!settings.for_denoising) denoiser_failure_.reset();
  view_ = std::move(view);
  view_has_frame_ = false;
  cancel_seconds_ = cancel_seconds;
}

void Refinement::rest() {
  if (!denoiser_.is_busy()) return;
  denoiser_.cancel();
  if (accumulator_->samples() > 0) progress_.film_is_new = progress_.denoises_at_once = true;
}

Refinement::Outcome Refinement::step(const Stops& stops) {
  try {
    return accumulator_ && advance(stops) ? Outcome::more_to_do : Outcome::idle;
  } catch (const Stopped&) {
    return Outcome::interrupted;
  } catch (const std::exception& failure) {
    report_failure(failure.what());
    return Outcome::idle;
  }
}

bool Refinement::shows_probes() const { return view_->settings.show && !is_sampled(view_->settings.show->aov); }

bool Refinement::denoises() const { return is_denoised(view_->settings) && !denoiser_failure_; }

int Refinement::divisor() const { return shows_probes() ? progress_.probes_divisor : accumulator_->divisor(); }

bool Refinement::has_all_samples() const {
  if (divisor() != 1) return false;
  return shows_probes() ||
         (!accumulator_->is_within_a_pass() && (accumulator_->samples() >= view_->settings.samples_per_pixel ||
                                                accumulator_->seconds() >= view_->settings.time_limit));
}

bool Refinement::is_denoising_due() const {
  if (!denoises()) return false;
  if (has_all_samples() || progress_.denoises_at_once) return true;
  if (progress_.since_first_frame.seconds() < settling_seconds) return false;
  const int samples = accumulator_->samples();
  if (samples == 0) return !view_->settings.crop;  // What lies around a region stays as it was traced.
  return is_power_of_two(samples) ||
         (BackgroundDenoiser::has_many_cores() && samples >= 1.25 * progress_.delivered_samples);
}

// Passes end at powers of two, where the picture is shown and denoised.
int Refinement::goal_after(int samples) const {
  const int done = accumulator_->samples();
  if (done == 0) return samples + 1;
  const double sample_seconds = accumulator_->seconds() / done;
  const double seconds = std::min(options_.longest_pass_seconds, view_->settings.time_limit - sample_seconds * samples);
  const double most =
      std::min(2. * std::bit_floor(static_cast<unsigned>(samples)), 0. + view_->settings.samples_per_pixel);
  return static_cast<int>(std::max(std::min(samples + seconds / sample_seconds, most), samples + 1.));
}

Finishing Refinement::finishing() const {
  const RenderSettings& settings = view_->settings;
  Finishing finishing{.layers = settings.layers, .will_be_enlarged = divisor() != 1};
  if (settings.show) finishing.layers.insert(settings.show->aov);
  // The presenter needs the pixels to draw a layer or a backdrop, and so does whoever saves the picture.
  if (!settings.show && !settings.crop && !has_all_samples()) finishing.look = view_->look;
  return finishing;
}

// The most urgent comes first.
bool Refinement::advance(const Stops& stops) {
  const bool has_threads = accumulator_->share_threads(denoiser_.is_busy());
  if (!progress_.denoised) progress_.denoised = denoiser_.take();

  if (!progress_.frame) {
    make_first_frame(stops);
  } else if (!view_has_frame_) {
    publish(*progress_.frame);
  } else if (progress_.denoised) {
    present_denoised(stops.yield);
  } else if (progress_.film_is_new ||
             (!shows_probes() && has_all_samples() && progress_.delivered_samples != accumulator_->samples())) {
    present_film(stops.yield);
  } else if (has_threads && needs_probes() && mask_divisor_ > divisor()) {
    make_mask(stops.yield);
  } else if (has_threads && !has_all_samples()) {
    refine(stops.yield);
  } else if (mask_divisor_ != 0 || !(needs_probes() || has_mask_)) {
    return false;
  }

  // In the same step as a view's first frame, so that the outline keeps up with a moving picture.
  if (progress_.frame && mask_divisor_ == 0 && (needs_probes() || has_mask_)) {
    accumulator_->share_threads(false);
    make_mask(stops.halt);
  }
  return true;
}

void Refinement::make_first_frame(const Stops& stops) {
  if (const std::optional<int> probed = accumulator_->finest_probed(); probed && shows_probes()) {
    present_probes(*probed, stops.halt);
  } else if (!shows_probes() && accumulator_->divisor() != 0) {
    present_film(stops.yield);
  } else if (!trace_first_frame(stops)) {
    throw Stopped{};
  }
}

bool Refinement::trace_first_frame(const Stops& stops) {
  const RenderSettings& settings = view_->settings;
  Pacer& pacer = shows_probes() ? probe_pacer_ : path_pacer_;
  const double window = 1. * settings.width * settings.height;
  const double with_mask = needs_probes() && mask_divisor_ == 0 && !shows_probes() ? 1.25 : 1;
  int divisor = pacer.choose(window * with_mask, [&](int at) { return !shows_probes() && accumulator_->has_hits(at); });
  if (settings.crop && !shows_probes()) divisor = std::max(divisor, 2);  // The region needs a backdrop.
  const double pixels = window / (divisor * divisor);
  // Without a farm the first-hit cache, which holds one sample, is worth more.
  const bool takes_many = options_.farm && options_.longest_pass_seconds > 0 && divisor == 1 && !shows_probes();
  const int samples = takes_many ? std::min(pacer.samples(), settings.samples_per_pixel) : 1;

  const Stopwatch watch;
  std::atomic<double> reached = 0;
  const auto keep_going = [&](double share) {
    reached = share;
    const double seconds = watch.seconds();
    return !pacer.is_overrunning(seconds, share) && !(seconds > patience_seconds && stops.yield.stop_requested());
  };
  const Control control{keep_going, stops.halt};
  if (shows_probes() ? !accumulator_->probe(divisor, control)
                     : accumulator_->run_pass(divisor, control, samples, samples) < 1) {
    if (stops.halt.stop_requested()) return false;
    pacer.record_overrun(watch.seconds(), pixels * samples * reached);
    // Not in another step, which a newer view could overtake.
    return watch.seconds() < patience_seconds && trace_first_frame(stops);
  }
  const double tracing_seconds = watch.seconds();
  if (shows_probes()) {
    present_probes(divisor, stops.halt);
  } else {
    present_film(stops.halt);
  }
  const FarmBuffer* farmed = shows_probes() ? nullptr : accumulator_->farmed().get();
  pacer.record(tracing_seconds + progress_.presenting_seconds, pixels, samples,
               farmed ? std::optional(farmed->sample_seconds() * samples) : std::nullopt);
  return true;
}

void Refinement::refine(const std::stop_token& stop) {
  const int finer = std::max(divisor() / 2, 1);
  if (shows_probes()) return present_probes(finer, stop);
  // Half the size is more than a backdrop needs.
  const int at = view_->settings.crop && finer == 2 ? 1 : finer;
  const int goal = goal_after(accumulator_->samples());
  const bool goes_on = at == 1 && goal < view_->settings.samples_per_pixel && std::isinf(view_->settings.time_limit);
  if (accumulator_->run_pass(at, {.stop = stop}, goal, goes_on ? goal_after(goal) : goal) < 1) throw Stopped{};
  progress_.film_is_new = true;
}

void Refinement::present_film(const std::stop_token& stop) {
  const RenderSettings& settings = view_->settings;
  const int samples = accumulator_->samples();
  Finishing finishing = this->finishing();
  if (samples == 0 && settings.crop)
    presenter_.set_backdrop(accumulator_->finish({{Aov::albedo, Aov::normal, Aov::cost}}, stop).picture);

  // Samples that come faster than anyone can see share a frame, and so do those that are quicker than making one.
  const bool is_time =
      progress_.since_frame.seconds() >= std::max(options_.frame_seconds, 4 * progress_.presenting_seconds);
  const bool is_milestone = samples == 0 || is_power_of_two(samples) || has_all_samples();
  if (!progress_.frame || (!progress_.frame->is_denoised && (is_milestone || is_time || progress_.presents_at_once))) {
    const Stopwatch watch;
    Finished finished = accumulator_->finish(finishing, stop);
    ProgressiveFrame frame = frame_of(finished, finishing, accumulator_->stats(), stop);
    progress_.presenting_seconds = watch.seconds();
    publish(std::move(frame));
    if (!denoises()) progress_.delivered_samples = samples;
  } else if (options_.on_sample && samples > 0) {
    options_.on_sample(view_->tag, accumulator_->stats());
  }

  progress_.film_is_new = true;  // In case the next part is interrupted.
  if (is_denoising_due()) {
    const std::shared_ptr<FarmBuffer>& farmed = accumulator_->farmed();
    finishing.denoising = Finishing::Denoising::fast;
    if (!farmed) finishing.layers.insert({Aov::albedo, Aov::normal});
    denoiser_.submit(
        {farmed ? Finished{} : accumulator_->finish(finishing, stop), accumulator_->stats(), farmed, finishing});
    progress_.delivered_samples = samples;
  }
  progress_.film_is_new = progress_.presents_at_once = progress_.denoises_at_once = false;
}

ProgressiveFrame Refinement::frame_of(Finished& finished, const Finishing& finishing, const RenderStats& stats,
                                      const std::stop_token& stop) {
  ProgressiveFrame frame = presenter_.present(*view_, finished.picture, stats, stop);
  frame.is_denoised = finishing.denoising != Finishing::Denoising::none;
  if (accumulator_->farmed()) frame.warnings = accumulator_->farmed()->damaged_textures();
  if (!finished.jpeg.empty()) {
    frame.jpeg = std::make_shared<const std::string>(std::move(finished.jpeg));
    frame.look = finishing.look.value();
  }
  return frame;
}

void Refinement::present_probes(int divisor, const std::stop_token& stop) {
  const Accumulator::Probed* probed = accumulator_->probe(divisor, {.stop = stop});
  if (!probed) throw Stopped{};
  const Stopwatch watch;
  const PixelBox& window = probed->pass.window();
  Picture picture{window.width(), window.height(), window};
  for (const Aov aov : layers_to_show(view_->settings.show->aov)) picture.layers[aov] = probed->pass.layer(aov, stop);
  ProgressiveFrame frame = presenter_.present(*view_, picture, probed->stats, stop);
  progress_.presenting_seconds = watch.seconds();
  progress_.probes_divisor = divisor;
  publish(std::move(frame));
}

void Refinement::present_denoised(const std::stop_token& stop) {
  BackgroundDenoiser::Frame& denoised = *progress_.denoised;
  if (denoised.failure) {
    denoiser_failure_ = denoised.failure;
    denoiser_.cancel();
    if (accumulator_->samples() == 0) accumulator_->drop_samples();
    progress_ = {};
    return;
  }
  // The tracer may have shown a finer one meanwhile.
  if (denoised.finished.picture.width >= progress_.frame->picture->width)
    publish(frame_of(denoised.finished, denoised.finishing, denoised.stats, stop));
  progress_.denoised.reset();
}

void Refinement::make_mask(const std::stop_token& stop, std::optional<int> at) {
  auto mask = std::make_shared<HighlightMask>(view_->tag);
  if (needs_probes()) {
    const int coarse = std::max(divisor(), (shows_probes() ? probe_pacer_ : path_pacer_).divisor());
    if (!at) at = mask_divisor_ > 0 ? mask_divisor_ / 2 : accumulator_->finest_probed().value_or(coarse);
    const Accumulator::Probed* probed = accumulator_->probe(*at, {.stop = stop});
    if (!probed) throw Stopped{};
    if (const std::optional<Highlight>& highlight = view_->highlight) {
      const std::span<const Probe> probes = probed->pass.probes();
      mask->width = probed->pass.window().width();
      mask->height = probed->pass.window().height();
      fill_pixels(mask->pixels, probes.size(), 1, stop, [&](std::size_t pixel, std::uint8_t* to) {
        *to = is_highlighted(probes[pixel], *highlight) ? 255 : 0;
      });
    }
    if (view_->wants_picks && options_.on_picks) options_.on_picks(picks_of(probed->pass, view_->tag, stop));
    mask_divisor_ = *at;
  }
  const bool had_mask = std::exchange(has_mask_, view_->highlight.has_value());
  if (options_.on_mask && (has_mask_ || had_mask)) options_.on_mask(std::move(mask));
}

void Refinement::publish(ProgressiveFrame frame) {
  frame.tag = view_->tag;
  frame.cancel_seconds = std::exchange(cancel_seconds_, {});
  frame.is_final = has_all_samples() && !frame.is_coarse && !frame.jpeg && frame.is_denoised == denoises() &&
                   (shows_probes() || frame.stats.samples_per_pixel == accumulator_->samples());
  if (frame.is_final && view_->wants_picks && mask_divisor_ != 1) make_mask({}, 1);
  if (denoiser_failure_ && std::ranges::count(frame.warnings, *denoiser_failure_) == 0)
    frame.warnings.push_back(*denoiser_failure_);
  if (!progress_.frame) progress_.since_first_frame = {};
  progress_.frame = std::make_shared<const ProgressiveFrame>(std::move(frame));
  progress_.since_frame = {};
  view_has_frame_ = true;
  if (options_.on_frame) options_.on_frame(progress_.frame);
}

// Nothing is kept, so that the next view has all the memory and none of the wreckage.
void Refinement::report_failure(const std::string& message) {
  denoiser_.cancel();
  accumulator_.reset();
  progress_ = {};
  if (!options_.on_frame) return;
  options_.on_frame(std::make_shared<const ProgressiveFrame>(
      ProgressiveFrame{.tag = view_->tag,
                       .picture = std::make_shared<const Picture>(Picture{1, 1, {0, 0, 1, 1}, {0, 0, 0, 1}}),
                       .is_final = true,
                       .warnings = {"cannot render this view: " + message}}));
}

}  // namespace motu
