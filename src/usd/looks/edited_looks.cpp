#include "usd/looks/edited_looks.h"

#include "texture/operands.h"
#include "usd/looks/look_textures.h"

namespace motu::usd {
namespace {

/// Each translation makes the image of a primvar anew, and a scene keeps every image that it has been given.
void keep_equal_image(Texture& texture, const std::vector<Texture>& before) {
  auto* const image = std::get_if<ImageTexture>(&texture);
  if (!image || !image->image) return;
  const auto contents = [](const Image& i) { return std::tie(i.width, i.height, i.channels, i.type, i.texels); };
  for (const Texture& old : before)
    if (const auto* known = std::get_if<ImageTexture>(&old); known && known->image)
      if (contents(*known->image) == contents(*image->image)) image->image = known->image;
}

bool suits_same_shapes(const BoundLook& a, const BoundLook& b) {
  const auto glow = [](const Appearance& appearance) {
    return appearance.emission ? std::optional(std::pair(appearance.emission->radiance, appearance.emission->texture))
                               : std::nullopt;
  };
  const auto height = [](const Appearance& appearance) {
    const Displacement by = appearance.displacement.value_or(Displacement{});
    return std::tuple(by.height, by.scale, by.offset);
  };
  return a.needs == b.needs && a.appearance.alpha == b.appearance.alpha && glow(a.appearance) == glow(b.appearance) &&
         height(a.appearance) == height(b.appearance);
}

/// Whether the texture `id`, or one that it is made of, is among `changes`.
bool is_changed(TextureId id, const Look& look, const std::vector<TextureId>& ids,
                const std::map<TextureId, Texture>& changes) {
  bool found = changes.contains(id);
  const auto place = std::ranges::find(ids, id);
  if (place != ids.end())
    for_each_operand(look.textures[place - ids.begin()],
                     [&](TextureId operand) { found = found || is_changed(operand, look, ids, changes); });
  return found;
}

}  // namespace

EditedLooks::Update EditedLooks::set(LookStore& store, const std::string& key, const Look& given) {
  const auto [found, is_new] = entries_.try_emplace(key);
  Entry& entry = found->second;
  if (is_new && !spare_.empty()) {
    entry = std::move(spare_.back());
    spare_.pop_back();
  }

  Look look = given;
  // As a texture, an alpha can change without its shapes, each of which would also add a texture for a constant.
  if (look.alpha.texture == TextureId::none && look.alpha.value < 1) {
    look.textures.emplace_back(ProductTexture{{Rgb{1, 1, 1} * look.alpha.value}, {{1, 1, 1}}});
    look.alpha = {1, static_cast<TextureId>(look.textures.size() - 1)};
  }
  const auto renumber = [&](TextureId& id) { id = entry.ids[static_cast<std::size_t>(id)]; };
  const auto prepared = [&](std::size_t i) -> const Texture& {
    for_each_operand(look.textures[i], renumber);
    keep_equal_image(look.textures[i], entry.textures);
    return look.textures[i];
  };
  // What is left over is emptied, since it may not fit what it refers to any more.
  look.textures.resize(std::max(look.textures.size(), entry.ids.size()), ProductTexture{});
  std::map<TextureId, Texture> changes;
  for (std::size_t i = 0; i < entry.ids.size(); ++i)
    if (prepared(i) != entry.textures[i]) changes.emplace(entry.ids[i], look.textures[i]);
  if (!changes.empty()) store.set_textures(changes);
  for (std::size_t i = 0; i < entry.ids.size(); ++i) entry.textures[i] = look.textures[i];
  for (std::size_t i = entry.ids.size(); i < look.textures.size(); ++i) {
    entry.ids.push_back(store.add_texture(prepared(i)));
    entry.textures.push_back(look.textures[i]);
  }

  looks::for_each_input(look, renumber);
  const MaterialId material =
      entry.material ? entry.bound.appearance.material : store.add_material(look.material, look.name);
  if (entry.material && !looks::are_equal(look.material, *entry.material)) store.set_material(material, look.material);
  entry.material = look.material;

  BoundLook bound = looks::bound_look(look);
  bound.appearance.material = material;
  const bool moves_vertices = look.displacement && is_changed(look.displacement->height, look, entry.ids, changes);
  const bool outdates_shapes = is_new || moves_vertices || !suits_same_shapes(bound, entry.bound);
  entry.bound = std::move(bound);
  return {entry.bound, outdates_shapes};
}

void EditedLooks::remove(const std::string& key) {
  if (auto node = entries_.extract(key)) spare_.push_back(std::move(node.mapped()));
}

}  // namespace motu::usd
