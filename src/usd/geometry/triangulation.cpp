#include "usd/geometry/triangulation.h"

#include <algorithm>
#include <numeric>

#include "refine/polygon.h"

namespace motu::usd {
namespace {

constexpr Vec2f square_corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

std::uint32_t ptex_faces_in(int corners) { return corners == 4 ? 1 : corners; }

}  // namespace

Polygons::Polygons(const MeshData& mesh)
    : sizes(unsigned_span_of(mesh.face_sizes)),
      indices(unsigned_span_of(mesh.indices)),
      points(span_of(mesh.points)),
      point_count(points_per_key(mesh.points, mesh.keys)),
      keys(mesh.keys) {
  std::size_t corners = 0;
  for (const int size : mesh.face_sizes) {
    if (size < 0) throw BadArrays("\"faceVertexCounts\" holds {}; expected 3 or more", size);
    corners += size;
    are_quads &= size == 4;
    are_triangles &= size == 3;
  }
  if (corners != indices.size()) {
    throw BadArrays("\"faceVertexIndices\" has {} entries; expected {}, the sum of \"faceVertexCounts\"",
                    indices.size(), corners);
  }
  check_indices(mesh.indices, "faceVertexIndices", point_count, "points");
  check_indices(mesh.holes, "holeIndices", sizes.size(), "faces");
  if (are_quads || are_triangles) return;
  starts_.reserve(sizes.size() + 1);
  starts_.push_back({0, 0});
  for (const int size : mesh.face_sizes)
    starts_.push_back({starts_.back().corner + size, starts_.back().id + ptex_faces_in(size)});
}

AuthoredFaces::AuthoredFaces(const VtIntArray& face_sizes, PtexFaces faces) {
  if (faces == PtexFaces::triangles || std::ranges::all_of(face_sizes, [](int size) { return size == 4; })) return;
  ends_.reserve(face_sizes.size());
  for (const int size : face_sizes) ends_.push_back((ends_.empty() ? 0 : ends_.back()) + ptex_faces_in(size));
}

int AuthoredFaces::operator()(std::uint32_t face_id) const {
  const std::uint32_t id = face_id & ~Mesh::subface;
  return static_cast<int>(ends_.empty() ? id : std::ranges::upper_bound(ends_, id) - ends_.begin());
}

std::vector<VtValue> smooth_normals(const Polygons& polygons) {
  std::vector<VtValue> keys;
  for (int key = 0; key < polygons.keys; ++key) {
    const std::span points = polygons.points.subspan(key * polygons.point_count);
    std::vector<Vec3d> sums(polygons.point_count, {0, 0, 0});
    const std::uint32_t* corners = polygons.indices.data();
    for (const std::uint32_t size : polygons.sizes) {
      for (std::uint32_t i = 0, last = size - 1; i < size; last = i++) {
        const Vec3f& here = points[corners[i]];
        const Vec3f &next = points[corners[i + 1 < size ? i + 1 : 0]], &previous = points[corners[last]];
        sums[corners[i]] += cross((next - here).as<double>(), (previous - here).as<double>());
      }
      corners += size;
    }
    VtVec3fArray normals(sums.size());
    std::ranges::transform(sums, normals.data(), [](const Vec3d& sum) {
      const Vec3f normal = sum == Vec3d{0, 0, 0} ? Vec3f{0, 0, 0} : normalize(sum).as<float>();
      return GfVec3f(normal.x, normal.y, normal.z);
    });
    keys.push_back(VtValue::Take(normals));
  }
  return keys;
}

template <class Visit>
void Triangulation::for_faces(const Visit& visit) const {
  const std::size_t count = needs_->faces ? needs_->faces->size() : polygons_.sizes.size();
  for (std::uint32_t i = 0; i < count; ++i)
    if (const std::uint32_t face = needs_->faces ? (*needs_->faces)[i] : i; polygons_.sizes[face] >= 3) visit(face);
}

/// For a quad, whether it can be cut from its first corner. For a larger face, whether its middle sees all its edges.
bool Triangulation::is_convex_enough(std::uint32_t face) const {
  const std::uint32_t size = polygons_.sizes[face];
  const auto point = [&, corners = &polygons_.indices[polygons_.first_corner(face)]](std::uint32_t i) {
    return polygons_.points[corners[i]];
  };
  if (size == 3) return true;
  if (size == 4) {
    const Vec3f b = point(1) - point(0), c = point(2) - point(0), d = point(3) - point(0);
    // A twisted quad folds along either diagonal, and keeps the first.
    return !(dot(cross(b, c), cross(c, d)) < 0 && dot(cross(b, d), cross(c - b, d - b)) > 0);
  }
  Vec3d middle{0, 0, 0}, normal{0, 0, 0};
  for (std::uint32_t i = 0; i < size; ++i) middle += point(i).as<double>() / size;
  const auto wedge = [&](std::uint32_t i) {
    return cross(point(i).as<double>() - middle, point((i + 1) % size).as<double>() - middle);
  };
  for (std::uint32_t i = 0; i < size; ++i) normal += wedge(i);
  for (std::uint32_t i = 0; i < size; ++i)
    if (dot(wedge(i), normal) < 0) return false;
  return true;
}

/// Into triangles, whose corners count from the face's first.
std::vector<std::uint32_t> Triangulation::cut(std::uint32_t face) const {
  std::vector<std::uint32_t> corners(polygons_.sizes[face]);
  std::iota(corners.begin(), corners.end(), 0);
  std::vector<Vec3f> points(corners.size());
  for (const std::uint32_t i : corners)
    points[i] = polygons_.points[polygons_.indices[polygons_.first_corner(face) + i]];
  try {
    return triangulate(points, std::move(corners));
  } catch (const Error& error) {
    throw BadArrays("{}", error.what());
  }
}

std::uint32_t Triangulation::own_vertex(const Vertex& vertex) {
  vertices_.push_back(vertex);
  return vertices_.size() - 1;
}

std::uint32_t Triangulation::shared_vertex(std::uint32_t face, std::uint32_t corner) {
  const std::size_t at = polygons_.first_corner(face) + corner;
  const std::uint32_t point = polygons_.indices[at];
  if (keeps_points_) return point;
  if (places_ == Places::in_uvs)
    return own_vertex({face, corner, 1, square_corners[polygons_.sizes[face] == 3 && corner == 2 ? 3 : corner % 4]});

  // Comparing with only the point's latest vertex finds nearly all repeats, and the builder welds the rest.
  std::uint32_t& latest = latest_[point];
  if (latest < vertices_.size() && vertices_[latest].count == 1) {
    const Vertex& other = vertices_[latest];
    const std::size_t other_at = polygons_.first_corner(other.face) + other.first;
    const auto agrees = [&](const auto& values) {
      return values.empty() ||
             values[values.element(face, at, point)] == values[values.element(other.face, other_at, point)];
    };
    if (polygons_.indices[other_at] == point && agrees(needs_->uvs) && std::ranges::all_of(needs_->normals, agrees))
      return latest;
  }
  return latest = own_vertex({face, corner, 1, {}});
}

void Triangulation::add_triangle(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t id) {
  for (const std::uint32_t vertex : {a, b, c}) indices_.push_back(vertex);
  face_ids_.push_back(id);
}

void Triangulation::add_whole(std::uint32_t face) {
  const std::uint32_t size = polygons_.sizes[face], id = polygons_.first_id(face, needs_->ids);
  const auto vertex = [&](std::uint32_t corner) { return shared_vertex(face, corner); };
  if (size == 3) {
    const std::uint32_t corners[] = {vertex(0), vertex(1), vertex(2)};
    add_triangle(corners[0], corners[1], corners[2], id);
  } else if (size == 4) {
    const std::uint32_t corners[] = {vertex(0), vertex(1), vertex(2), vertex(3)};
    const int turn = places_ == Places::on_grid || is_convex_enough(face) ? 0 : 1;
    add_triangle(corners[turn], corners[turn + 1], corners[turn + 2], id);
    add_triangle(corners[turn], corners[turn + 2], corners[(turn + 3) % 4], id);
  } else {
    std::vector<std::uint32_t> corners = cut(face);
    for (std::uint32_t& corner : corners) corner = vertex(corner);
    for (std::size_t i = 0; i < corners.size(); i += 3) add_triangle(corners[i], corners[i + 1], corners[i + 2], id);
  }
}

void Triangulation::add_subfaces(std::uint32_t face) {
  const std::uint32_t size = polygons_.sizes[face], id = polygons_.first_id(face, needs_->ids);
  if (!is_convex_enough(face)) {
    // Its subfaces would reach outside it. Each triangle shows that of one corner instead, and is padded to a quad.
    const std::vector<std::uint32_t> corners = cut(face);
    for (std::size_t i = 0; i < corners.size(); i += 3) {
      const std::uint32_t first = vertices_.size();
      for (int k = 0; k < 3; ++k) own_vertex({face, corners[i + k], 1, square_corners[k]});
      add_triangle(first, first + 1, first + 2, id + corners[i]);
      add_triangle(first, first + 2, first + 2, id + corners[i]);
    }
    return;
  }
  const std::uint32_t middle = own_vertex({face, 0, size, {1, 1}});
  for (std::uint32_t i = 0; i < size; ++i) {
    const std::uint32_t corner = own_vertex({face, i, 1, {0, 0}});
    add_triangle(corner, own_vertex({face, i, 2, {1, 0}}), middle, id + i);
    add_triangle(corner, middle, own_vertex({face, (i + size - 1) % size, 2, {0, 1}}), id + i);
  }
}

Mesh Triangulation::with_own_arrays() {
  positions_.clear();
  normals_.clear();
  uvs_.clear();
  const auto append = [&](auto& to, const auto& value_at) {
    for (const Vertex& vertex : vertices_) {
      const std::size_t first = polygons_.first_corner(vertex.face);
      Vec3f sum{0, 0, 0};
      for (std::uint32_t i = 0; i < vertex.count; ++i) {
        const std::size_t corner = first + (i == 0 ? vertex.first : (vertex.first + i) % polygons_.sizes[vertex.face]);
        sum += value_at(vertex.face, corner, polygons_.indices[corner]);
      }
      const Vec3f mean = sum / static_cast<float>(vertex.count);
      if constexpr (std::is_same_v<decltype(to), std::vector<Vec2f>&>) {
        to.push_back({mean.x, mean.y});
      } else {
        to.push_back(mean);
      }
    }
  };
  for (int key = 0; key < polygons_.keys; ++key) {
    append(positions_, [&](std::size_t, std::size_t, std::size_t point) {
      return polygons_.points[key * polygons_.point_count + point];
    });
  }
  for (const ValuesOf<Vec3f>& normals : needs_->normals)
    append(normals_, [&](auto... place) { return normals[normals.element(place...)]; });
  if (places_ == Places::in_uvs) {
    for (const Vertex& vertex : vertices_) uvs_.push_back(vertex.place);
  } else if (const ValuesOf<Vec2f>& uvs = needs_->uvs; !uvs.empty()) {
    append(uvs_, [&](auto... place) {
      const Vec2f& uv = uvs[uvs.element(place...)];
      return Vec3f{uv.x, uv.y, 0};
    });
  }
  return {.positions = positions_, .normals = normals_, .uvs = uvs_};
}

Mesh Triangulation::operator()(const PartNeeds& needs) {
  needs_ = &needs;
  // Quads that are all cut the same way have their places for nothing.
  bool is_regular = true, are_quads = true;
  std::size_t triangles = 0;
  for_faces([&](std::uint32_t face) {
    are_quads &= polygons_.sizes[face] == 4;
    is_regular = is_regular && are_quads && is_convex_enough(face);
    triangles += polygons_.sizes[face] - 2;
  });
  places_ = is_regular                ? Places::on_grid
            : !needs.face_coordinates ? Places::nowhere
            : needs.uvs.empty()       ? Places::in_uvs
                                      : Places::on_grid;
  const auto is_plain = [](const auto& values) {
    return values.empty() || (values.is_per_point() && !values.is_indexed());
  };
  keeps_points_ = (is_regular || places_ == Places::nowhere) && !needs.faces && is_plain(needs.uvs) &&
                  needs.normals.size() <= 1 && std::ranges::all_of(needs.normals, is_plain);
  if (!keeps_points_) latest_.resize(polygons_.point_count);

  vertices_.clear();
  indices_.clear();
  face_ids_.clear();
  indices_.reserve(3 * triangles);
  face_ids_.reserve(triangles);
  const bool cuts_subfaces = places_ != Places::nowhere && needs.ids == PtexFaces::quads;
  for_faces(
      [&](std::uint32_t face) { cuts_subfaces&& polygons_.sizes[face] != 4 ? add_subfaces(face) : add_whole(face); });

  Mesh mesh = keeps_points_ ? Mesh{.positions = polygons_.points, .uvs = needs.uvs.values()} : with_own_arrays();
  if (keeps_points_ && !needs.normals.empty()) mesh.normals = needs.normals[0].values();
  mesh.indices = indices_;
  mesh.keys = polygons_.keys;
  const bool ids_cost_nothing = !needs.faces && (are_quads || needs.ids == PtexFaces::triangles);
  if (needs.face_ids || ids_cost_nothing) mesh.face_ids = face_ids_;
  if (places_ == Places::on_grid) mesh.face_level = 0;
  return mesh;
}

}  // namespace motu::usd
