#pragma once
#include <map>
#include <string>
#include <vector>

#include "usd/looks/look.h"

namespace motu::usd {

/// The calls of a `SceneEdit` that looks need, for a caller who must send them on later or elsewhere.
class LookStore {
 public:
  virtual ~LookStore() = default;

  /// Ids must rise.
  virtual TextureId add_texture(const Texture& texture) = 0;
  /// Only all together need they be valid.
  virtual void set_textures(const std::map<TextureId, Texture>& textures) = 0;
  virtual MaterialId add_material(const Material& material, std::string_view name) = 0;
  virtual void set_material(MaterialId id, const Material& material) = 0;
};

/// Looks that change while a scene is shown. Each keeps its material and its textures' ids from one change to the next,
/// and hands them on when it is removed, so that the scene does not grow. Every store must lead to one scene.
class EditedLooks {
 public:
  struct Update {
    const BoundLook& look;  ///< Valid until `remove`.
    /// What goes with shapes has changed, such as emission or a displacement's texture, so they must be added again.
    bool outdates_shapes;
  };

  /// Adds or changes the look called `key`: a material's path, or a shape's if the look has `primvars`. Only what
  /// differs is sent. What is new is added as it is, so a first call sets nothing. `Appearance::color` is never used.
  Update set(LookStore& store, const std::string& key, const Look& look);
  /// Once no shape uses it. An unknown key is ignored.
  void remove(const std::string& key);

 private:
  struct Entry {
    BoundLook bound;
    std::vector<TextureId> ids;     ///< In rising order. It may have more than the look needs.
    std::vector<Texture> textures;  ///< What those hold.
    std::optional<Material> material;
  };

  std::map<std::string, Entry> entries_;
  std::vector<Entry> spare_;
};

}  // namespace motu::usd
