#pragma once
#include <atomic>
#include <mutex>
#include <set>

#include "hydra/messages.h"
#include "hydra/scene/journal.h"
#include "hydra/scene/live_scene.h"
#include "motu/render.h"

namespace motu::hydra {

class RenderPass;

/// What a delegate shares with its render passes and with buffers that are still to be painted. A host may destroy
/// those in any order.
struct Session {
  enum class Activity : std::uint8_t { running, paused, stopped };

  /// Of the pass that ran last.
  struct Progress {
    int samples = 0, wanted_samples = 0;
    double render_seconds = 0;  ///< From the last change to the last frame.
    double update_seconds = 0;  ///< In the last run that found a change, until the renderer had it.
  };

  Journal journal;
  Messages messages;
  LiveScene scene;
  std::atomic<Activity> activity = Activity::running;

  std::mutex mutex;  ///< For what follows.
  std::set<RenderPass*> passes;
  Progress progress;
};

}  // namespace motu::hydra
