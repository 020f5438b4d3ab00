// A hit in its own object's space, read with scalar loads.
#pragma once
#include "lanes/lanes.h"
#include "packed/face_coordinates.h"
#include "packed/hit.h"

namespace motu::inline MOTU_TARGET {

constexpr double full_turn = 2 * 3.14159265358979323846;

/// A point and the plane there, in double, on their way out through the instances.
struct LocalSurface {
  Vec3d point;
  Vec3d normal;  ///< Of any length.
  // Along the normal, and times its length, which makes them the same in every space.
  double rounding;         ///< What a new ray must clear.
  double vertex_rounding;  ///< How far apart two copies of the surface may lie.

  /// Octahedral, in the object's space; zero if there are none. They are blended for shading, and the front is theirs.
  std::uint32_t vertex_normals[3];
  Vec2f weights;  ///< Of the last two.

  // These are read only if uvs are needed.
  Vec2f uv;
  Vec3d dpdu, dpdv;

  // These are set only by triangles.
  Vec3f edges[2];                  ///< From the first corner.
  std::uint32_t later_normals[3];  ///< At the next key, of which `later_share` counts.
  float later_share;
  bool has_face_uv;  ///< Otherwise `uv` serves for Ptex.
  Vec2f face_uv, face_per_u, face_per_v;
};

MOTU_FN LocalSurface read_revolution(const RevolutionRecord& shape, const Vec3d& p, bool with_uvs) {
  using Profile = Revolution::Profile;
  const double share = shape.share_at(p), span = double{shape.last} - shape.first;
  const double squared = p.x * p.x + p.y * p.y, half_slope = shape.a * p.z + 0.5 * shape.b;
  const Vec3d heading = shape.heading_at(p, share);
  // Named, because nvcc 13.0 crashes on this choice within the braces below.
  const Vec3d normal = shape.quadric.is_disk ? Vec3d{0, 0, -span} : Vec3d{p.x, p.y, -half_slope} * span;
  LocalSurface surface{p, normal, 0x1p-36, 0};
  if (with_uvs || shape.profile == Profile::pbrt_hyperbola) {
    const double angle = ::atan2(heading.y, heading.x);
    // Rounding may put a point of the first edge just before it.
    const bool wraps = angle < (shape.is_closed ? 0 : -1e-9);
    surface.uv = {static_cast<float>((wraps ? angle + full_turn : angle) / shape.turn), static_cast<float>(share)};
    surface.dpdu = Vec3d{-p.y, p.x, 0} * double{shape.turn};
    if (shape.profile == Profile::circle || shape.profile == Profile::parabola) {
      surface.dpdv = Vec3d{p.x * half_slope / squared, p.y * half_slope / squared, 1} * span;
    } else {
      const Vec3d turned = normalize(heading);
      surface.dpdv = {shape.drift.x * turned.x - shape.drift.y * turned.y,
                      shape.drift.x * turned.y + shape.drift.y * turned.x, shape.quadric.is_disk ? 0 : span};
    }
    if (shape.profile == Profile::circle) {
      const double first = ::acos(double{shape.first}), arc = first - ::acos(double{shape.last});
      surface.uv.y = static_cast<float>((first - ::atan2(::sqrt(squared), p.z)) / arc);
      surface.dpdv = surface.dpdv * (::sqrt(squared) * arc / span);
    }
    if (shape.profile == Profile::pbrt_hyperbola) surface.normal = cross(surface.dpdu, surface.dpdv);
  }
  const double size = length(surface.normal);
  surface.normal = size > 0 ? surface.normal / size : Vec3d{0, 0, 1};  // The tip of a cone has none.
  return surface;
}

MOTU_FN LocalSurface read_quadric(const Hit& hit, bool with_uvs) {
  if (hit.quadric().is_revolution) return read_revolution(hit.revolution(), hit.at, with_uvs);
  const bool is_disk = hit.quadric().is_disk;
  const Vec3d p = is_disk ? hit.at : normalize(hit.at);
  LocalSurface surface{p, is_disk ? Vec3d{0, 0, 1} : p, 0x1p-36, 0};
  if (with_uvs) {
    constexpr double turn = full_turn;
    const double around = ::atan2(p.y, p.x) / turn, radius = ::sqrt(p.x * p.x + p.y * p.y);
    surface.uv = {static_cast<float>(around < 0 ? around + 1 : around),
                  static_cast<float>(is_disk ? 1 - radius : 2 * ::atan2(radius, -p.z) / turn)};
    surface.dpdu = Vec3d{-p.y, p.x, 0} * turn;
    surface.dpdv = is_disk ? -p / radius : Vec3d{-p.z * p.x, -p.z * p.y, radius * radius} * (turn / 2 / radius);
  }
  return surface;
}

/// Coordinates that vary linearly over a triangle.
struct Chart {
  double u, v, u1, v1, u2, v2;  ///< At the first corner, and from there to the other two.

