#include "shading/lights/light_bounds.h"

#include <tbb/parallel_for.h>

#include <cmath>

#include "shading/lights/ball_map.h"
#include "shading/lights/local_lights.h"

namespace motu {
namespace {

using Flag = LocalLightRecord::Flag;

Bounds about(const Vec3d& centre, const Matrix3<double>& axes) {
  const Matrix3<double> rows = axes.transposed();
  const Vec3d half{length(rows.x), length(rows.y), length(rows.z)};
  return {centre - half, centre + half};
}

// Each of these starts from a point that shines every way, and sets `flux` to that for a brightness of 1.

void bound_spot(const SpotLightRecord& spot, LightCluster& bounds) {
  const BallMap map(spot.light_from_world.as<double>().inverse());
  const Vec3d axis = normalize(map.forward.z);
  const double angle = 2 * std::asin(std::min(std::sqrt(spot.outer / 2.0), 1.0));
  bounds.axes = Bounds::at(axis);
  bounds.beam_angle = angle;
  if (!map.is_round()) {
    // A convex cone is within a polygon about it.
    constexpr int sides = 32;
    double least_cosine = angle < half_turn / 2 ? 1 : -1;
    for (int side = 0; side < sides; ++side) {
      const double turn = 2 * half_turn * side / sides, radius = std::tan(angle) / std::cos(half_turn / sides);
      const Vec3d corner = map.forward * Vec3d{radius * std::cos(turn), radius * std::sin(turn), 1};
      least_cosine = std::min(least_cosine, dot(normalize(corner), axis));
    }
    bounds.beam_angle = least_cosine > 0 ? std::acos(least_cosine) : half_turn;
  }
  const double versine = spot.outer - (spot.fourth_power ? 0.8 : 0.5) / spot.per_fade;
  const double widest = 2 * std::pow(std::sin(bounds.beam_angle / 2), 2);
  bounds.flux = 2 * half_turn * std::min(versine / std::pow(length(map.forward.z), 3), widest);
}

void bound_flat(const FlatLightRecord& flat, int flags, LightCluster& bounds) {
  const Vec3d origin = bounds.positions.lower, edge1 = flat.edge1.as<double>(), edge2 = flat.edge2.as<double>();
  if (flags & Flag::disk) {
    bounds.positions = about(origin, {edge1, edge2, {0, 0, 0}});
  } else {
    for (const Vec3d& edge : {edge1, edge2}) bounds.positions.grow(Bounds::at(origin + edge));
  }
  bounds.normals = {};
  bounds.flux = 0;
  for (const Flag side : {Flag::emits_front, Flag::emits_back}) {
    if (!(flags & side)) continue;
    bounds.normals.grow(Bounds::at(flat.normal.as<double>() * (side == Flag::emits_front ? 1. : -1.)));
    bounds.flux += half_turn * flat.area;
  }
}

void bound_deforming(std::span<const TriangleKeyRecord> keys, int flags, LightCluster& bounds) {
  const Vec3d origin = bounds.positions.lower;
  bounds.positions = {};
  // Between two keys the normal is a quadratic Bezier curve, within the hull of three normals.
  Bounds normals;
  double area = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    for (const Vec3f& corner : {keys[i].a, keys[i].b, keys[i].c})
      bounds.positions.grow(Bounds::at(origin + corner.as<double>()));
    const auto normal = [](const TriangleKeyRecord& one, const TriangleKeyRecord& other) {
      return cross(one.b.as<double>() - one.a.as<double>(), other.c.as<double>() - other.a.as<double>());
    };
    const TriangleKeyRecord &key = keys[i], &next = keys[std::min(i + 1, keys.size() - 1)];
    for (const Vec3d& control : {normal(key, key), (normal(key, next) + normal(next, key)) * 0.5}) {
      if (length(control) > 0) normals.grow(Bounds::at(normalize(control)));
      area += length(control) / (4.0 * static_cast<double>(keys.size()));
    }
  }
  const bool two_sided = flags & Flag::emits_back;
  if (!two_sided) bounds.normals = normals;
  bounds.flux = half_turn * area * (two_sided ? 2 : 1);
}

void bound_sphere(const SphereLightRecord& sphere, LightCluster& bounds) {
  const Matrix3<double> axes = sphere.world_from_ball.as<double>() * double{sphere.radius}, faces = axes.cofactors();
  bounds.positions = about(bounds.positions.lower, axes);
  bounds.flux *= half_turn * std::sqrt((dot(faces.x, faces.x) + dot(faces.y, faces.y) + dot(faces.z, faces.z)) / 3);
}

LightCluster bounds_of(const LightTable& table, const LocalLightRecord& light) {
  const EmitterRecord& emitter = table.emitters[light.emitter];
  LightCluster bounds{.positions = Bounds::at(light.coarse.as<double>() + light.fine.as<double>()),
                      .normals = LightCluster::all_directions,
                      .beam_angle = half_turn,
                      .flux = 4 * half_turn,
                      .channels = emitter.channels,
                      .shared_channels = emitter.channels};
  if (light.flags & Flag::deforms) {
    const std::size_t keys = light.flags >> LocalLightRecord::keys_shift;
    bound_deforming({table.triangle_keys + light.shape, keys}, light.flags, bounds);
  } else if (light.flags & (Flag::triangle | Flag::disk)) {
    bound_flat(table.flats[light.shape], light.flags, bounds);
  } else if (light.flags & Flag::sphere) {
    bound_sphere(table.spheres[light.shape], bounds);
  } else if (light.flags & Flag::spot) {
    bound_spot(table.spots[light.shape], bounds);
  }
  bounds.flux *= emitter.channels ? average(emitter.radiance) : 0;
  return bounds;
}

/// The share of its brightness that a textured light keeps.
double mean_tint(const LightTable& table, const TextureTable& textures, const LocalLightRecord& light) {
  // The middles of the four quarters of a triangle, or of a sphere's or disk's square.
  constexpr Vec2f quarters[2][4] = {{{0.25f, 0.25f}, {0.75f, 0.25f}, {0.25f, 0.75f}, {0.75f, 0.75f}},
                                    {{1.f / 6, 1.f / 6}, {2.f / 3, 1.f / 6}, {1.f / 6, 2.f / 3}, {1.f / 3, 1.f / 3}}};
  const auto half_width = [](const Vec3f& u, const Vec3f& v) {
    return 0.5f * std::sqrt(0.5f * std::abs(dot(cross(u, v), {1, 1, 1})));
  };
  const EmitterRecord& emitter = table.emitters[light.emitter];
  // Each placement of the light has another part of a solid texture.
  if (is_solid(textures, emitter.texture, true) || is_solid(textures, emitter.alpha_texture, true)) return 1;
  const bool is_triangle = light.flags & Flag::triangle;
  double sum = 0;
  for (const Vec2f& place : quarters[is_triangle]) {
    TexturePoint point{.uv = place, .footprint = 0.5f, .face_uv = place, .face_footprint = 0.5f};
    if (is_triangle) {
      const LightMappingRecord& mapping = table.mappings[light.mapping];
      point = mapped_point(RecordReader(mapping), place);
      point.footprint = half_width(mapping.u, mapping.v);
      point.face_footprint = half_width(mapping.face_u, mapping.face_v);
    }
    sum += average(emitter.radiance * emitter_tint(textures, RecordReader(emitter), point, true, true));
  }
  const double mean = sum / 4 / average(emitter.radiance);
  return std::isfinite(mean) ? mean : 1;
}

/// About the share of its flux that a shaped lamp keeps. Zero only if its cone is closed.
double mean_shaping(const ShapingRecord& shaping, const TextureTable& textures) {
  const double versine = 2 * std::pow(std::sin(shaping.cone_degrees * (1 - shaping.softness / 2) * half_turn / 360), 2);
  const double focused = 2 / (shaping.focus + 2.);
  double share = versine / 2 * (focused + (1 - focused) * average(shaping.focus_tint));
  if (!has_profile(RecordReader(shaping))) return share;

  // A spiral with its points crowded towards the axis, where profiles have their narrow beams.
  constexpr int points = 256;
  const auto whole_versine = static_cast<float>(2 * std::pow(std::sin(shaping.cone_degrees * half_turn / 360), 2));
  double mean = 0;
  for (int i = 0; i < points; ++i) {
    const float out = (static_cast<float>(i) + 0.5f) / points;
    const Vec2 u{sqr(out), std::fmod(static_cast<float>(i) / std::numbers::phi_v<float>, 1.f)};
    const Vec3 leaving = frame_about(shaping.axis).to_world(sample_cone(whole_versine, u));
    mean += average(profile_factor(textures, RecordReader(shaping), leaving, true)) * 2. * out / points;
  }
  return share * (mean > 0 ? mean : 1e-3);
}

}  // namespace

