#include "load/texture_watch.h"

#include "texture/operands.h"

namespace motu {
namespace {

/// Empty if its texels are in memory, or it has none.
std::filesystem::path file_of(const Texture& texture) {
  if (const auto* image = std::get_if<ImageTexture>(&texture); image && image->source) return image->source->file;
  if (const auto* ptex = std::get_if<PtexTexture>(&texture); ptex && !ptex->contents) return ptex->file;
  return {};
}

}  // namespace

TextureId TextureWatch::add_texture(const Texture& texture) {
  return textures_.emplace(SceneFilter::add_texture(texture), texture).first->first;
}

void TextureWatch::add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                            const Appearance& appearance) {
  SceneFilter::add_mesh(parent, mesh, parent_from_mesh, appearance);
  note(appearance);
}

void TextureWatch::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                              const Appearance& appearance) {
  SceneFilter::add_sphere(parent, radius, parent_from_sphere, appearance);
  note(appearance);
}

void TextureWatch::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                            const Appearance& appearance) {
  SceneFilter::add_disk(parent, radius, parent_from_disk, appearance);
  note(appearance);
}

void TextureWatch::add_revolution(ObjectId parent, const Revolution& revolution,
                                  const Transform& parent_from_revolution, const Appearance& appearance) {
  SceneFilter::add_revolution(parent, revolution, parent_from_revolution, appearance);
  note(appearance);
}

void TextureWatch::note(const Appearance& appearance) {
  if (appearance.displacement) bake(appearance.displacement->height);
  if (!appearance.emission) return;
  bake(appearance.emission->texture);
  bake(appearance.alpha.texture);
}

void TextureWatch::bake(TextureId id) {
  const auto found = textures_.find(id);
  if (found == textures_.end() || !baked_.insert(id).second) return;
  for_each_operand(found->second, [&](TextureId operand) { bake(operand); });
}

std::set<std::filesystem::path> TextureWatch::files() const {
  std::set<std::filesystem::path> all;
  for (const auto& [id, texture] : textures_) all.insert(file_of(texture));
  all.erase("");
  return all;
}

std::set<std::filesystem::path> TextureWatch::repaintable_files() const {
  std::set<std::filesystem::path> all = files();
  for (const TextureId id : baked_) all.erase(file_of(textures_.at(id)));
  return all;
}

}  // namespace motu
