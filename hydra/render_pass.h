#pragma once
#include <pxr/imaging/hd/renderPass.h>

#include <chrono>
#include <future>

#include "hydra/host_settings.h"
#include "hydra/outputs.h"
#include "hydra/session.h"

namespace motu::hydra {

/// Each run brings the scene up to date, hands a changed view to a `ProgressiveRenderer`, and gives the buffers its
/// latest frame. For a host that is not interactive it renders the final frame itself.
class RenderPass final : public HdRenderPass {
 public:
  RenderPass(HdRenderIndex* index, const HdRprimCollection& collection, std::shared_ptr<Session> session);
  ~RenderPass() override;

  bool IsConverged() const override { return is_converged_; }

  /// Pauses, resumes or stops, as the session's `activity` says. Any thread may call it.
  void follow_activity();

 protected:
  void _Execute(const HdRenderPassStateSharedPtr& state, const TfTokenVector& render_tags) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Target {
    Output output;
    RenderBuffer* buffer;
    VtValue clear_value;
    friend bool operator==(const Target&, const Target&) = default;
  };

  /// What the renderer's thread leaves for the host's.
  struct Inbox {
    std::mutex mutex;
    std::shared_ptr<const ProgressiveFrame> frame;
    std::shared_ptr<const PickMap> picks;
    Clock::time_point arrival;
  };

  std::vector<Target> targets_of(const HdRenderPassState& state) const;
  /// Returns whether the host is interactive.
  bool update_view(const HdRenderPassState& state, const TfTokenVector& render_tags, const Viewpoint& viewpoint,
                   const std::vector<Target>& targets);
  void start_renderer();
  void render_to_the_end();
  /// Returns whether the frame is final.
  bool deliver(const Viewpoint& viewpoint, const std::vector<Target>& targets);

  std::shared_ptr<Session> session_;
  std::atomic<bool> is_converged_ = false;

  std::optional<View> view_;  ///< The last that the renderer was given.
  Clock::time_point view_start_;
  std::uint64_t first_tag_of_packing_ = 0;  ///< The ids in earlier picks mean nothing now.
  int packings_ = 0;

  // What the buffers were last given.
  Snapshot delivered_;
  std::vector<Target> delivered_to_;
  std::uint64_t delivered_identities_ = 0;

  Inbox inbox_;
  std::shared_future<std::shared_ptr<const PickMap>> late_picks_;  ///< Without a renderer: traced if they are read.
  std::mutex renderer_mutex_;
  std::optional<ProgressiveRenderer> renderer_;  ///< None while stopped, and for a host that is not interactive.
};

}  // namespace motu::hydra
