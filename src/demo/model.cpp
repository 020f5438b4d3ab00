#include "demo/model.h"

namespace motu::demo {

Vec3f perpendicular(const Vec3f& a, const Vec3f& b) {
  const Vec3f product = cross(a, b);
  if (dot(product, product) > 1e-8f * dot(a, a) * dot(b, b)) return normalize(product);
  return normalize(cross(std::abs(b.x) < std::abs(b.y) ? Vec3f{1, 0, 0} : up, b));
}

void append_grid_indices(std::vector<std::uint32_t>& indices, std::uint32_t first, int columns, int rows) {
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column) {
      const std::uint32_t corner = first + row * (columns + 1) + column, above = corner + columns + 1;
      indices.insert(indices.end(), {corner, above, above + 1, corner, above + 1, corner + 1});
    }
}

void Model::surface(MaterialId material, int columns, int rows, const std::function<Vec3f(float, float)>& point) {
  Part& part = parts_[material];
  const auto first = static_cast<std::uint32_t>(part.positions.size());
  const auto share = [](int i, int count) { return static_cast<float>(i) / static_cast<float>(count); };
  for (int row = 0; row <= rows; ++row)
    for (int column = 0; column <= columns; ++column)
      part.positions.push_back(point(share(column, columns), share(row, rows)));

  const auto at = [&](int column, int row) { return part.positions[first + row * (columns + 1) + column]; };
  for (int row = 0; row <= rows; ++row) {
    const bool is_ring = at(0, row) == at(columns, row);
    for (int column = 0; column <= columns; ++column) {
      const int left = column > 0 ? column - 1 : is_ring ? columns - 1 : 0;
      const int right = column < columns ? column + 1 : is_ring ? 1 : columns;
      const Vec3f along = at(column, std::min(row + 1, rows)) - at(column, std::max(row - 1, 0));
      part.normals.push_back(perpendicular(along, at(right, row) - at(left, row)));
    }
  }
  append_grid_indices(part.indices, first, columns, rows);
}

void Model::tube(MaterialId material, const Arc& axis, int sides, int rows, const std::function<float(float)>& radius) {
  const Vec3f out_of_plane = perpendicular(axis.control - axis.start, axis.end - axis.start);
  surface(material, sides, rows, [&](float u, float v) {
    const Vec3f in_plane = cross(axis.tangent(v), out_of_plane);
    return axis.at(v) + (in_plane * cosine(u) + out_of_plane * sine(u)) * radius(v);
  });
}

void Model::branch(MaterialId material, const Arc& axis, int sides, int rows, float first_radius, float last_radius) {
  tube(material, axis, sides, rows, [&](float t) { return mix(first_radius, last_radius, t); });
}

void Model::ball(MaterialId material, int rows, const std::function<Vec3f(const Vec3f&)>& point) {
  surface(material, 2 * rows, rows, [&](float u, float v) {
    const float latitude = (v - 0.5f) * 0.498f;  // Just short of the poles, where quads would collapse.
    return point(heading(u) * cosine(latitude) + up * sine(latitude));
  });
}

void Model::blade(MaterialId material, const Blade& blade, int rows) {
  surface(material, blade.fold == 0 ? 1 : 2, rows, [&](float u, float v) {
    const float from_widest =
        v < blade.widest ? 0.85f * (1 - v / blade.widest) : (v - blade.widest) / (1 - blade.widest);
    const float offset = (u - 0.5f) * blade.width * (1 - 0.94f * square(from_widest));
    const Vec3f normal = cross(blade.midrib.tangent(v), blade.across);
    return blade.midrib.at(v) + blade.across * offset + normal * (blade.fold * std::abs(offset));
  });
}

void Model::kite(MaterialId material, const Vec3f& stalk, const Vec3f& along, const Vec3f& normal, float width) {
  const Vec3f across = perpendicular(normal, along), face = perpendicular(along, across);
  const Vec3f shoulder = stalk + along * 0.45f + face * (0.15f * width);
  surface(material, 1, 1,
          [&](float u, float v) { return u == v ? stalk + along * u : shoulder + across * ((u - v) * width / 2); });
}

void Model::add_to(SceneSink& sink, ObjectId object) const {
  for (const auto& [material, part] : parts_)
    sink.add_mesh(object, {.positions = part.positions, .indices = part.indices, .normals = part.normals}, {},
                  {.material = material});
}

}  // namespace motu::demo
