#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "motu/textures.h"

namespace motu {

/// Where a vertex lies in its textures, and how far apart vertices are there.
struct HeightSample {
  Vec2f uv{0, 0}, face_uv{0, 0};
  float spacing = 0, face_spacing = 0;
  std::uint32_t face = 0;
  Vec3f position{0, 0, 0};  ///< In the mesh's own space.
};

/// Remembers a scene's textures, and compiles those that displacement uses.
class HeightTextures {
 public:
  static constexpr std::uint64_t max_cache_bytes = 256 << 20;

  HeightTextures();
  ~HeightTextures();

  /// `id` is what the next sink calls it.
  void remember(TextureId id, const Texture& texture);
  /// The id for `evaluate`. Throws `Error` if there is no such texture.
  TextureId use(TextureId id);
  /// Call it once, between the last `use` and the first `evaluate`.
  void finish(std::uint64_t cache_bytes);

  /// From any thread.
  float evaluate(TextureId used, const HeightSample& sample) const;
  /// Throws `Error` if an evaluation has met a damaged file.
  void throw_if_failed() const;

 private:
  std::vector<std::optional<Texture>> textures_;
  std::map<TextureId, TextureId> used_;
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;  ///< From the first `use` on.
};

}  // namespace motu
