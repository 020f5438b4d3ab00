// Reading texels from the tile pool, which takes no lock and writes nothing, and choosing among them.
#pragma once
#include <atomic>

#include "math/math.h"
#include "texture/tile_places.h"

namespace motu::inline MOTU_TARGET {

/// Where a surface is in the world: of plain numbers, or of lanes.
template <class F>
struct WorldPoint {
  Vector3<F> coarse, fine;  ///< The position.
  Vector3<F> normal;        ///< Of the geometry, unit length, to the front unless vertex normals say otherwise.
};

struct TexturePoint {
  Vec2 uv;
  Float footprint;  ///< The ray cone's width in uv units; may be 0, huge or NaN.
  Vec2 random;      ///< Uniform in [0, 1), for stochastic filtering.
  // The same for Ptex.
  Int face;
  Vec2 face_uv;
  Float face_footprint;
  // For solid and projected textures.
  const WorldPoint<Float>* world = nullptr;  ///< Borrowed. None stands for each texture's own origin.
  Float world_footprint = 0.f;
};

/// What every lookup needs of each lane's `TextureRecord`.
struct TextureLanes {
  Int id;
  UInt flags;
  Float scale;
  UInt extent;
  Int first_root, first_decode;

  MOTU_FN Mask has(std::uint32_t flag) const { return (flags & flag) != 0u; }
  MOTU_FN Int number(int shift) const { return as_int(flags >> shift & ((1u << TextureRecord::number_bits) - 1)); }
};

MOTU_FN TextureLanes read_texture(const TextureTable& table, std::int32_t texture) {
  const TextureRecord& r = table.records[texture];
  return {texture, r.flags, r.scale, r.extent, r.first_root, r.first_decode};
}

/// At least one lane must be active.
MOTU_FN TextureLanes read_textures(const TextureTable& table, Int texture, Mask active) {
  const std::int32_t first = first_active(texture, active);
  if (none(active & (texture != first))) return read_texture(table, first);
  const auto read = [&](auto member) { return gather(table.records, member, texture, active); };
  const UInt flags = read(&TextureRecord::flags);
  const bool usual = none(active & ((flags & TextureRecord::usual) == 0u));
  return {texture,
          flags,
          usual ? Float(1.f) : read(&TextureRecord::scale),
          read(&TextureRecord::extent),
          read(&TextureRecord::first_root),
          usual ? Int(0) : read(&TextureRecord::first_decode)};
}

/// A word of `block`. It reads first and asks afterwards, as with a sequence lock: lanes whose block is absent, or may
/// have been overwritten meanwhile, are dropped from `found`, and what they read must not be used.
MOTU_FN UInt read_pool(const TilePoolView& pool, UInt block, Int word, Mask& found) {
  const UInt value = gather(pool.words, as_int((block & pool.line_mask) << 4) + word, found);
#ifdef __CUDA_ARCH__
  const std::uint32_t oldest = pool.oldest;  // A device's copy changes only between kernels.
#else
  std::atomic_thread_fence(std::memory_order_acquire);
  const std::uint32_t oldest = __atomic_load_n(&pool.oldest, __ATOMIC_RELAXED);
#endif
  found = found & (block - oldest <= pool.line_mask);
  return value;
}

/// `TextureMiss` in lanes, but for the texture.
struct MissLanes {
  Int face, record_word, level_x, level_y, x, y;
};

struct TexelWords {
  UInt first, second, third;
};

/// Replaces the words of the lanes that missed. The host hands over the words themselves, so a lookup gets on however
/// soon its block is evicted. This is the only part of a lookup that a device cannot run.
[[gnu::noinline]] MOTU_FN void load_missing([[maybe_unused]] const TextureTable& table, [[maybe_unused]] Int texture,
                                            [[maybe_unused]] const MissLanes& miss, Mask missed, TexelWords& words) {
  std::uint32_t loaded[3][lane_count] = {};
#ifndef __CUDA_ARCH__
  const Int lanes[] = {
      select(missed, texture, Int(-1)), miss.face, miss.record_word, miss.level_x, miss.level_y, miss.x, miss.y};
  std::int32_t asked[7][lane_count];
  for (int i = 0; i < 7; ++i) store(asked[i], lanes[i]);
  for (int i = 0; i < lane_count; ++i) {
    if (asked[0][i] < 0) continue;
    std::uint32_t texel[3] = {};
    table.load(table.loader,
               {asked[0][i], asked[1][i], asked[2][i], asked[3][i], asked[4][i], asked[5][i], asked[6][i]}, texel);
    for (int word = 0; word < 3; ++word) loaded[word][i] = texel[word];
  }
#endif
  words = {select(missed, load(loaded[0]), words.first), select(missed, load(loaded[1]), words.second),
           select(missed, load(loaded[2]), words.third)};
}

/// The linear value of the texel at `byte` of `block`, where `found`; in the other active lanes, of the one that `miss`
/// names. Nothing else in the kernels knows how texels are stored.
MOTU_FN Color read_texel(const TextureTable& table, const TextureLanes& texture, UInt block, Int byte, Mask found,
                         const MissLanes& miss, Mask active) {
  const Int component_bytes = texture.number(TextureRecord::component_bytes_shift);
  const Int texel_bytes = texture.number(TextureRecord::texel_bytes_shift);
  const auto word = [&](std::int32_t index) {
    const Mask wanted = found & (texel_bytes > 4 * index);
    if (none(wanted)) return UInt(0u);
    Mask whole = wanted;
    const UInt value = read_pool(*table.pool, block, (byte >> 2) + index, whole);
    found = found & !(wanted ^ whole);
    return value;
  };
  TexelWords words{word(0) >> as_uint((byte & 3) << 3), word(1), word(2)};
  if (const Mask missed = active & !found; any(missed)) load_missing(table, texture.id, miss, missed, words);

  const Mask narrow = component_bytes == 1, coded = active & (component_bytes != 4);
  const UInt code_mask = select(narrow, UInt(0xffu), UInt(0xffffu));
  const auto decode = [&](UInt code, UInt float_bits, Mask wanted) {
    const Int entry = texture.first_decode + as_int(code & code_mask);
    return select(coded, gather(table.decode, entry, wanted & coded), as_float(float_bits));
  };
  const Float red = decode(words.first, words.first, active);
  const Mask colored = active & (texel_bytes != component_bytes);
  if (none(colored)) return splat(red);
  const Float green = decode(select(narrow, words.first >> 8, words.first >> 16), words.second, colored);
  const Float blue = decode(select(narrow, words.first >> 16, words.second), words.third, colored);
  return {red, select(colored, green, red), select(colored, blue, red)};
}

/// One of the two neighbours that linear interpolation blends.
struct Tap {
  Int index;
  Float weight;
};

/// Exact lanes take the neighbour that `upper` says, with its weight. The others choose one with that probability.
MOTU_FN Tap choose_tap(Float position, Float random, Mask exact, bool upper) {
  const Float lower = floor(position), share = position - lower;
  const Mask step = (exact & Mask(upper)) | ((!exact) & (random < share));
  return {to_int(select(step, lower + 1.f, lower)), select(exact, upper ? share : 1.f - share, 1.f)};
}

/// The uniform number that is left of `random` once it has been compared with `share`.
MOTU_FN Float leftover(Float random, Float share) {
  const Mask below = random < share;
  return select(below, random, random - share) / select(below, share, 1.f - share);
}

}  // namespace motu::inline MOTU_TARGET
