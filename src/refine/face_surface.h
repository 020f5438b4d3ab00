#pragma once
#include <opensubdiv/bfr/surface.h>

#include <array>
#include <cstdint>
#include <vector>

#include "motu/vector.h"

namespace motu {

struct SurfacePoint {
  Vec3d value, du, dv;

  /// Zero where the tangents are parallel or vanish.
  Vec3f normal() const {
    const Vec3d across = cross(du, dv);
    const double area = length(across);
    return area > 1e-9 * (dot(du, du) + dot(dv, dv)) ? (across / area).as<float>() : Vec3f{0, 0, 0};
  }
};

/// The limit of positions or uvs over one face of a cage. A *grid* is a quad, or else one of the face's subfaces.
/// In double, what two faces work out for one point rounds to the same floats, so that the builder can weld them.
class FaceSurface {
 public:
  OpenSubdiv::Bfr::Surface<double> surface;

  /// Call it once `surface` is set, with the cage's values.
  template <class Value>
  void prepare(const Value* values) {
    controls_.resize(surface.GetNumControlPoints());
    surface.GetControlPointIndices(controls_.data());
    points_.resize(std::size_t{3} * surface.GetNumPatchPoints());
    double* point = points_.data();
    for (const int control : controls_) {
      const Vec3f value = widened(values[control]);
      for (int axis = 0; axis < 3; ++axis) *point++ = value[axis];
    }
    surface.ComputePatchPoints(points_.data(), 3);

    is_bicubic_ = surface.GetFaceSize() == 4 && (surface.IsRegular() || surface.IsLinear());
    for (int corner = 0; is_bicubic_ && corner < 4; ++corner) {
      const int u = corner & 1, v = corner >> 1;
      const double place[2] = {static_cast<double>(u), static_cast<double>(v)};
      double p[3], du[3], dv[3], duu[3], duv[3], dvv[3];
      surface.Evaluate(place, points_.data(), 3, p, du, dv, duu, duv, dvv);
      columns_[u][v] = vector(p);
      columns_[u][2 + v] = vector(dv);
      columns_[2 + u][v] = vector(du);
      columns_[2 + u][2 + v] = vector(duv);
    }
  }

  SurfacePoint at(std::uint32_t grid, double u, double v) const {
    const double in_grid[2] = {u, v};
    double in_face[2] = {u, v}, p[3], du[3], dv[3];
    if (const auto layout = surface.GetParameterization(); layout.HasSubFaces())
      layout.ConvertNormalizedSubFaceToCoord(static_cast<int>(grid), in_grid, in_face);
    surface.Evaluate(in_face, points_.data(), 3, p, du, dv);
    return {vector(p), vector(du), vector(dv)};
  }

  /// Calls `visit(column, point)` along one row of a grid of `side` by `side` quads, or of the half of one that is a
  /// triangle.
  template <class Visit>
  void for_row(std::uint32_t grid, std::uint32_t row, std::uint32_t side, const Visit& visit) const {
    const double step = 1. / side, v = row * step;
    if (!is_bicubic_) {
      const bool is_triangle = surface.GetParameterization().GetType() == OpenSubdiv::Bfr::Parameterization::TRI;
      const std::uint32_t last = is_triangle ? side - row : side;
      for (std::uint32_t column = 0; column <= last; ++column) visit(column, at(grid, column * step, v));
      return;
    }
    // Most faces are one polynomial, and a row of it costs far less than the same points one by one.
    Hermite along, across;
    for (int i = 0; i < 4; ++i) {
      along[i] = value(columns_[i], v);
      across[i] = slope(columns_[i], v);
    }
    for (std::uint32_t column = 0; column <= side; ++column) {
      const double u = column * step;
      visit(column, SurfacePoint{value(along, u), slope(along, u), value(across, u)});
    }
  }

 private:
  /// A cubic's values at 0 and 1, then its slopes there.
  using Hermite = std::array<Vec3d, 4>;

  static Vec3d value(const Hermite& h, double t) {
    const double s = 1 - t;
    return h[0] * (s * s * (1 + 2 * t)) + h[1] * (t * t * (1 + 2 * s)) + (h[2] * s - h[3] * t) * (s * t);
  }
  static Vec3d slope(const Hermite& h, double t) {
    const double s = 1 - t;
    return (h[1] - h[0]) * (6 * s * t) + h[2] * (s * (1 - 3 * t)) + h[3] * (t * (1 - 3 * s));
  }
  static Vec3d vector(const double (&v)[3]) { return {v[0], v[1], v[2]}; }
  static Vec3f widened(const Vec3f& position) { return position; }
  static Vec3f widened(const Vec2f& uv) { return {uv.x, uv.y, 0}; }

  std::vector<int> controls_;
  std::vector<double> points_;
  bool is_bicubic_ = false;
  std::array<Hermite, 4> columns_{};  ///< Each runs along v. At any v they make a `Hermite` along u.
};

}  // namespace motu
