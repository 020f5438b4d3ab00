#pragma once
#include <functional>

#include "cluster/network.h"
#include "motu/scene.h"
#include "motu/settings.h"

namespace motu::cluster {

/// The head's scenes as each rank has them. They go by their `Scene::version()` on the head. Any thread may call it.
class SceneShelf {
 public:
  SceneShelf() = default;
  SceneShelf(const SceneShelf&) = delete;
  SceneShelf& operator=(const SceneShelf&) = delete;
  virtual ~SceneShelf() = default;

  /// On the head: whether a worker has that scene, or lacks only edits that take it no time. It is asked very often.
  virtual bool has_arrived(Rank worker, std::uint64_t version) const = 0;

  /// On a worker: calls `use`, on any thread, once it has that scene. It replaces an earlier call that is still
  /// waiting. An empty `use` only does that, and waits for one that is running.
  virtual void ask_for(std::uint64_t version, std::function<void(Scene)> use) = 0;

  /// On a worker: gives the head's settings this rank's share of the texture memory.
  virtual void adapt(RenderSettings& settings) const = 0;
};

}  // namespace motu::cluster