std::vector<LightLeaf> bound_lights(const LightTable& lights, const TextureTable& textures, std::int32_t first,
                                    std::int32_t end, bool in_world) {
  std::vector<LightLeaf> leaves(end - first);
  std::vector<double> tints(leaves.size(), 1);
  tbb::parallel_for(first, end, [&](std::int32_t i) {
    LightLeaf& leaf = leaves[i - first] = {bounds_of(lights, lights.local[i]), i};
    if ((lights.local[i].flags & Flag::textured) && leaf.bounds.flux > 0)
      tints[i - first] = mean_tint(lights, textures, lights.local[i]);
  });
  // What the lookups miss may still shine, so each triangle keeps a part of its shape's mean.
  for (std::size_t start = 0, stop = 0; start < leaves.size(); start = stop) {
    const LocalLightRecord& light = lights.local[leaves[start].light];
    double sum = 0;
    for (; stop < leaves.size() && lights.local[leaves[stop].light].emitter == light.emitter; ++stop)
      sum += tints[stop];
    const double least = sum > 0 ? sum / static_cast<double>(stop - start) / 16 : 1. / 16;
    for (std::size_t i = start; i < stop; ++i) leaves[i].bounds.flux *= std::max(tints[i], least);
    if (!(lights.emitters[light.emitter].rules & is_shaped)) continue;
    const ShapingRecord& shaping = lights.shapings[light.emitter];
    const double share = mean_shaping(shaping, textures);
    for (LightLeaf& leaf : std::span(leaves).subspan(start, stop - start)) {
      leaf.bounds.flux *= share;
      // A placement may stretch an object, and the cone's angle is in the world.
      if (!in_world) continue;
      leaf.bounds.axes = Bounds::at(shaping.axis.as<double>());
      leaf.bounds.beam_angle = shaping.cone_degrees / 180. * half_turn;
    }
  }
  std::erase_if(leaves, [](const LightLeaf& leaf) { return !(leaf.bounds.flux > 0); });
  return leaves;
}

}  // namespace motu
