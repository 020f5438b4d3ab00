// Many frames of one scene; see docs/shots.md.
#pragma once
#include <memory>

#include "motu/load.h"

namespace motu {

/// Loads frames of a scene, and keeps what they share. Use from one thread at a time.
class Shot {
 public:
  explicit Shot(SceneSource source);
  ~Shot();
  Shot(const Shot&) = delete;
  Shot& operator=(const Shot&) = delete;

  /// What `load_scene` gives, to the bit. After the first call it costs only what changes with time, unless a layer of
  /// an animated stage has been saved meanwhile. The options of two calls may differ only in `frame` and in their
  /// functions. Let go of a frame before loading the next, or both take memory.
  LoadedScene load(const LoadOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
