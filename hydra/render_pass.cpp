#include "hydra/render_pass.h"

#include <pxr/imaging/hd/camera.h>

#include "hydra/batch.h"

namespace motu::hydra {
namespace {

using Activity = Session::Activity;

/// Passes of this length are as efficient as `render`'s.
constexpr double pass_seconds = 1;

bool is_same_view(const View& a, const View& b) {
  return a.scene.version() == b.scene.version() && a.settings == b.settings && a.wants_picks == b.wants_picks;
}

double seconds_in(std::chrono::steady_clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace

RenderPass::RenderPass(HdRenderIndex* index, const HdRprimCollection& collection, std::shared_ptr<Session> session)
    : HdRenderPass(index, collection), session_(std::move(session)) {
  const std::lock_guard lock(session_->mutex);
  session_->passes.insert(this);
}

RenderPass::~RenderPass() {
  const std::lock_guard lock(session_->mutex);
  session_->passes.erase(this);
}

void RenderPass::follow_activity() {
  const std::lock_guard lock(renderer_mutex_);
  if (session_->activity == Activity::stopped) renderer_.reset();
  if (renderer_) renderer_->set_paused(session_->activity == Activity::paused);
}

std::vector<RenderPass::Target> RenderPass::targets_of(const HdRenderPassState& state) const {
  std::vector<Target> targets;
  for (const HdRenderPassAovBinding& binding : state.GetAovBindings()) {
    HdBprim* given = binding.renderBuffer;
    if (!given) given = GetRenderIndex()->GetBprim(HdPrimTypeTokens->renderBuffer, binding.renderBufferId);
    auto* const buffer = dynamic_cast<RenderBuffer*>(given);
    const std::optional<Output> output = output_named(binding.aovName);
    if (buffer && output) {
      targets.push_back({*output, buffer, binding.clearValue});
    } else {
      session_->messages.warn(fmt::format("the output \"{}\" is left empty: {}", binding.aovName.GetString(),
                                          buffer ? "there is none of that name" : "it has no buffer of motu's"));
      if (buffer) buffer->set_converged(true);
    }
  }
  return targets;
}

void RenderPass::start_renderer() {
  ProgressiveRenderer::Options options{.longest_pass_seconds = pass_seconds, .records_every_layer = false};
  options.on_frame = [this](std::shared_ptr<const ProgressiveFrame> frame) {
    const std::lock_guard lock(inbox_.mutex);
    inbox_.frame = std::move(frame);
    inbox_.arrival = Clock::now();
  };
  options.on_picks = [this](std::shared_ptr<const PickMap> picks) {
    const std::lock_guard lock(inbox_.mutex);
    inbox_.picks = std::move(picks);
  };
  late_picks_ = {};
  renderer_.emplace(std::move(options));
  renderer_->set_paused(session_->activity == Activity::paused);
}

bool RenderPass::update_view(const HdRenderPassState& state, const TfTokenVector& render_tags,
                             const Viewpoint& viewpoint, const std::vector<Target>& targets) {
  const Clock::time_point start = Clock::now();
  HdRenderIndex& index = *GetRenderIndex();
  LiveScene& scene = session_->scene;
  Diagnostics findings;
  const HostSettings host = read_settings(index, findings);
  const HdCamera& lens = *state.GetCamera();
  const auto shutter =
      host.has_motion_blur ? usd::Shutter{lens.GetShutterOpen(), lens.GetShutterClose()} : usd::Shutter{};

  RenderSettings settings = host.render;
  settings.width = viewpoint.window.width();
  settings.height = viewpoint.window.height();
  settings.camera = camera_of(state, index, viewpoint, shutter, findings);
  if (!host.has_depth_of_field) settings.camera.lens_radius = 0;
  for (const Target& target : targets)
    if (const std::optional<Aov> layer = layer_of(target.output)) settings.layers.insert(*layer);

  const Conditions conditions{
      .scope = {render_tags, GetRprimCollection().GetRootPaths(), GetRprimCollection().GetExcludePaths(),
                index.GetChangeTracker().GetRenderTagVersion()},
      .shutter = shutter,
      .subdivision_level = host.subdivision_level,
      .shows_domes = host.shows_domes,
      .is_interactive = host.is_interactive,
      .world_from_camera = settings.camera.world_from_camera};
  const LiveScene::State current = scene.update(session_->journal.take(), conditions, findings);
  session_->messages.show(findings);
  settings.transparent |= !current.has_backdrop;  // The host's clear colour is the backdrop then.

  View view{current.scene, std::move(settings)};
  view.wants_picks = std::ranges::any_of(targets, needs_picks, &Target::output);
  {
    const std::lock_guard lock(renderer_mutex_);
    if (session_->activity == Activity::stopped) return true;
    if (view_ && is_same_view(view, *view_) && renderer_.has_value() == host.is_interactive) return host.is_interactive;
    view.tag = view_ ? view_->tag + 1 : 1;
    if (host.is_interactive) {
      if (!renderer_) start_renderer();
      renderer_->show(view);
    } else {
      renderer_.reset();
    }
  }
  if (std::exchange(packings_, current.packings) != current.packings) first_tag_of_packing_ = view.tag;
  view_ = std::move(view);
  view_start_ = Clock::now();
  const std::lock_guard lock(session_->mutex);
  session_->progress = {.wanted_samples = view_->settings.samples_per_pixel,
                        .update_seconds = seconds_in(view_start_ - start)};
  return host.is_interactive;
}

void RenderPass::render_to_the_end() {
  const auto is_running = [&](double /*share*/) { return session_->activity == Activity::running; };
  // No renderer's thread is there to share the inbox.
  if (!is_running(0) || (inbox_.frame && inbox_.frame->tag == view_->tag && inbox_.frame->is_final)) return;
  inbox_.frame = render_final_frame(*view_, is_running);
  inbox_.arrival = Clock::now();
  inbox_.picks = nullptr;
  late_picks_ = std::async(std::launch::deferred, trace_picks, *view_);
}

bool RenderPass::deliver(const Viewpoint& viewpoint, const std::vector<Target>& targets) {
  std::unique_lock inbox_lock(inbox_.mutex);
  Snapshot snapshot{viewpoint, inbox_.frame, inbox_.picks};
  const Clock::time_point arrival = inbox_.arrival;
  inbox_lock.unlock();
  if (snapshot.picks && snapshot.picks->tag < first_tag_of_packing_) snapshot.picks = nullptr;

  const std::uint64_t identities = session_->scene.identities_version();
  const bool all_differ = viewpoint != delivered_.viewpoint || targets != delivered_to_;
  for (const Target& target : targets) {
    const bool differs = needs_picks(target.output) ? snapshot.picks != delivered_.picks ||
                                                          (late_picks_.valid() && snapshot.frame != delivered_.frame) ||
                                                          identities != delivered_identities_
                                                    : snapshot.frame != delivered_.frame;
    if (!all_differ && !differs && target.buffer->has_picture()) continue;
    target.buffer->paint_later(
        [session = session_, snapshot, late_picks = late_picks_, target](const Canvas& canvas) mutable {
          session->messages.guard([&] {
            if (needs_picks(target.output) && late_picks.valid()) snapshot.picks = late_picks.get();
            paint(target.output, snapshot, session->scene, target.clear_value, canvas);
          });
        });
  }
  delivered_ = snapshot;
  delivered_to_ = targets;
  delivered_identities_ = identities;

  const ProgressiveFrame* frame = snapshot.frame.get();
  if (!frame || !view_ || frame->tag != view_->tag) return false;
  for (const std::string& warning : frame->warnings) session_->messages.warn(warning);
  const std::lock_guard lock(session_->mutex);
  session_->progress.samples = frame->is_coarse ? 0 : frame->stats.samples_per_pixel;
  session_->progress.render_seconds = std::max(seconds_in(arrival - view_start_), 0.);
  return frame->is_final;
}

void RenderPass::_Execute(const HdRenderPassStateSharedPtr& state, const TfTokenVector& render_tags) {
  std::vector<Target> targets;
  bool is_done = true;  // Also if there can be no picture, or the host would wait for ever.
  session_->messages.guard([&] {
    targets = targets_of(*state);
    if (targets.empty()) throw Error("the render pass has no outputs; expected the host to bind some render buffers");
    if (!state->GetCamera()) throw Error("the render pass has no camera; expected the host to set one");
    const RenderBuffer& first = *targets[0].buffer;
    const Viewpoint viewpoint = viewpoint_of(*state, first.GetWidth(), first.GetHeight());
    if (first.GetWidth() == 0 || first.GetHeight() == 0) return;
    if (!update_view(*state, render_tags, viewpoint, targets)) render_to_the_end();
    is_done = deliver(viewpoint, targets) || session_->activity == Activity::stopped;
  });
  is_converged_ = is_done;
  for (const Target& target : targets) target.buffer->set_converged(is_done);
}

}  // namespace motu::hydra
