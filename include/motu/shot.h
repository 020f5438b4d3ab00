// Many frames of one scene; see docs/shots.md.
#pragma once
#include <optional>

#include "motu/load.h"

namespace motu {

/// Loads frames of a scene, and keeps what they share. Use from one thread at a time.
class Shot {
 public:
  explicit Shot(SceneSource source) : source_(std::move(source)) {}

  /// What `load_scene` gives. After the first call it costs only what changes with time. The options of two calls may
  /// differ only in `frame` and in their functions. Let go of a frame before loading the next, or both take memory.
  LoadedScene load(const LoadOptions& options);

  /// What `load_still` gave, once a frame has been loaded.
  const std::optional<LoadedScene>& still() const { return still_; }

 private:
  SceneSource source_;
  std::optional<LoadedScene> still_;
};

/// The part of a scene that is the same in every frame, which is what the scene cache holds. It is all of the scene
/// unless its `animation` says more.
LoadedScene load_still(const SceneSource& source, const LoadOptions& options);

/// Adds what is there at `options.frame`, which it reads from the scene's files. The result has the same bits wherever
/// `still` came from, and no `writing`. Of the options' functions it calls none.
LoadedScene load_frame(const LoadedScene& still, const SceneSource& source, const LoadOptions& options);

}  // namespace motu
