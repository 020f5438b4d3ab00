// What a stage's still import has left for its frames. It includes nothing of USD's, and is kept in the scene cache.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "motu/scene_sink.h"

namespace motu {

/// Paths are the stage's own, through instances where need be, and never those of USD's prototypes.
struct UsdAnimation {
  /// An object in two parts, either of which it may lack.
  struct Parts {
    std::optional<ObjectId> still;       ///< Packed once.
    std::optional<std::uint32_t> scope;  ///< Made for each frame; in `scopes`.
  };
  struct Prototype {
    Parts parts;
    std::optional<Transform> parent_from_object;
  };
  /// Those of a point instancer. Frames show both parts at the points that change, and the scopes at all the others.
  struct Points {
    std::vector<Prototype> prototypes;
    std::optional<std::vector<std::uint32_t>> changing;  ///< In order. With none, all do.
    /// Of the changing points, if their primvars have given them prototypes beyond `protoIndices`.
    std::vector<int> choices;
  };

  enum class Role : std::uint8_t {
    shape,      ///< A gprim that is read anew.
    light,      ///< Likewise.
    instances,  ///< An instance or an instancer that is read anew, with its prototypes.
    placed,     ///< Only its place and visibility are read, to show its `parts` and `points`.
  };
  /// A prim that frames have something to add for.
  struct Mover {
    std::string path;
    Role role = Role::placed;
    Parts parts;  ///< Without a still part that the still scene shows already.
    std::optional<Points> points;
  };

  /// Where a prototype was first met, which says what its prims inherit.
  struct Origin {
    std::uint32_t scope = 0;
    std::string user;        ///< An instance or an instancer in that scope.
    std::string prototype;   ///< Of an instancer.
    bool is_inside = false;  ///< That is an instance itself, and the object holds only what is in it.
  };
  /// What varies in the world, or in one object of a prototype.
  struct Scope {
    Origin origin;
    std::vector<Mover> movers;
  };

  std::vector<Scope> scopes;  ///< The world's is the first.
  /// Those of still shapes that change in nothing but their `Material`, by the paths of their prims.
  std::vector<std::pair<std::string, MaterialId>> materials;
  std::vector<std::string> mask;  ///< All of the stage that frames need composed.
  std::optional<int> level;       ///< Of subdivision, if it has been chosen.
  bool changes_settings = false;  ///< Cameras included.
  bool adds_default_lights = false;
};

}  // namespace motu
