// Filtered lookups in mip-mapped images, each lane in its own.
#pragma once
#include "texture/texels.h"

namespace motu::inline MOTU_TARGET {

MOTU_FN Mask is_in_odd_cell(Float s) { return floor(s) != 2.f * floor(0.5f * s); }

/// What an image or a pattern has beyond `TextureLanes`.
struct ImageLanes : TextureLanes {
  Vec2 uv_scale, uv_offset;
  Int first_level;

  MOTU_FN Int width(Int level) const { return max(as_int((extent & 0xffffu) + 1u) >> level, 1); }
  MOTU_FN Int height(Int level) const { return max(as_int((extent >> 16) + 1u) >> level, 1); }

  /// Always finite.
  MOTU_FN Vec2 map(const Vec2& uv) const {
    const Float s = uv.x * uv_scale.x + uv_offset.x, t = uv.y * uv_scale.y + uv_offset.y;
    return {select(is_finite(s), s, 0.f), select(is_finite(t), t, 0.f)};
  }
};

/// At least one lane must be active.
MOTU_FN ImageLanes read_images(const TextureTable& table, const TextureLanes& textures, Mask active) {
  const std::int32_t first = first_active(textures.id, active);
  if (none(active & (textures.id != first))) {
    const TextureRecord& r = table.records[first];
    return {textures, {r.uv_scale.x, r.uv_scale.y}, {r.uv_offset.x, r.uv_offset.y}, r.first_level};
  }
  const auto read = [&](auto member) { return gather(table.records, member, textures.id, active); };
  return {textures, read(&TextureRecord::uv_scale), read(&TextureRecord::uv_offset), read(&TextureRecord::first_level)};
}

/// The linear value of the texel in column `x` and row `y`, which lie inside `level`.
MOTU_FN Color read_image_texel(const TextureTable& table, const ImageLanes& image, Int level, Int x, Int y,
                               Mask active) {
  const TilePlace place = place_in_tiles(image.width(level), image.number(TextureRecord::log_tile_size_shift), x, y);
  const UInt tiles = gather(table.pool->roots, image.first_root, active);
  const Int slot = gather(table.level_starts, image.first_level + level, active) + place.tile;
  Mask found = active;
  const UInt tile = read_pool(*table.pool, tiles, slot, found);
  return read_texel(table, image, tile, place.texel * image.number(TextureRecord::texel_bytes_shift), found,
                    {0, -1, level, 0, x, y}, active);
}

struct ImagePlace {
  Vec2 st;       ///< Always finite.
  Float texels;  ///< The footprint's width at level 0. What has no image counts as one texel.
};

/// For lanes that have an `ImagePlacement`. A mirrored image is a clamped one, over coordinates that are folded.
[[gnu::noinline]] MOTU_FN ImagePlace place_in_full(const TextureTable& table, const ImageLanes& image,
                                                   const TexturePoint& point, Mask active) {
  const Int placement = gather(table.records, &TextureRecord::placement, image.id, active);
  const auto read = [&](auto member) { return gather(table.placements, member, placement, active); };
  const UInt flags = read(&ImagePlacement::flags);
  const auto has = [&](std::uint32_t flag) { return (flags & flag) != 0u; };
  const auto finite = [](Float s) { return select(is_finite(s), s, 0.f); };
  const auto folded = [&](Float s, std::uint32_t flag) {
    return select(has(flag), 1.f - abs(s - 2.f * floor(0.5f * s) - 1.f), s);
  };
  const Float width = to_float(image.width(0)), height = to_float(image.height(0));

  const Vec2 shear = read(&ImagePlacement::shear), upright = image.map(point.uv);
  Vec2 st{folded(finite(upright.x + point.uv.y * shear.x), ImagePlacement::mirror_u),
          folded(finite(upright.y + point.uv.x * shear.y), ImagePlacement::mirror_v)};
  if (const Mask octahedral = active & has(ImagePlacement::octahedral); any(octahedral)) {
    const Vec2 within{st.x - floor(st.x), st.y - floor(st.y)};
    const Mask turned = is_in_odd_cell(st.x) ^ is_in_odd_cell(st.y);
    st = select(octahedral, select(turned, Vec2{1.f - within.x, 1.f - within.y}, within), st);
  }
  const Float texels = point.footprint * max(sqrt(sqr(image.uv_scale.x) + sqr(shear.x)) * width,
                                             sqrt(sqr(image.uv_scale.y) + sqr(shear.y)) * height);
  const Mask by_face = active & has(ImagePlacement::faces);
  if (none(by_face)) return {st, texels};

  const Int log_across = read(&ImagePlacement::log_faces_across);
  const Int row = point.face >> log_across, column = point.face - (row << log_across);
  const auto within = [&](Int square, Float along) {
    return 0.5f + select(has(ImagePlacement::face_corners), 2.f * to_float(square) + saturate(finite(along)),
                         to_float(square));
  };
  const Vec2 on_face{within(column, point.face_uv.x) / width, 1.f - within(row, point.face_uv.y) / height};
  return {select(by_face, on_face, st), select(by_face, 0.f, texels)};
}

MOTU_FN ImagePlace place_in_image(const TextureTable& table, const ImageLanes& image, const TexturePoint& point,
                                  Mask active) {
  const ImagePlace plain{image.map(point.uv), point.footprint * max(abs(image.uv_scale.x) * to_float(image.width(0)),
                                                                    abs(image.uv_scale.y) * to_float(image.height(0)))};
  const Mask placed = active & image.has(TextureRecord::placed);
  if (none(placed)) return plain;
  const ImagePlace full = place_in_full(table, image, point, placed);
  return {select(placed, full.st, plain.st), select(placed, full.texels, plain.texels)};
}

/// The fractional level whose texels are as wide as the footprint.
MOTU_FN Float level_of_detail(const ImageLanes& image, Float texels) {
  const Float level = log(select(texels > 1.f, min(texels, 0x1p20f), 1.f)) * 1.44269504f;
  return clamp(level, 0.f, to_float(image.number(TextureRecord::last_level_shift)));
}

/// A tap along a row or column of `size` texels, whose centres lie at (i + 1/2) / size. `s` is finite.
template <bool AlongV>
MOTU_FN Tap texel_tap(const ImageLanes& image, Float s, Int size, Float random, Mask exact, bool upper) {
  const Mask repeat = image.has(AlongV ? TextureRecord::repeat_v : TextureRecord::repeat);
  const Mask black = image.has(AlongV ? TextureRecord::black_border_v : TextureRecord::black_border);
  const Float position = select(repeat, s - floor(s), clamp(s, -1.f, 2.f)) * to_float(size);
  const Tap tap =
      choose_tap(select(image.has(TextureRecord::nearest), floor(position), position - 0.5f), random, exact, upper);
  const Mask before = tap.index < 0, outside = before | (tap.index >= size);
  return {select(outside, select(before ^ repeat, Int(0), size - 1), tap.index),
          select(outside & black, 0.f, tap.weight)};
}

/// The trilinear value where `exact`. Elsewhere one of its eight texels, chosen so that the mean is the same
/// (Pharr et al. 2024, "Filtering After Shading With Stochastic Texture Filtering").
MOTU_FN Color filter_image(const TextureTable& table, const ImageLanes& image, const TexturePoint& point, Mask exact,
                           Mask active) {
  const auto [st, texels] = place_in_image(table, image, point, active);
  const Float detail = level_of_detail(image, texels);
  const Float level_position = select(image.has(TextureRecord::nearest), floor(detail), detail);
  const Float column_random = leftover(point.random.x, level_position - floor(level_position));

  Color sum = splat(0.f);
  for (int corner = 0; corner < 8 && any(active); ++corner, active = active & exact) {
    const Tap level = choose_tap(level_position, point.random.x, exact, (corner & 4) != 0);
    const Tap x = texel_tap<false>(image, st.x, image.width(level.index), column_random, exact, (corner & 1) != 0);
    const Tap y =
        texel_tap<true>(image, 1.f - st.y, image.height(level.index), point.random.y, exact, (corner & 2) != 0);
    const Float weight = level.weight * x.weight * y.weight;
    const Mask counts = active & (weight > 0.f);
    if (any(counts))
      sum = select(counts, sum + read_image_texel(table, image, level.index, x.index, y.index, counts) * weight, sum);
  }
  return sum;
}

}  // namespace motu::inline MOTU_TARGET
