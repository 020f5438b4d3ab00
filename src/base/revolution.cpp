#include "base/revolution.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "motu/error.h"
#include "motu/scene_sink.h"

namespace motu {
namespace {

using Profile = Revolution::Profile;

double squared_distance_from_axis(const Vec3d& p) { return p.x * p.x + p.y * p.y; }

/// With z counted from `from`, in steps of its distance from `to`.
SquaredRadius squared_radius_along(const Revolution& shape) {
  const auto& [profile, from, to, degrees] = shape;
  const Vec3d step = to - from;
  const double height = std::abs(step.z);
  if (profile == Profile::line) {
    const double sign = std::copysign(1., step.z);
    return {squared_distance_from_axis(step), 2 * sign * (from.x * step.x + from.y * step.y),
            squared_distance_from_axis(from)};
  }
  const double rim = squared_distance_from_axis(to);
  if (profile == Profile::parabola) return {0, rim * height / to.z, rim * from.z / to.z};
  // The second point is the first along the line that tells anything new.
  const Vec3d other = to + step * (to.z + step.z == -to.z ? 3. : 1.);
  const double a = (squared_distance_from_axis(other) - rim) / (other.z * other.z - to.z * to.z);
  return {a * height * height, 2 * a * from.z * height, rim + a * (from.z * from.z - to.z * to.z)};
}

}  // namespace

UnitRevolution::UnitRevolution(const Revolution& given) : Revolution(given) {
  if (!std::isfinite(dot(from, from) + dot(to, to)))
    throw Error("the revolution runs from {} {} {} to {} {} {}; expected finite points", from.x, from.y, from.z, to.x,
                to.y, to.z);
  if (!(degrees >= 0 && degrees <= 360)) throw Error("the revolution turns by {} degrees; expected 0 to 360", degrees);

  const double end = to.z > from.z ? 1 : -1;
  if (profile == Profile::pbrt_hyperbola && from.z == to.z) profile = Profile::line;
  double width = 0, height = std::abs(to.z - from.z), base = from.z;
  if (profile == Profile::circle) {
    width = length(to);
    height = height > 0 ? width : 0;
    base = 0;
    squared_radius = {-1, 0, 1};
  } else if (is_flat()) {
    const double first = squared_distance_from_axis(from), last = squared_distance_from_axis(to);
    width = std::sqrt(std::max(first, last));
    height = first != last ? width : 0;
  } else {
    const SquaredRadius along = squared_radius_along(*this);
    const double crest = std::clamp(-along.b / (2 * along.a), std::min(end, 0.), std::max(end, 0.));
    const double most = std::max({along.at(0), along.at(end), along.a < 0 ? along.at(crest) : 0});
    width = std::sqrt(most);
    squared_radius = {along.a / most, along.b / most, along.c / most};
  }
  if (!(width > 0 && height > 0 && degrees > 0)) {
    given_from_unit = Transform::scale({0, 0, 0});
    return;
  }

  given_from_unit = Transform::translate({0, 0, base}) * Transform::scale({width, width, height});
  for (Vec3d* point : {&from, &to}) *point = {point->x / width, point->y / width, (point->z - base) / height};
  if (profile == Profile::circle) {
    from.z = std::clamp(from.z, -1., 1.);
    to.z = std::clamp(to.z, -1., 1.);
    widest = std::sqrt(squared_radius.at(std::clamp(0., std::min(from.z, to.z), std::max(from.z, to.z))));
  }
  // From here on, x and y give only the direction of u = 0, unless the profile is straight.
  if (profile == Profile::circle || profile == Profile::parabola) {
    from = {1, 0, from.z};
    to = {1, 0, to.z};
  } else if (is_flat()) {
    const Vec3d rim = squared_distance_from_axis(from) > squared_distance_from_axis(to) ? from : to;
    from = rim * length(from);
    to = rim * length(to);
  }
}

RevolvedMesh::RevolvedMesh(const Revolution& revolution) {
  const UnitRevolution unit(revolution);
  const Matrix3<double>& scale = unit.given_from_unit.linear;
  if (scale.determinant() == 0) return;
  const Vec3d &from = unit.from, &to = unit.to;
  const double twist = from.x * to.y - from.y * to.x;
  const bool is_straight = unit.is_flat() || (unit.profile == Profile::line && twist == 0);
  const double step = 2 * std::numbers::pi / (is_straight ? 128 : 64), turn = unit.degrees * std::numbers::pi / 180;
  const double first_angle = std::acos(from.z), last_angle = std::acos(to.z);
  const auto steps_for = [&](double angle) {
    return static_cast<std::uint32_t>(std::max(std::ceil(angle / step), 1.));
  };
  const std::uint32_t columns = steps_for(turn);
  // A straight line that crosses the axis needs a row there.
  const double along_start = dot(from, {from.x - to.x, from.y - to.y, 0});
  const double waist = along_start / squared_distance_from_axis(to - from);
  const bool is_pinched = is_straight && waist > 0 && waist < 1;
  const std::uint32_t rows = is_straight ? 1 + is_pinched
                             : unit.profile == Profile::circle
                                 ? std::max(steps_for(std::abs(last_angle - first_angle)), 4u)
                                 : 16;
  const SquaredRadius& squared = unit.squared_radius;
  for (std::uint32_t row = 0; row <= rows; ++row) {
    double v = is_pinched && row == 1 ? waist : static_cast<double>(row) / rows;
    double z = unit.profile == Profile::circle ? std::cos(std::lerp(first_angle, last_angle, v)) : to.z * v;
    if (unit.profile == Profile::parabola) {  // Even steps of the radius follow it better.
      const auto radius_at = [&](double height) { return std::sqrt(std::max(squared.at(height), 0.)); };
      z = (std::pow(std::lerp(radius_at(0), radius_at(to.z), v), 2) - squared.c) / squared.b;
      v = z / to.z;
    }
    // At a tip, the direction is the one that the line has next to it.
    const Vec3d on_line = from + (to - from) * v, beside = from + (to - from) * (v + (row == 0 ? 1e-6 : -1e-6));
    const Vec3d& start = squared_distance_from_axis(on_line) > 1e-24 ? on_line : beside;
    const double radius = std::sqrt(is_straight ? squared_distance_from_axis(on_line) : std::max(squared.at(z), 0.));
    const double sign = to.z > from.z ? 1 : -1;
    const double out = unit.is_flat() ? 0 : is_straight ? std::sqrt(squared_distance_from_axis(start)) : radius;
    const double up = unit.is_flat() ? length(from) - length(to) : -sign * squared.slope(is_straight ? start.z : z) / 2;
    for (std::uint32_t column = 0; column <= columns; ++column) {
      const double u = static_cast<double>(column) / columns;
      const double angle = std::atan2(start.y, start.x) + (column == columns && unit.degrees == 360 ? 0 : u * turn);
      const double x = std::cos(angle), y = std::sin(angle);
      positions_.push_back(unit.given_from_unit.point({radius * x, radius * y, z}).as<float>());
      const Vec3d normal{sign * out * x / scale.x.x, sign * out * y / scale.x.x, up / scale.z.z};
      normals_.push_back(normalize(normal).as<float>());
      uvs_.push_back({static_cast<float>(u), static_cast<float>(v)});
    }
  }
  append_grid(indices_, 0, columns, rows);
}

double area_of(const Mesh& mesh, const Matrix3<double>& linear) {
  double area = 0;
  for (std::size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
    const auto corner = [&](int k) { return mesh.positions[mesh.indices[i + k]].as<double>(); };
    area += length(cross(linear * (corner(1) - corner(0)), linear * (corner(2) - corner(0)))) / 2;
  }
  return area;
}

void append_grid(std::vector<std::uint32_t>& indices, std::uint32_t first, std::uint32_t quads_in_row,
                 std::uint32_t rows_of_quads) {
  for (std::uint32_t row = 0; row < rows_of_quads; ++row) {
    for (std::uint32_t column = 0; column < quads_in_row; ++column) {
      const std::uint32_t low = first + row * (quads_in_row + 1) + column, high = low + quads_in_row + 1;
      indices.insert(indices.end(), {low, low + 1, high + 1, low, high + 1, high});
    }
  }
}

void SceneSink::add_as_mesh(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                            const Appearance& appearance) {
  Appearance exact = appearance;
  exact.tangent_rule = TangentRule::of_uvs;
  add_mesh(parent, RevolvedMesh(revolution).view(), parent_from_revolution, exact);
}

}  // namespace motu
