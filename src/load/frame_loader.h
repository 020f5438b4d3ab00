#pragma once
#include "load/known_looks.h"
#include "load/still_scene.h"

namespace motu {

/// Makes the frames of an animated stage. Each is one edit of the still scene, and owes nothing to the frames before
/// it.
class FrameLoader {
 public:
  /// `still` has a scene and an animation. Both must outlive this.
  FrameLoader(const StillScene& still, const SceneSource& source)
      : animation_(still.animation.value()), source_(source), looks_(still.scene.value()) {}

  /// `loaded` starts as a copy of the still scene.
  void add_frame(const LoadOptions& options, LoadedScene& loaded);

 private:
  const UsdAnimation& animation_;
  const SceneSource& source_;
  KnownLooks looks_;
};

}  // namespace motu
