// The distributed frame buffer on ranks that share one process, and so its scenes.
#pragma once
#include "cluster/frame/frame_buffer.h"
#include "cluster/local_cluster.h"
#include "progressive/watcher.h"

namespace motu::testing {

class LocalFarm {
 public:
  LocalFarm(int size, const Scene& scene) : ranks(size) {
    shelf_.add(scene);
    for (int rank = 0; rank < size; ++rank) buffers_.emplace_back(ranks[rank], shelf_);
  }

  void add(const Scene& scene) { shelf_.add(scene); }
  Farm& farm() { return buffers_.front().farm(); }
  RenderResult render(const View& view, const RenderProgress& progress = {}, RenderOptions options = {}) {
    options.farm = &farm();
    return motu::render(view.scene, view.settings, progress, options);
  }

  LocalCluster ranks;

 private:
  class Shelf final : public cluster::SceneShelf {
   public:
    void add(const Scene& scene) {
      const std::lock_guard lock(mutex_);
      scenes_.emplace(scene.version(), scene);
    }
    bool has_arrived(cluster::Rank /*worker*/, std::uint64_t /*version*/) const override { return true; }
    void ask_for(std::uint64_t version, std::function<void(Scene)> use) override {
      const std::lock_guard lock(mutex_);
      if (use) use(scenes_.at(version));
    }
    void adapt(RenderSettings& /*settings*/) const override {}

   private:
    std::mutex mutex_;
    std::map<std::uint64_t, Scene> scenes_;
  };

  ThreadLimit one_each_{1};  ///< So that a render lasts long enough to be disturbed, on any machine.
  Shelf shelf_;
  std::deque<cluster::FrameBuffer> buffers_;
};

}  // namespace motu::testing
