#include "usd/lights/lamp_shapes.h"

#include <numbers>

namespace motu::usd {
namespace {

/// Of the unit sphere's image, by the midpoint rule. It is exact for a sphere.
double ellipsoid_area(const Matrix3<double>& linear) {
  constexpr int rings = 128, sectors = 32;
  const Matrix3<double> faces = linear.cofactors();
  double sum = 0;
  for (int sector = 0; sector < sectors; ++sector) {
    const double turn = 2 * std::numbers::pi * (sector + 0.5) / sectors;
    const Vec3d outward = faces.x * std::cos(turn) + faces.y * std::sin(turn);
    for (int ring = 0; ring < rings; ++ring) {
      const double z = (ring + 0.5) / rings;
      sum += length(outward * std::sqrt(1 - z * z) + faces.z * z);
    }
  }
  return 4 * std::numbers::pi * sum / (rings * sectors);
}

}  // namespace

Lamp::Triangles rect_lamp(double width, double height) {
  const auto x = static_cast<float>(width / 2), y = static_cast<float>(height / 2);
  return {{{x, -y, 0}, {-x, -y, 0}, {-x, y, 0}, {x, y, 0}}, {0, 1, 2, 0, 2, 3}, {{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
}

Lamp::Triangles cylinder_lamp(double radius, double length) {
  constexpr std::uint32_t sides = 32;
  constexpr double half_step = std::numbers::pi / sides;
  const double to_corner = radius * half_step / std::sin(half_step);
  Lamp::Triangles tube;
  for (std::uint32_t side = 0; side < sides; ++side) {
    const double turn = 2 * half_step * side;
    for (const double x : {length / 2, -length / 2})
      tube.positions.push_back(Vec3d{x, to_corner * std::cos(turn), to_corner * std::sin(turn)}.as<float>());
    const std::uint32_t own = 2 * side, next = 2 * ((side + 1) % sides);
    tube.indices.insert(tube.indices.end(), {own, own + 1, next + 1, own, next + 1, next});
  }
  return tube;
}

double area_of(const Lamp& lamp, const Matrix3<double>& linear) {
  if (const auto* sphere = std::get_if<Sphere>(&lamp.geometry)) return ellipsoid_area(linear * sphere->radius);
  if (const auto* disk = std::get_if<Disk>(&lamp.geometry))
    return std::numbers::pi * disk->radius * disk->radius * length(cross(linear.x, linear.y));
  const auto& mesh = std::get<Lamp::Triangles>(lamp.geometry);
  const auto corner = [&](std::size_t i) { return linear * mesh.positions[mesh.indices[i]].as<double>(); };
  double area = 0;
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3)
    area += length(cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i))) / 2;
  return area;
}

NewShape Lamp::shape(MaterialId black, const Transform& parent_from_light) const {
  NewShape shape{{Sphere{}, parent_from_light},
                 {.material = black,
                  .emission = emission,
                  .reversed = std::holds_alternative<Disk>(geometry),
                  .visibility = visibility}};
  if (const auto* sphere = std::get_if<Sphere>(&geometry)) shape.geometry = *sphere;
  if (const auto* disk = std::get_if<Disk>(&geometry)) shape.geometry = *disk;
  if (const auto* mesh = std::get_if<Triangles>(&geometry))
    shape.geometry = Mesh{.positions = mesh->positions, .indices = mesh->indices, .uvs = mesh->uvs};
  Matrix3<float>& beam = shape.appearance.emission->shaping.parent_from_beam;
  beam = parent_from_light.linear.as<float>() * beam;
  return shape;
}

bool Lamp::has_shape_of(const Lamp& other) const {
  const auto is_same = [&]<class Form>(const Form& own) {
    const Form* others = std::get_if<Form>(&other.geometry);
    if constexpr (std::same_as<Form, Triangles>) {
      return others && own == *others;
    } else {
      return others && own.radius == others->radius;
    }
  };
  return emission.texture == other.emission.texture && std::visit(is_same, geometry);
}

}  // namespace motu::usd
