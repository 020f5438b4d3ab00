// The sky: a constant plus any number of maps.
#pragma once
#include "math/sphere_maps.h"
#include "packed/light_records.h"
#include "shading/lights/light_sample.h"

namespace motu::inline MOTU_TARGET {

/// The cell that holds `place`, counted in cells, among `count`. NaN gives some cell.
MOTU_FN Int cell_at(Float place, int count) { return clamp(to_int(place), 0, count - 1); }

struct CellSample {
  Int cell;
  Float place;    ///< From 0 to 1, across all cells.
  Float density;  ///< Of `place`.
};

/// Inverts the distribution in `row` of `cdfs`. The guide (Chen and Asau 1974) leaves about one step of a binary
/// search, and unlike an alias table it keeps the points stratified.
MOTU_FN CellSample sample_cells(const float* cdfs, const std::uint32_t* guides, int count, Int row, Float u,
                                Mask active) {
  const auto cells = static_cast<float>(count);
  const UInt guide = gather(guides, row * count + cell_at(u * cells, count), active);
  const Int cdf = row * (count + 1);
  Int first = as_int(guide & 0xffffu), last = as_int(guide >> 16);
  for (Mask open = first < last; any(open); open = first < last) {
    const Int middle = (first + last + 1) >> 1;
    const Mask reached = gather(cdfs, cdf + middle, open) <= u;
    first = select(open & reached, middle, first);
    last = select(open & !reached, middle - 1, last);
  }
  const Float start = gather(cdfs, cdf + first, active), share = gather(cdfs + 1, cdf + first, active) - start;
  return {first, (to_float(first) + (u - start) / share) * (1 / cells), share * cells};
}

/// Before the map's `scale`. `index` counts the border too.
MOTU_FN Color map_texel(const EnvironmentTable& sky, const EnvironmentMapRecord& map, Int index, Mask active) {
  const std::uint32_t* words = sky.texels + map.texels;
  if (map.compact) {
    const UInt word = gather(words, index, active);
    const Color roots{to_float(as_int(word >> 21)), to_float(as_int((word >> 10) & 2047u)),
                      to_float(as_int(word & 1023u))};
    return roots * roots;
  }
  return {as_float(gather(words, index * 3, active)), as_float(gather(words + 1, index * 3, active)),
          as_float(gather(words + 2, index * 3, active))};
}

/// Bilinear, at a point of the unit square.
MOTU_FN Color map_radiance(const EnvironmentTable& sky, const EnvironmentMapRecord& map, const Vec2& uv, Mask active) {
  const auto texel = [&](Int index) { return map_texel(sky, map, index, active); };
  // Half a texel back to the centres, and one forward over the border.
  const Float x = uv.x * static_cast<float>(map.width) + 0.5f, y = uv.y * static_cast<float>(map.height) + 0.5f;
  const Int column = cell_at(x, map.width + 1), row = cell_at(y, map.height + 1);
  const Float right = saturate(x - to_float(column)), down = saturate(y - to_float(row));
  const Int above = row * (map.width + 2) + column, below = above + (map.width + 2);
  return lerp(lerp(texel(above), texel(above + 1), right), lerp(texel(below), texel(below + 1), right), down) *
         broadcast(map.scale);
}

/// Turns a density on the map's square into the sky's density in world solid angle. `direction` is the unit direction
/// in the map's space, and `stretch` the length there of a unit world direction.
MOTU_FN Float map_pdf(const EnvironmentMapRecord& map, Float density, const Vec3& direction, Float stretch) {
  const Float steradians =
      map.equal_area ? Float(4 * pi) : (2 * pi * pi) * sqrt(max(sqr(direction.x) + sqr(direction.y), 1e-16f));
  return density * map.probability / (steradians * sqr(stretch) * stretch);
}

struct EnvironmentValue {
  Color radiance;
  Float pdf;  ///< Of `sample_light`; 0 where the sky is left to BSDF rays.
};

/// Adds one map's part in the active lanes.
MOTU_FN void add_map(const EnvironmentTable& sky, const EnvironmentMapRecord& map, const Vec3& world_direction,
                     Mask active, EnvironmentValue& sum) {
  if (none(active)) return;
  const Vec3 stretched = map.map_from_world.as<Float>() * world_direction;
  const Float stretch = length(stretched);
  const Vec3 direction = stretched / stretch;
  const Vec2 uv = map.equal_area ? equal_area_from_direction(direction) : lat_long_from_direction(direction);
  sum.radiance = select(active, sum.radiance + map_radiance(sky, map, uv, active), sum.radiance);
  if (map.probability == 0) return;

  const Int cell = cell_at(uv.y * static_cast<float>(map.rows), map.rows) * map.columns +
                   cell_at(uv.x * static_cast<float>(map.columns), map.columns);
  const Float density = gather(sky.floats + map.densities, cell, active);
  sum.pdf = select(active, sum.pdf + map_pdf(map, density, direction, stretch), sum.pdf);
}

/// What a ray that leaves the scene in the unit `direction` sees. Zero in inactive lanes.
MOTU_FN EnvironmentValue environment(const LightTable& lights, const Vec3& direction, Mask active) {
  const EnvironmentTable& sky = lights.sky;
  EnvironmentValue sum{select(active, broadcast(sky.constant), splat(0.f)), 0.f};
  for (int i = 0; i < sky.map_count; ++i) add_map(sky, sky.maps[i], direction, active, sum);
  return sum;
}

MOTU_FN LightSample sample_environment(const EnvironmentTable& sky, Float u_pick, const Vec2& u, Mask active) {
  const LightChoice choice =
      choose_by_weight(sky.map_count, u_pick, [&](int i) -> Float { return sky.maps[i].probability; });
  active = active & (choice.probability > 0.f);
  Vec3 world_direction{0.f, 0.f, 1.f};
  EnvironmentValue sum{broadcast(sky.constant), 0.f};
  for (int i = 0; i < sky.map_count; ++i) {
    const EnvironmentMapRecord& map = sky.maps[i];
    const Mask chosen = active & (choice.index == i);
    if (none(chosen)) continue;
    const float* cdfs = sky.floats + map.cdfs;
    const std::uint32_t* guides = sky.guides + map.guides;
    const CellSample y = sample_cells(cdfs, guides, map.rows, 0, u.y, chosen);
    const CellSample x = sample_cells(cdfs + map.rows + 1, guides + map.rows, map.columns, y.cell, u.x, chosen);
    const Vec2 uv{x.place, y.place};
    const Vec3 direction = map.equal_area ? direction_from_equal_area(uv) : direction_from_lat_long(uv);
    const Vec3 stretched = map.world_from_map.as<Float>() * direction;
    const Float per_length = 1.f / length(stretched);
    world_direction = select(chosen, stretched * per_length, world_direction);
    sum.radiance = select(chosen, sum.radiance + map_radiance(sky, map, uv, chosen), sum.radiance);
    sum.pdf = select(chosen, map_pdf(map, x.density * y.density, direction, per_length), sum.pdf);
  }
  for (int i = 0; i < sky.map_count; ++i) add_map(sky, sky.maps[i], world_direction, active & (choice.index != i), sum);
  const Color value = sum.radiance / sum.pdf;
  const Mask valid = active & is_finite(average(value));
  return {world_direction, infinity, value, sum.pdf, valid};
}

}  // namespace motu::inline MOTU_TARGET
