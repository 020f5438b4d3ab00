// Skies, constant or mapped, which add up.
#pragma once
#include "math/sphere_maps.h"
#include "math/warp.h"
#include "packed/light_records.h"
#include "shading/lights/light_sample.h"
#include "shading/lights/portal.h"

namespace motu::inline MOTU_TARGET {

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
MOTU_FN Color map_texel(const EnvironmentTable& sky, const SkyRecord& map, Int index, Mask active) {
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

/// At a point of the unit square.
MOTU_FN Color map_radiance(const EnvironmentTable& sky, const SkyRecord& map, const Vec2& uv, Mask active) {
  const auto texel = [&](Int index) { return map_texel(sky, map, index, active); };
  if (shows_texels(map)) {
    const Int column = cell_at(uv.x * static_cast<float>(map.width), map.width);
    const Int row = cell_at(uv.y * static_cast<float>(map.height), map.height);
    return texel((row + 1) * (map.width + 2) + column + 1) * broadcast(map.scale);
  }
  // Half a texel back to the centres, and one forward over the border.
  const Float x = uv.x * static_cast<float>(map.width) + 0.5f, y = uv.y * static_cast<float>(map.height) + 0.5f;
  const Int column = cell_at(x, map.width + 1), row = cell_at(y, map.height + 1);
  const Float right = saturate(x - to_float(column)), down = saturate(y - to_float(row));
  const Int above = row * (map.width + 2) + column, below = above + (map.width + 2);
  return lerp(lerp(texel(above), texel(above + 1), right), lerp(texel(below), texel(below + 1), right), down) *
         broadcast(map.scale);
}

/// Turns a density on the map's square into one in world solid angle, times the sky's weight. `direction` is the unit
/// direction in the map's space, and `stretch` the length there of a unit world direction.
MOTU_FN Float map_pdf(const SkyRecord& map, Float density, const Vec3& direction, Float stretch) {
  const Float steradians =
      map.equal_area ? Float(4 * pi) : (2 * pi * pi) * sqrt(max(sqr(direction.x) + sqr(direction.y), 1e-16f));
  return density * map.weight / (steradians * sqr(stretch) * stretch);
}

struct EnvironmentValue {
  Color radiance;
  Float pdf;  ///< Of `sample_light`; 0 where the sky is left to BSDF rays.
};

/// Returns the active lanes whose rays leave through the sky's portal, and adds their densities times its weight.
[[gnu::noinline]] MOTU_FN Mask pass_portal(const EnvironmentTable& table, const SkyRecord& sky, const Position& origin,
                                           const Vec3& world_direction, Mask active, Float& pdf) {
  const PortalRecord& portal = sky.portal;
  const Vec3 corner = portal_corner(portal, origin), direction = portal.portal_from_world.as<Float>() * world_direction;
  active = active & leaves_through(portal, corner, direction);
  if (sky.weight == 0 || none(active)) return active;
  const Float density = PortalWindow(table, portal, corner, active).density(portal_place(portal, direction));
  const Float own = min(density / portal_steradians(portal, direction), float{max_light_pdf});
  pdf = select(active & (own > 0.f), pdf + own * sky.weight, pdf);
  return active;
}

/// Adds one sky's part in the active lanes. The density is still to be divided by the skies' whole weight.
MOTU_FN void add_sky(const EnvironmentTable& table, const SkyRecord& sky, const Position& origin,
                     const Vec3& world_direction, Mask active, EnvironmentValue& sum) {
  if (sky.portal.cells > 0) active = pass_portal(table, sky, origin, world_direction, active, sum.pdf);
  if (none(active)) return;
  if (sky.width == 0) {
    sum.radiance = select(active, sum.radiance + broadcast(sky.scale), sum.radiance);
    return;
  }
  const Vec3 stretched = sky.map_from_world.as<Float>() * lookup_direction(sky, world_direction);
  const Float stretch = length(stretched);
  const Vec3 direction = stretched / stretch;
  const Vec2 uv = sky.equal_area ? equal_area_from_direction(direction) : lat_long_from_direction(direction);
  sum.radiance = select(active, sum.radiance + map_radiance(table, sky, uv, active), sum.radiance);
  if (sky.weight == 0 || sky.portal.cells > 0) return;

  const Int cell = cell_at(uv.y * static_cast<float>(sky.rows), sky.rows) * sky.columns +
                   cell_at(uv.x * static_cast<float>(sky.columns), sky.columns);
  const Float density = gather(table.floats + sky.densities, cell, active);
  sum.pdf = select(active, sum.pdf + map_pdf(sky, density, direction, stretch), sum.pdf);
}

MOTU_FN Float sky_weight(const SkyRecord& sky, UInt channels) {
  return select(are_linked(channels, sky.channels), Float(sky.weight), Float(0.f));
}

MOTU_FN Float whole_sky_weight(const EnvironmentTable& table, UInt channels) {
  Float sum = 0.f;
  for (int i = 0; i < table.count; ++i) sum += sky_weight(table.skies[i], channels);
  return sum;
}

/// What a ray that leaves the scene in the unit `direction` sees. Zero in inactive lanes.
MOTU_FN EnvironmentValue environment(const LightTable& lights, const Vec3& direction, const Arrival& arrival,
                                     Mask active) {
  const EnvironmentTable& table = lights.sky;
  EnvironmentValue sum{splat(0.f), 0.f};
  for (int i = 0; i < table.count; ++i) {
    const SkyRecord& sky = table.skies[i];
    add_sky(table, sky, arrival.origin, direction, active & sees_light(arrival, sky.rules, sky.channels), sum);
  }
  if (any(sum.pdf > 0.f)) sum.pdf = share_of(sum.pdf, whole_sky_weight(table, arrival.channels));
  return sum;
}

struct SkySample {
  Vec3 direction;
  EnvironmentValue value;  ///< As `add_sky` gives it.
};

MOTU_FN SkySample sample_map(const EnvironmentTable& table, const SkyRecord& map, const Vec2& u, Mask active) {
  const float* cdfs = table.floats + map.cdfs;
  const std::uint32_t* guides = table.guides + map.guides;
  const CellSample y = sample_cells(cdfs, guides, map.rows, 0, u.y, active);
  const CellSample x = sample_cells(cdfs + map.rows + 1, guides + map.rows, map.columns, y.cell, u.x, active);
  const Vec2 uv{x.place, y.place};
  const Vec3 direction = map.equal_area ? direction_from_equal_area(uv) : direction_from_lat_long(uv);
  const Vec3 stretched = map.world_from_map.as<Float>() * direction;
  const Float per_length = 1.f / length(stretched);
  return {stretched * per_length,
          {map_radiance(table, map, uv, active), map_pdf(map, x.density * y.density, direction, per_length)}};
}

/// Only a constant sky without true shadows is sampled, since BSDF rays do not find it.
MOTU_FN SkySample sample_constant(const SkyRecord& sky, const Vec3& normal, const Vec2& u) {
  const Mask both_sides = dot(normal, normal) == 0.f;
  const Vec3 local = sample_cosine_hemisphere(u);
  return {select(both_sides, sample_cone(2.f, u), frame_about(normal).to_world(local)),
          {broadcast(sky.scale), select(both_sides, 0.25f, local.z) * (inv_pi * sky.weight)}};
}

/// Its density is zero outdoors.
[[gnu::noinline]] MOTU_FN SkySample sample_portal(const EnvironmentTable& table, const SkyRecord& sky,
                                                  const Position& origin, const Vec2& u, Mask active) {
  const Vec3 corner = portal_corner(sky.portal, origin);
  active = active & (corner.z > 0.f);
  SkySample sample{portal_direction(sky.portal, PortalWindow(table, sky.portal, corner, active).sample(u)),
                   {splat(0.f), 0.f}};
  add_sky(table, sky, origin, sample.direction, active, sample.value);
  return sample;
}

/// The skies that have true shadows share each sample; any other keeps its samples to itself.
MOTU_FN LightSample sample_environment(const EnvironmentTable& table, const Receiver& receiver, Float u_pick,
                                       const Vec2& u, Mask active) {
  const LightChoice choice =
      choose_by_weight(table.count, u_pick, [&](int i) { return sky_weight(table.skies[i], receiver.channels); });
  active = active & (choice.probability > 0.f);
  Vec3 direction{0.f, 0.f, 1.f};
  EnvironmentValue sum{splat(0.f), 0.f};
  Mask shadowed = false, shared = false;
  for (int i = 0; i < table.count; ++i) {
    const SkyRecord& sky = table.skies[i];
    const Mask chosen = active & (choice.index == i);
    if (none(chosen)) continue;
    const SkySample own = sky.portal.cells > 0 ? sample_portal(table, sky, receiver.position, u, chosen)
                          : sky.width == 0     ? sample_constant(sky, receiver.normal, u)
                                               : sample_map(table, sky, u, chosen);
    if (sky.portal.cells > 0) active = active & ((own.value.pdf > 0.f) | !chosen);
    direction = select(chosen, own.direction, direction);
    sum = {select(chosen, own.value.radiance, sum.radiance), select(chosen, own.value.pdf, sum.pdf)};
    shadowed = shadowed | (chosen & has_rule(sky.rules, casts_shadows));
    shared = shared | (chosen & has_rule(sky.rules, has_true_shadows));
  }
  for (int i = 0; i < table.count; ++i) {
    const SkyRecord& sky = table.skies[i];
    const Mask shares = has_rule(sky.rules, has_true_shadows) & are_linked(receiver.channels, sky.channels);
    add_sky(table, sky, receiver.position, direction, shared & shares & (choice.index != i), sum);
  }
  const Float pdf = sum.pdf / whole_sky_weight(table, receiver.channels);
  const Color value = sum.radiance / pdf;
  const Mask valid = active & is_finite(average(value));
  return {direction, infinity, value, select(shared, pdf, float{infinity}), valid, shadowed, choice.index};
}

}  // namespace motu::inline MOTU_TARGET
