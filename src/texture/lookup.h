// The value of any texture.
#pragma once
#include "texture/arithmetic.h"
#include "texture/image_lookup.h"
#include "texture/patterns.h"
#include "texture/ptex/lookup.h"

namespace motu::inline MOTU_TARGET {

/// Of textures that have texels. At least one lane must be active.
MOTU_FN Color evaluate_leaf(const TextureTable& table, const TextureLanes& textures, const TexturePoint& point,
                            bool exact, Mask active) {
  const Mask exact_lanes = Mask(exact) | textures.has(TextureRecord::exact);
  const Mask faces = active & textures.has(TextureRecord::ptex), images = active & !faces;
  Color value = splat(0.f);
  if (any(faces)) value = filter_ptex(table, textures, point, exact_lanes, faces);
  if (any(images))
    value =
        select(images, filter_image(table, read_images(table, textures, images), point, exact_lanes, images), value);
  value = select(textures.has(TextureRecord::average), splat(average(value)), value);
  value = select(textures.has(TextureRecord::luminance), splat(luminance(value)), value) * textures.scale;
  return select(textures.has(TextureRecord::invert), max(splat(1.f) - value, splat(0.f)), value);
}

/// Call it on the host well before a lookup, to hide the wait for a Ptex face's record, and for those beside it, which
/// are often its neighbours.
inline void prefetch_face(const TextureTable& table, std::int32_t texture, std::uint32_t face) {
  if (texture < 0) return;
  const TextureRecord& record = table.records[texture];
  if (!(record.flags & TextureRecord::ptex) || face >= record.extent) return;
  const TilePoolView& pool = *table.pool;
  const std::uint32_t block =
      __atomic_load_n(&pool.roots[record.first_root + (face >> FaceRecord::log_per_block)], __ATOMIC_RELAXED);
  const std::size_t line = (block & pool.line_mask) + face % (1u << FaceRecord::log_per_block);
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(pool.words) + 64 * line;
  for (const int step : {0, 64, -64}) __builtin_prefetch(reinterpret_cast<const void*>(address + step));
}

/// Each lane reads the image of the square that it is in.
[[gnu::noinline]] MOTU_FN Color evaluate_udim(const TextureTable& table, const TextureStep& step, TexturePoint point,
                                              bool exact, Mask active) {
  const ImagePlace place =
      place_in_image(table, read_images(table, read_texture(table, step.texture), active), point, active);
  const std::int32_t* const set = table.udim_tiles + table.records[step.texture].first_level;
  const auto tile_at = [&](const Vec2& square, Mask wanted) {
    const Float index = square.x + 10.f * square.y;
    wanted = wanted & (square.x >= 0.f) & (square.x < 10.f) & (square.y >= 0.f) & (index < static_cast<float>(set[0]));
    return select(wanted, gather(set + 1, to_int(select(wanted, index, 0.f)), wanted), Int(-1));
  };
  Vec2 square{floor(place.st.x), floor(place.st.y)};
  Int tile = tile_at(square, active);
  // A tile keeps its right and top edges if it has no neighbour there: a displaced mesh has vertices on them.
  const Vec2 edge{select((square.x == place.st.x) & (square.x > 0.f), Float(1.f), Float(0.f)),
                  select((square.y == place.st.y) & (square.y > 0.f), Float(1.f), Float(0.f))};
  for (int back = 1; back < 4; ++back) {
    const Mask lost = active & (tile < 0) & (edge.x + edge.y > 0.f);
    if (none(lost)) break;
    square = select(lost,
                    Vec2{floor(place.st.x) - edge.x * static_cast<float>(back & 1),
                         floor(place.st.y) - edge.y * static_cast<float>(back >> 1)},
                    square);
    tile = select(lost, tile_at(square, lost), tile);
  }
  const Mask found = active & (tile >= 0);
  if (none(found)) return broadcast(step.value);
  point.uv = {place.st.x - square.x, place.st.y - square.y};
  point.footprint = place.texels;
  return select(found, evaluate_leaf(table, read_textures(table, tile, found), point, exact, found),
                broadcast(step.value));
}

/// A step that reads uvs. Checks and dots are not filtered: the pixel's own samples average them.
[[gnu::noinline]] MOTU_FN Color evaluate_on_uvs(const TextureTable& table, const TextureStep& step, const Color* slots,
                                                const TexturePoint& point, bool exact, Mask active) {
  using Op = TextureStep::Op;
  if (step.op == Op::udim) return evaluate_udim(table, step, point, exact, active);
  const TextureLanes texture = read_texture(table, step.texture);
  if (step.op == Op::image) return evaluate_leaf(table, texture, point, exact, active);

  Vec2 st = place_in_image(table, read_images(table, texture, active), point, active).st;
  if (step.op == Op::parity) return splat(one_where(is_in_odd_cell(st.x) ^ is_in_odd_cell(st.y)));
  if (step.op == Op::dots) return splat(one_where(is_in_dot(st)));
  if (table.records[step.texture].flags & TextureRecord::repeat) st = {st.x - floor(st.x), st.y - floor(st.y)};
  const auto row = [&](int first) { return lerp(slots[step.operands[first]], slots[step.operands[first + 1]], st.x); };
  return lerp(row(0), row(2), st.y);
}

MOTU_FN Color evaluate_step(const TextureTable& table, const TextureStep& step, const Color* slots,
                            const TexturePoint& point, bool exact, Mask active) {
  using Op = TextureStep::Op;
  const auto in = [&](int operand) -> const Color& { return slots[step.operands[operand]]; };
  switch (step.op) {
    case Op::constant:
      return broadcast(step.value);
    case Op::solid:
      return evaluate_solid(table.spaces[step.space], point, active);
    case Op::facing:
      return splat(point.world ? abs(dot(point.world->normal, broadcast(step.value))) : Float(0.f));
    case Op::image:
    case Op::udim:
    case Op::parity:
    case Op::dots:
    case Op::bilinear:
      if (step.space < 0) return evaluate_on_uvs(table, step, slots, point, exact, active);
      return evaluate_on_uvs(table, step, slots, projected(table.spaces[step.space], point), exact, active);
    case Op::product:
      return in(0) * in(1);
    case Op::mix:
      return in(0) * (1.f - in(2).x) + in(1) * in(2).x;
    case Op::matrix:
      return in(1) * in(0).x + in(2) * in(0).y + in(3) * in(0).z + broadcast(step.value);
    default:
      return {calculate(step.op, in(0).x, in(1).x), calculate(step.op, in(0).y, in(1).y),
              calculate(step.op, in(0).z, in(1).z)};
  }
}

/// Runs one graph's steps in all active lanes.
[[gnu::noinline]] MOTU_FN Color evaluate_graph(const TextureTable& table, const TextureRecord& graph,
                                               const TexturePoint& point, bool exact, Mask active) {
  Color slots[TextureStep::max_slots];
  const TextureStep* const steps = table.steps + graph.first_step;
  for (int i = 0; i < graph.step_count; ++i)
    slots[steps[i].result] = evaluate_step(table, steps[i], slots, point, exact || steps[i].exact, active);
  return slots[steps[graph.step_count - 1].result];
}

/// The lanes whose texture reads `TexturePoint::world`.
MOTU_FN Mask is_solid(const TextureTable& table, Int texture, Mask active) {
  if (!table.has_solids) return false;
  constexpr std::uint32_t both = TextureRecord::graph | TextureRecord::solid;
  return (gather(table.records, &TextureRecord::flags, texture, active & (texture >= 0)) & both) == both;
}

/// Each lane's texture at its point: always finite, and zero where inactive or `texture` names none.
/// The result is noisy, with the filtered value as its mean over `point.random`. `exact` gives that mean itself, at
/// up to eight times the cost: use it for an input that shading is not linear in, such as roughness.
MOTU_FN Color evaluate_texture(const TextureTable& table, Int texture, const TexturePoint& point, Mask active,
                               bool exact = false) {
  active = active & (texture >= 0) & (texture < table.count);
  if (none(active)) return splat(0.f);

  const TextureLanes textures = read_textures(table, texture, active);
  Mask graphs = active & textures.has(TextureRecord::graph);
  const Mask leaves = active & !graphs;
  Color value = any(leaves) ? evaluate_leaf(table, textures, point, exact, leaves) : splat(0.f);
  while (any(graphs)) {
    const std::int32_t graph = first_active(texture, graphs);
    const Mask same = graphs & (texture == graph);
    value = select(same, evaluate_graph(table, table.records[graph], point, exact, same), value);
    graphs = graphs & !same;
  }
  return select(active & is_finite(value.x + value.y + value.z), value, splat(0.f));
}

}  // namespace motu::inline MOTU_TARGET
