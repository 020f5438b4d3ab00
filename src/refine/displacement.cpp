// A *point* is all the vertices at one position, and a *side* those of a point that share a normal: a smooth point has
// one side, and the corner of a cube three. Both go by the number of their first vertex.
#include "refine/displacement.h"

#include <algorithm>
#include <numeric>

#include "refine/corner_coordinates.h"
#include "refine/edge_splitting.h"
#include "refine/parallel.h"
#include "refine/weld.h"

namespace motu {
namespace {

using Indices = std::vector<std::uint32_t>;
constexpr Vec3f zero{0, 0, 0};
constexpr float cos_same_normal = 0.9994f;  // 2 degrees.
constexpr float cos_smooth_fold = 0.64f;    // 50 degrees.

Vec3f unit_or_zero(const Vec3d& v) { return std::isnormal(length(v)) ? normalize(v).as<float>() : zero; }

template <class Values>
auto at_key(Values& values, const OwnedMesh& mesh, int key) {
  const std::size_t count = mesh.positions.size() / mesh.keys;
  return std::span(values).subspan(count * key, count);
}

Vec3f triangle_normal(std::span<const Vec3f> positions, const std::uint32_t* corners) {
  const Vec3d a = positions[corners[0]].as<double>();
  return unit_or_zero(cross(positions[corners[1]].as<double>() - a, positions[corners[2]].as<double>() - a));
}

/// Sets each normal to the plain mean over its side's triangles, as pbrt-v4 does. `clockwise` may be empty.
void compute_normals(const OwnedMesh& mesh, int key, const Indices& sides, const std::vector<std::uint8_t>& clockwise,
                     std::span<Vec3f> normals) {
  const std::span positions = at_key(mesh.positions, mesh, key);
  std::vector<Vec3f> sums(normals.size(), zero);
  for (std::size_t t = 0; t < mesh.indices.size() / 3; ++t) {
    const Vec3f normal = triangle_normal(positions, &mesh.indices[3 * t]);
    for (int i = 0; i < 3; ++i)
      sums[sides[mesh.indices[3 * t + i]]] += !clockwise.empty() && clockwise[t] ? -normal : normal;
  }
  for_each_index(normals.size(), [&](std::size_t v) { normals[v] = unit_or_zero(sums[sides[v]].as<double>()); });
}

/// A vertex without a normal is a side of its own.
Indices find_sides(const Indices& points, std::span<const Vec3f> normals, float min_cosine) {
  Indices sides(points.size()), first(points.size(), no_index), next(points.size(), no_index);
  for (std::uint32_t v = 0; v < points.size(); ++v) {
    sides[v] = v;
    if (normals[v] == zero) continue;
    std::uint32_t* side = &first[points[v]];
    while (*side != no_index && dot(normals[*side], normals[v]) < min_cosine) side = &next[*side];
    if (*side == no_index) *side = v;
    sides[v] = *side;
  }
  return sides;
}

/// Gives each position a unit normal: the mesh's own, or else a smooth one but at folds between unshared vertices.
/// Vertices that no triangle uses get zero.
void complete_normals(OwnedMesh& mesh) {
  const std::size_t vertices = mesh.view().vertex_count(), given = mesh.normals.size();
  std::vector<std::uint8_t> used(vertices);
  for (const std::uint32_t index : mesh.indices) used[index] = true;
  mesh.normals.resize(mesh.positions.size(), zero);
  // Normals that are given once hold for every key.
  for (std::size_t i = given; given && i < mesh.normals.size(); ++i) mesh.normals[i] = mesh.normals[i - given];
  bool complete = true;
  for (int key = 0; key < mesh.keys; ++key) {
    const std::span normals = at_key(mesh.normals, mesh, key);
    for_each_index(vertices,
                   [&](std::size_t v) { normals[v] = used[v] ? unit_or_zero(normals[v].as<double>()) : zero; });
    for (std::size_t v = 0; v < vertices; ++v) complete &= !used[v] || normals[v] != zero;
  }
  if (complete) return;

  Indices sides(vertices);
  std::iota(sides.begin(), sides.end(), 0);
  std::vector<Vec3f> computed(vertices);
  compute_normals(mesh, 0, sides, {}, computed);
  sides = find_sides(weld(mesh.positions, mesh.keys), computed, cos_smooth_fold);
  for (int key = 0; key < mesh.keys; ++key) {
    compute_normals(mesh, key, sides, {}, computed);
    const std::span normals = at_key(mesh.normals, mesh, key);
    for (std::size_t v = 0; v < vertices; ++v)
      if (normals[v] == zero) normals[v] = computed[v];
  }
}

/// The texture at each point: the mean over its vertices, which differ on a seam.
std::vector<float> sample_heights(const Mesh& mesh, const Indices& points, TextureId texture,
                                  const HeightTextures& textures) {
  const CornerCoordinates coordinates(mesh);
  // The side of a square of twice a triangle's area.
  const auto spacing = [](const Vec2f& a, const Vec2f& b, const Vec2f& c) {
    return std::sqrt(std::abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)));
  };
  struct Around {
    std::uint32_t first_corner = 0;
    float triangles = 0, spacing = 0;
  };
  std::vector<Around> around(points.size());
  for (std::uint32_t c = 0; c < mesh.indices.size(); c += 3) {
    const float size = spacing(coordinates.uv(c), coordinates.uv(c + 1), coordinates.uv(c + 2));
    for (std::uint32_t corner = c; corner < c + 3; ++corner) {
      Around& vertex = around[mesh.indices[corner]];
      vertex = {vertex.triangles > 0 ? vertex.first_corner : corner, vertex.triangles + 1, vertex.spacing + size};
    }
  }

