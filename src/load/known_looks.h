#pragma once
#include <map>
#include <unordered_map>

#include "motu/outline.h"
#include "motu/scene_filter.h"

namespace motu {

/// The textures and materials of a shot. Each frame translates anew those of the shapes that it reads. Taking the known
/// ones in their place keeps their tiles cached and the memory flat, and lets one edit of a material reach all its
/// shapes.
class KnownLooks {
 public:
  explicit KnownLooks(const Scene& still) : still_(still) {}

  /// For one frame.
  class Filter final : public SceneFilter {
   public:
    /// The arguments must outlive it.
    Filter(KnownLooks& known, SceneSink& next);

    TextureId add_texture(const Texture& texture) override;
    MaterialId add_material(const Material& material, std::string_view name) override;

   private:
    KnownLooks& known_;
  };

 private:
  /// What textures are read from. The texture store tells them apart by their addresses.
  struct Texels {
    std::map<std::filesystem::path, std::shared_ptr<const TileSource>> files;
    std::unordered_multimap<std::size_t, std::shared_ptr<const Image>> images;  ///< By their bytes.
  };

  void index();
  void share_texels(ImageTexture& texture);

  Outline still_;
  bool is_indexed_ = false;
  std::unordered_multimap<std::size_t, TextureId> textures_;
  std::unordered_multimap<std::string_view, MaterialId> materials_;
  Texels of_still_, of_last_frame_, of_this_frame_;
};

}  // namespace motu
