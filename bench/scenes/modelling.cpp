#include "scenes/modelling.h"

#include <numbers>

namespace motu::bench {

using std::numbers::pi;

Vec3d Random::direction() {
  const double z = uniform(-1, 1), azimuth = uniform(0, 2 * pi), radius = std::sqrt(1 - z * z);
  return {radius * std::cos(azimuth), radius * std::sin(azimuth), z};
}

void Model::add_grid(int columns, int rows, const std::function<Vec3d(double, double)>& surface) {
  const double du = 0.25 / columns, dv = 0.25 / rows;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const double u = double(column) / columns, v = double(row) / rows;
      const auto here = std::uint32_t(positions_.size()), above = here + columns + 1;
      const Vec3d normal = cross(surface(u + du, v) - surface(u - du, v), surface(u, v + dv) - surface(u, v - dv));
      positions_.push_back(surface(u, v).as<float>());
      normals_.push_back(normalize(normal).as<float>());
      if (row < rows && column < columns)
        indices_.insert(indices_.end(), {here, here + 1, above + 1, here, above + 1, above});
    }
  }
}

void Model::add_ball(int steps, const std::function<Vec3d(const Vec3d&)>& surface) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {-1.0, 1.0}) {
      add_grid(steps, steps, [&](double u, double v) {
        Vec3d point{};
        point[axis] = side;
        point[(axis + 1) % 3] = side * (2 * u - 1);
        point[(axis + 2) % 3] = 2 * v - 1;
        return surface(normalize(point));
      });
    }
  }
}

void Model::add_tube(const Arc& axis, double base_radius, double tip_radius, int sides, int segments) {
  const Vec3d along = normalize(axis.reach);
  const Vec3d x = normalize(cross(along, std::abs(along.y) < 0.9 ? up : Vec3d{1, 0, 0})), y = cross(along, x);
  add_grid(sides, segments, [&](double u, double v) {
    return axis.at(v) + (x * std::cos(2 * pi * u) + y * std::sin(2 * pi * u)) * std::lerp(base_radius, tip_radius, v);
  });
}

void Model::add_blade(const Arc& spine, const Vec3d& across, int segments) {
  add_grid(1, segments, [&](double u, double v) { return spine.at(v) + across * ((u - 0.5) * (1 - 0.8 * v * v)); });
}

void Model::add_leaf(const Arc& midrib, const Vec3d& across, int segments) {
  const Vec3d fold = cross(across, normalize(midrib.reach)) * 0.25;
  add_grid(2, segments, [&](double u, double v) {
    return midrib.at(v) + (across * (u - 0.5) + fold * std::abs(u - 0.5)) * std::sin(pi * (0.05 + 0.92 * v));
  });
}

}  // namespace motu::bench
