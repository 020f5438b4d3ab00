#pragma once
#include <map>
#include <set>

#include "motu/scene_filter.h"

namespace motu {

/// Stands before the refiner, and notes the textures whose texels go into the packed scene: those that displace a mesh,
/// and those by which a lamp is weighed.
class TextureWatch final : public SceneFilter {
 public:
  using SceneFilter::SceneFilter;

  TextureId add_texture(const Texture& texture) override;
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override;
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) override;
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                const Appearance& appearance) override;
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) override;

  /// The files of all textures, or only of those that are read by nothing but a render.
  std::set<std::filesystem::path> files() const;
  std::set<std::filesystem::path> repaintable_files() const;
  /// With their images, which the scene lets go of.
  const std::map<TextureId, Texture>& textures() const { return textures_; }

 private:
  void note(const Appearance& appearance);
  void bake(TextureId id);

  std::map<TextureId, Texture> textures_;
  std::set<TextureId> baked_;
};

}  // namespace motu
