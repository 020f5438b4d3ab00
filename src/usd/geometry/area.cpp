#include <numbers>

#include "usd/geometry/solids.h"
#include "usd/geometry/triangulation.h"

namespace motu::usd {
namespace {

/// As if it were stretched evenly.
double sphere_area(double radius, const Matrix3<double>& linear) {
  return 4 * std::numbers::pi * radius * radius * std::pow(std::abs(linear.determinant()), 2. / 3);
}

}  // namespace

double area_of(const MeshData& mesh, const Matrix3<double>& linear) {
  const Polygons polygons(mesh);
  std::vector<bool> is_hole(polygons.sizes.size());
  for (const int face : mesh.holes) is_hole[face] = true;
  const Matrix3<double> normal_map = linear.cofactors();
  double area = 0;
  for (std::size_t face = 0; face < polygons.sizes.size(); ++face) {
    const auto point = [&](std::size_t i) {
      return polygons.points[polygons.indices[polygons.first_corner(face) + i]].as<double>();
    };
    Vec3d twice{0, 0, 0};  // Signed, so that a concave face comes out right.
    for (std::size_t i = 2; i < polygons.sizes[face]; ++i) twice += cross(point(i - 1) - point(0), point(i) - point(0));
    if (!is_hole[face]) area += length(normal_map * twice) / 2;
  }
  return area;
}

double area_of(const SolidData& solid, const Matrix3<double>& linear) {
  return solid.kind == SolidData::Kind::sphere ? sphere_area(solid.bottom_radius, linear)
                                               : area_of(mesh_of(solid), linear);
}

double area_of(const PointData& points, const Matrix3<double>& linear) {
  const std::size_t count = points_per_key(points.points, points.keys);
  Diagnostics ignored;
  const ValuesOf<float> widths(points.widths, {}, {1, count, count, count, count}, {ignored, {}});
  double area = 0;
  for (std::size_t i = 0; i < count; ++i)
    area += sphere_area(widths.empty() ? 0.5 : widths[widths.element(i, i, i)] / 2., linear);
  return area;
}

}  // namespace motu::usd
