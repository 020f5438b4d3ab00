#pragma once
#include <condition_variable>

#include "cluster/frame/coordinator.h"
#include "cluster/frame/mosaic.h"

namespace motu::cluster {

/// The clock that a rank's parts are told.
double steady_seconds();

/// Puts a `Coordinator` between the network's thread and those that wait for pictures.
class Head final : public Farm {
 public:
  /// `network` must outlive it, and it the buffers that it begins.
  Head(const Network& network, Post post, Coordinator::HasScene has_scene);

  std::shared_ptr<FarmBuffer> begin(const Scene& scene, const RenderSettings& settings, const FilmSums* start) override;
  /// None if that view is over.
  std::optional<Scene> scene_of(ViewId view);

  /// Calls `use` with the coordinator, under the lock.
  template <class Use>
  void with_coordinator(const Use& use) {
    const std::lock_guard lock(mutex_);
    use(coordinator_);
  }
  /// Calls the coordinator's, and wakes whoever then has what it waits for.
  void tick(double now);

 private:
  class Buffer;

  const Network& network_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<const std::function<bool()>*> awaited_;
  Coordinator coordinator_;
  std::optional<Scene> scene_;
  Looks looks_;
};

/// The picture, or its JPEG, from a whole `Coordinator::Gather`. `look` is for the regions that came as pixels.
Finished join_pieces(const Coordinator::Gather& gather, const Layout& layout, const Finishing& finishing,
                     const ViewTransform& look);

}  // namespace motu::cluster