  std::vector<float> heights(points.size()), counts(points.size());
  for_each_index(points.size(), [&](std::size_t v) {
    if (around[v].triangles == 0) return;
    const std::uint32_t corner = around[v].first_corner, c = corner - corner % 3;
    const float mean = around[v].spacing / around[v].triangles;
    heights[v] = textures.evaluate(
        texture, {.uv = coordinates.uv(corner),
                  .face_uv = coordinates.face_uv(corner),
                  .spacing = mean,
                  .face_spacing = mesh.face_level ? spacing(coordinates.face_uv(c), coordinates.face_uv(c + 1),
                                                            coordinates.face_uv(c + 2))
                                                  : mean,
                  .face = coordinates.face(corner),
                  .position = mesh.positions[v]});
  });
  textures.throw_if_failed();
  for (std::size_t v = 0; v < points.size(); ++v) {
    if (around[v].triangles == 0) continue;
    float& mean = heights[points[v]];
    mean += (heights[v] - mean) / ++counts[points[v]];
  }
  return heights;
}

/// A point with several sides goes along the mitre between them, so that each side rises by the height. At a fold of
/// over 120 degrees the mitre shrinks again, rather than make a spike.
void move_points(std::span<Vec3f> positions, std::span<const Vec3f> normals, const Indices& points,
                 const Indices& sides, const std::vector<float>& heights) {
  std::vector<Vec3f> sums(points.size(), zero);
  std::vector<float> counts(points.size());
  for (std::size_t v = 0; v < points.size(); ++v) {
    if (sides[v] != v || normals[v] == zero) continue;
    sums[points[v]] += normals[v];
    ++counts[points[v]];
  }
  for_each_index(points.size(), [&](std::size_t v) {
    const std::uint32_t point = points[v];
    const Vec3f mean = sums[point] / std::max(counts[point], 1.f);
    positions[v] += mean * (heights[point] / std::max(dot(mean, mean), 0.25f));
  });
}

}  // namespace

void displace(OwnedMesh& mesh, const Displacement& displacement, const Matrix3<double>& metric,
              const HeightTextures& textures) {
  complete_normals(mesh);
  if (displacement.edge_length > 0) split_long_edges(mesh, metric, displacement.edge_length);

  const Indices points = weld(mesh.positions, mesh.keys);
  const Indices sides = find_sides(points, at_key(mesh.normals, mesh, 0), cos_same_normal);
  std::vector<float> heights = sample_heights(mesh.view(), points, displacement.height, textures);
  for (float& height : heights) height = height * displacement.scale + displacement.offset;

  std::vector<std::uint8_t> clockwise(mesh.indices.size() / 3);  // As seen from the front, which must stay the front.
  for_each_index(clockwise.size(), [&](std::size_t t) {
    const std::uint32_t* corners = &mesh.indices[3 * t];
    const Vec3f front = mesh.normals[corners[0]] + mesh.normals[corners[1]] + mesh.normals[corners[2]];
    clockwise[t] = dot(triangle_normal(mesh.positions, corners), front) < 0;
  });
  for (int key = 0; key < mesh.keys; ++key) {
    const std::span normals = at_key(mesh.normals, mesh, key);
    move_points(at_key(mesh.positions, mesh, key), normals, points, sides, heights);
    compute_normals(mesh, key, sides, clockwise, normals);
  }
}

}  // namespace motu
