// Procedural patterns, and coordinates that come from a point in the world. The shapes and constants are pbrt's.
#pragma once
#include "math/sphere_maps.h"
#include "texture/image_lookup.h"
#include "texture/noise.h"

namespace motu::inline MOTU_TARGET {

MOTU_FN Float one_where(Mask m) { return select(m, Float(1.f), Float(0.f)); }

/// About half of the whole coordinates have a dot near them.
MOTU_FN Mask is_in_dot(const Vec2& st) {
  constexpr float radius = 0.35f, most_shift = 0.5f - radius;
  const Vec2 cell{floor(st.x + 0.5f), floor(st.y + 0.5f)};
  const auto draw = [&](float s, float t) { return noise({cell.x + s, cell.y + t, 0.5f}); };
  const Float x = st.x - (cell.x + most_shift * draw(1.5f, 2.8f)), y = st.y - (cell.y + most_shift * draw(4.5f, 9.8f));
  return (draw(0.5f, 0.5f) > 0.f) & (sqr(x) + sqr(y) < radius * radius);
}

/// A point in a texture's own space.
struct SolidPoint {
  Vec3 position;
  Float footprint;
};

MOTU_FN SolidPoint solid_point(const TextureSpace& space, const TexturePoint& point) {
  if (!point.world) return {broadcast(space.offset), 0.f};
  const Matrix3<Float> linear = space.linear.as<Float>();
  const Vec3 from_origin =
      Position{point.world->coarse, point.world->fine} - Position{broadcast(space.coarse), broadcast(space.fine)};
  // The root mean square of how much the directions along the surface are stretched.
  const Vec3 normal = linear * point.world->normal;
  const Matrix3<float>& m = space.linear;
  const Float stretch = safe_sqrt(0.5f * (dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z) - dot(normal, normal)));
  return {linear * from_origin + broadcast(space.offset), point.world_footprint * stretch};
}

/// `point`, with the uv that a `ProjectedTexture` gives it.
[[gnu::noinline]] MOTU_FN TexturePoint projected(const TextureSpace& space, TexturePoint point) {
  using Kind = ProjectedTexture::Kind;
  const auto [p, footprint] = solid_point(space, point);
  if (space.projection == Kind::planar) {
    point.uv = {p.x, p.y};
    point.footprint = footprint;
    return point;
  }
  const Float per_radius = 1.f / length(p);
  if (space.projection == Kind::spherical) {
    const Vec2 lat_long = lat_long_from_direction(p);
    point.uv = {lat_long.y, lat_long.x};
    point.footprint = footprint * per_radius * (inv_pi / 2);
    return point;
  }
  const Float per_height = space.projection == Kind::cylindrical ? Float(1.f) : per_radius;
  point.uv = {0.5f + atan2(p.y, p.x) * (inv_pi / 2), p.z * per_height};
  point.footprint = footprint * min(per_radius * (inv_pi / 2), per_height);
  return point;
}

/// The colour of marble at `t`, from 0 to 1. It is a chain of cubic Bezier curves, each of which starts one control
/// point later. The curve number `last` goes on to the end.
MOTU_FN Color marble_color(Float t, int last) {
  constexpr Rgb stone{0.58f, 0.58f, 0.6f};
  constexpr Rgb controls[9] = {
      stone, stone, stone, {0.5f, 0.5f, 0.5f}, {0.6f, 0.59f, 0.58f}, stone, stone, {0.2f, 0.2f, 0.33f}, stone};
  Color color = splat(0.f);
  for (int first = 0; first <= last; ++first) {
    const Float along = 6.f * t - static_cast<float>(first), rest = 1.f - along;
    const Rgb* c = controls + first;
    const Color curve = (broadcast(c[0]) * rest + broadcast(c[1]) * (3.f * along)) * sqr(rest) +
                        (broadcast(c[2]) * (3.f * rest) + broadcast(c[3]) * along) * sqr(along);
    color = select(along >= 0.f, curve, color);
  }
  return color * 1.5f;
}

[[gnu::noinline]] MOTU_FN Color evaluate_solid(const TextureSpace& space, const TexturePoint& point, Mask active) {
  using Kind = SolidTexture::Kind;
  const SolidPoint at = solid_point(space, point);
  const Vec3& p = at.position;
  if (space.pattern == Kind::checks)
    return splat(one_where(is_in_odd_cell(p.x) ^ is_in_odd_cell(p.y) ^ is_in_odd_cell(p.z)));

  const auto sum = [&](float scale, Octaves octaves) {
    return fractal_noise(p * scale, at.footprint * (scale * space.blur), octaves, space.pattern == Kind::wrinkled,
                         active);
  };
  if (space.pattern == Kind::windy) return splat(abs(sum(0.1f, {3, 0.5f})) * sum(1, {6, 0.5f}));
  const Float value = sum(1, {space.octaves, space.roughness});
  if (space.pattern == Kind::fbm || space.pattern == Kind::wrinkled) return splat(value);

  const Float turns = (p.y + space.variation * value) * (inv_pi / 2);
  const Float t = saturate(0.5f + 0.5f * sin((2 * pi) * (turns - floor(turns))));
  return marble_color(t, space.pattern == Kind::marble ? 5 : 1);
}

}  // namespace motu::inline MOTU_TARGET