  template <class AtCorner>
  MOTU_FN static Chart of(const AtCorner& at_corner) {
    const Vec2f a = at_corner(0), b = at_corner(1), c = at_corner(2);
    return {a.x, a.y, double{b.x} - a.x, double{b.y} - a.y, double{c.x} - a.x, double{c.y} - a.y};
  }
  MOTU_FN double determinant() const { return u1 * v2 - v1 * u2; }
  MOTU_FN Vec2f at(const Vec3d& weights) const {
    return {static_cast<float>(u + u1 * weights.y + u2 * weights.z),
            static_cast<float>(v + v1 * weights.y + v2 * weights.z)};
  }
  /// The rates along u and v of what changes by `first` and `second` along the two edges.
  MOTU_FN void differentiate(const Vec3d& first, const Vec3d& second, Vec3d& per_u, Vec3d& per_v) const {
    const double reciprocal = 1 / determinant();
    per_u = (first * v2 - second * v1) * reciprocal;
    per_v = (second * u1 - first * u2) * reciprocal;
  }
};

MOTU_FN void read_triangle_uvs(const Hit& hit, const Shape& shape, const Vec3d& at, const Vec3d& ab, const Vec3d& ac,
                               LocalSurface& surface) {
  const Hit::MeshTriangle triangle = hit.mesh_triangle();
  surface.has_face_uv = shape.face_level != Shape::no_grid && shape.uvs != Shape::Uvs::of_face;
  const std::uint32_t face = shape.face_level != Shape::no_grid ? hit.face(shape, triangle.index) : 0;
  Chart chart = Chart::of([&](int k) { return hit.corner_uv(shape, face, k); });
  surface.uv = chart.at(at);
  if (surface.has_face_uv) {
    const Chart in_face =
        Chart::of([&](int k) { return corner_in_face(shape, triangle.index, face, (k + triangle.turn) % 3); });
    if (chart.determinant() == 0) chart = in_face;
    Vec3d per_u, per_v;
    chart.differentiate({in_face.u1, in_face.v1, 0}, {in_face.u2, in_face.v2, 0}, per_u, per_v);
    surface.face_uv = in_face.at(at);
    surface.face_per_u = {static_cast<float>(per_u.x), static_cast<float>(per_u.y)};
    surface.face_per_v = {static_cast<float>(per_v.x), static_cast<float>(per_v.y)};
  }
  chart.differentiate(ab, ac, surface.dpdu, surface.dpdv);
}

MOTU_FN LocalSurface read_triangle(const Hit& hit, const Shape& shape, bool with_uvs) {
  const QuadLeaf& leaf = hit.quads();
  LocalSurface surface{};
  Vec3d corners[3], blending{0, 0, 0};
  if (leaf.deforms) {
    const SegmentTime time(hit.time, leaf.key_count() - 1);
    const float *from = leaf.key_coordinates(hit.object, time.index),
                *to = leaf.key_coordinates(hit.object, time.index + 1);
    surface.later_share = time.s + 0.5f;
    for (int k = 0; k < 3; ++k) {
      const int vertex = leaf.corner(hit.element, k), y = vertex + leaf.vertex_count, z = y + leaf.vertex_count;
      const Vec3f start{from[vertex], from[y], from[z]}, end{to[vertex], to[y], to[z]};
      corners[k] = between_keys(start, end, time).as<double>();
      blending += (absolute((end - start).as<double>()) + absolute(corners[k])) * ::fabs(hit.at[k]);
      if (!shape.has_normals) continue;
      surface.vertex_normals[k] = leaf.normal(hit.object, time.index, vertex);
      surface.later_normals[k] = leaf.normal(hit.object, time.index + 1, vertex);
    }
  } else {
    MOTU_UNROLL
    for (int k = 0; k < 3; ++k) {
      const int vertex = leaf.corner(hit.element, k);
      corners[k] = leaf.vertex(vertex).as<double>();
      if (shape.has_normals) surface.vertex_normals[k] = leaf.normal(hit.object, 0, vertex);
    }
  }
  // A ray that grazes an edge can meet the plane anywhere; see `cross_triangle`.
  const bool inside = dot(absolute(hit.at), {1, 1, 1}) < 1.01;
  const Vec3d at = inside ? hit.at : Vec3d{1. / 3, 1. / 3, 1. / 3};
  const Vec3d ab = corners[1] - corners[0], ac = corners[2] - corners[0];
  surface.point = corners[0] + ab * at.y + ac * at.z;
  surface.normal = cross(ab, ac);
  surface.weights = {static_cast<float>(at.y), static_cast<float>(at.z)};
  surface.edges[0] = ab.as<float>();
  surface.edges[1] = ac.as<float>();
  const Vec3d across = absolute(surface.normal), edges = absolute(ab) + absolute(ac);
  // The first term covers the tracer's float origin, and its own rounding of corners that move. The second covers
  // `cross_triangle`, slivers included.
  surface.rounding = 0x1p-22 * dot(across, absolute(surface.point) + (inside ? blending : Vec3d{0, 0, 0})) +
                     0x1p-38 * dot(across, {1, 1, 1}) * dot(edges, {1, 1, 1});
  surface.vertex_rounding = 0x1p-22 * dot(across, edges);
  if (with_uvs) read_triangle_uvs(hit, shape, at, ab, ac, surface);
  return surface;
}

}  // namespace motu::inline MOTU_TARGET
