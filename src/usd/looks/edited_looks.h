#pragma once
#include <map>
#include <string>
#include <vector>

#include "motu/scene_edit.h"
#include "usd/looks/look.h"

namespace motu::usd {

/// Looks that change while a scene is shown. Each keeps its material and its textures' ids from one change to the next,
/// and hands them on when it is removed, so that the scene does not grow. Every edit must be of one scene, and must be
/// committed.
class EditedLooks {
 public:
  struct Update {
    const BoundLook& look;  ///< Valid until `remove`.
    /// Something other than the material and the textures' contents has changed, so its shapes must be added again.
    bool outdates_shapes;
  };

  /// Adds or changes the look called `key`: a material's path, or a shape's if the look has `primvars`. Only what
  /// differs is sent. `Appearance::color` is never set.
  Update set(SceneEdit& edit, const std::string& key, const Look& look);
  /// Once no shape uses it. An unknown key is ignored.
  void remove(const std::string& key);

 private:
  struct Entry {
    BoundLook bound;
    std::vector<TextureId> ids;     ///< In rising order. It may have more than the look needs.
    std::vector<Texture> textures;  ///< What those hold.
    Material material;
  };

  std::map<std::string, Entry> entries_;
  std::vector<Entry> spare_;
};

}  // namespace motu::usd
