#include "load/known_looks.h"

#include <utility>

#include "texture/operands.h"

namespace motu {
namespace {

template <class Map, class Matches>
const typename Map::mapped_type* find_match(const Map& map, const typename Map::key_type& key, const Matches& matches) {
  for (auto [known, end] = map.equal_range(key); known != end; ++known)
    if (matches(known->second)) return &known->second;
  return nullptr;
}

/// Only the kinds that USD's materials become can be compared.
bool is_same_material(const Material& a, const Material& b) {
  const auto equals_b = [&]<class Kind>(const Kind& kind) {
    if constexpr (std::equality_comparable<Kind>) return std::holds_alternative<Kind>(b) && kind == std::get<Kind>(b);
    return false;
  };
  return std::visit(equals_b, a);
}

}  // namespace

void KnownLooks::index() {
  if (std::exchange(is_indexed_, true)) return;
  for (std::size_t i = 0; i < still_.texture_count(); ++i) {
    const Texture& texture = still_.texture(static_cast<TextureId>(i));
    textures_.emplace(hash_of_texture(texture), static_cast<TextureId>(i));
    if (const auto* image = std::get_if<ImageTexture>(&texture); image && image->source)
      of_still_.files.emplace(image->source->file, image->source);
  }
  for (std::size_t i = 0; i < still_.material_count(); ++i)
    materials_.emplace(still_.name(static_cast<MaterialId>(i)), static_cast<MaterialId>(i));
}

void KnownLooks::share_texels(ImageTexture& texture) {
  if (texture.source && !texture.source->file.empty()) {
    for (const Texels* texels : {&of_still_, &of_last_frame_})
      if (const auto known = texels->files.find(texture.source->file); known != texels->files.end())
        texture.source = known->second;
    of_this_frame_.files.emplace(texture.source->file, texture.source);
  }
  if (!texture.image) return;
  const Image& own = *texture.image;
  const std::size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(own.texels.data()), own.texels.size()});
  const auto* known = find_match(of_last_frame_.images, hash, [&](const std::shared_ptr<const Image>& other) {
    return std::tie(own.width, own.height, own.channels, own.type, own.texels) ==
           std::tie(other->width, other->height, other->channels, other->type, other->texels);
  });
  if (known) texture.image = *known;
  of_this_frame_.images.emplace(hash, texture.image);
}

KnownLooks::Filter::Filter(KnownLooks& known, SceneSink& next) : SceneFilter(next), known_(known) {
  known.of_last_frame_ = std::exchange(known.of_this_frame_, {});
}

TextureId KnownLooks::Filter::add_texture(const Texture& texture) {
  known_.index();
  Texture shared = texture;
  if (auto* image = std::get_if<ImageTexture>(&shared)) known_.share_texels(*image);
  const TextureId* id = find_match(known_.textures_, hash_of_texture(shared),
                                   [&](TextureId other) { return known_.still_.texture(other) == shared; });
  return id ? *id : SceneFilter::add_texture(shared);
}

MaterialId KnownLooks::Filter::add_material(const Material& material, std::string_view name) {
  known_.index();
  const MaterialId* id = find_match(known_.materials_, name, [&](MaterialId other) {
    return is_same_material(known_.still_.material(other), material);
  });
  return id ? *id : SceneFilter::add_material(material, name);
}

}  // namespace motu
