#pragma once
#include <pxr/base/tf/token.h>
#include <pxr/usd/sdf/path.h>

#include <memory>
#include <mutex>

#include "hydra/scene/journal.h"
#include "motu/outline.h"
#include "usd/shot/moment.h"

namespace motu::hydra {

/// What a render pass says that bears on the scene.
struct Conditions {
  /// Which gprims it draws.
  struct Scope {
    TfTokenVector render_tags;  ///< None stands for all.
    SdfPathVector roots, excluded;
    unsigned tags_version = 0;  ///< The change tracker's.

    friend bool operator==(const Scope&, const Scope&) = default;
  };

  Scope scope;
  usd::Shutter shutter;
  std::optional<int>
      subdivision_level;  ///< With none, as `usd::FaceBudget` has it. A prim's refine level can raise it.
  bool shows_domes = true, is_interactive = true;
  Transform world_from_camera;  ///< For the lights of a scene that has none.
};

/// A `Scene` that follows a render index. Any thread may call it.
class LiveScene {
  struct Mirror;

 public:
  struct State {
    Scene scene;
    bool has_backdrop;  ///< The camera sees a dome light.
    int packings;       ///< Ids of shapes and instances hold while this does.
  };
  /// Of all the work so far.
  struct Counts {
    int packings = 0;  ///< How often the whole scene was packed.
    std::uint64_t packed_shapes = 0, packed_instances = 0;
  };

  /// Hydra's ids for a `Pick`'s, each -1 if there is none. It holds up `update` while it lives.
  class Identities {
   public:
    explicit Identities(const LiveScene& scene);

    int prim_id(std::uint32_t shape) const;
    /// A mesh's face, or a curve.
    int element_id(std::uint32_t shape, std::uint32_t face) const;
    int instance_id(std::uint64_t instance) const;

   private:
    std::lock_guard<std::mutex> lock_;
    const Mirror& mirror_;
  };

  LiveScene();
  ~LiveScene();

  /// Reads what has changed and edits the scene, whose version stays if nothing has. What is wrong with a prim goes to
  /// `findings`. If it throws, as when memory runs out, the scene is empty until the next change.
  State update(Changes changes, const Conditions& conditions, Diagnostics& findings);

  /// Changes whenever `Identities` may give other answers for the same picks.
  std::uint64_t identities_version() const;
  Counts counts() const;

 private:
  mutable std::mutex mutex_;
  std::unique_ptr<Mirror> mirror_;
};

}  // namespace motu::hydra
