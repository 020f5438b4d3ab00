#include "refine/height_textures.h"

#include <algorithm>

#include "motu/error.h"
#include "texture/lookup.h"
#include "texture/operands.h"
#include "texture/texture_store.h"

namespace motu {

struct HeightTextures::Compiled {
  TextureStore store;
  TextureTable table;
};

HeightTextures::HeightTextures() = default;
HeightTextures::~HeightTextures() = default;

void HeightTextures::remember(TextureId id, const Texture& texture) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= textures_.size()) textures_.resize(index + 1);
  textures_[index] = texture;
}

TextureId HeightTextures::use(TextureId id) {
  if (id == TextureId::none) return id;
  if (const auto found = used_.find(id); found != used_.end()) return found->second;
  const auto index = static_cast<std::size_t>(id);
  if (index >= textures_.size() || !textures_[index]) throw Error("there is no texture {}", static_cast<int>(id));
  if (!compiled_) compiled_ = std::make_unique<Compiled>();
  Texture texture = *textures_[index];
  for_each_operand(texture, [&](TextureId& operand) { operand = use(operand); });
  return used_.emplace(id, compiled_->store.add(texture)).first->second;
}

void HeightTextures::finish(std::uint64_t cache_bytes) {
  textures_ = decltype(textures_)();
  if (!compiled_) return;
  compiled_->store.finish();
  compiled_->store.set_memory_limit(std::min(cache_bytes, max_cache_bytes));
  compiled_->table = compiled_->store.table();
}

float HeightTextures::evaluate(TextureId used, const HeightSample& sample) const {
  if (used == TextureId::none) return 0;
  const WorldPoint<Float> world{.coarse = sample.position};
  const TexturePoint point{.uv = {sample.uv.x, sample.uv.y},
                           .footprint = sample.spacing,
                           .random = {0.5f, 0.5f},
                           .face = static_cast<std::int32_t>(sample.face),
                           .face_uv = {sample.face_uv.x, sample.face_uv.y},
                           .face_footprint = sample.face_spacing,
                           .world = &world};
  return evaluate_texture(compiled_->table, static_cast<std::int32_t>(used), point, true, true).x;
}

void HeightTextures::throw_if_failed() const {
  if (compiled_) compiled_->store.throw_if_failed();
}

}  // namespace motu
