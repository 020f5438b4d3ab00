#pragma once
#include <memory>

#include "cluster/scene_shelf.h"
#include "motu/render.h"

namespace motu::cluster {

/// One rank's part of the distributed frame buffer; see docs/frame-buffer.md. It listens to `Topic::frame`, and traces
/// on the threads that the `ThreadLimit` allows.
class FrameBuffer {
 public:
  /// Both must outlive it.
  FrameBuffer(Network& network, SceneShelf& shelf);
  ~FrameBuffer();
  FrameBuffer(const FrameBuffer&) = delete;
  FrameBuffer& operator=(const FrameBuffer&) = delete;

  /// Only on the head. The settings that it is given must name the target that all ranks have.
  Farm& farm();
  /// Ends its work for good. The farm and its buffers stay valid, for threads that are still leaving them.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu::cluster
