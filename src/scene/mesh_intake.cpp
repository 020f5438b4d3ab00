#include "scene/mesh_intake.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <optional>
#include <utility>

#include "math/octahedral.h"
#include "motu/error.h"

namespace motu {
namespace {

using Triangle = std::array<std::uint32_t, 3>;
constexpr std::uint32_t no_vertex = ~0u;

Shape::Uvs uv_layout(const Mesh& mesh) {
  if (mesh.uvs.empty()) return mesh.face_level ? Shape::Uvs::of_face : Shape::Uvs::per_triangle;
  constexpr Vec2f pattern[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    if (mesh.uvs[mesh.indices[i]] != pattern[i % 6]) return Shape::Uvs::stored;
  }
  return Shape::Uvs::per_quad;
}

/// Returns the number of ids that had to be stored.
std::uint32_t take_face_ids(std::span<const std::uint32_t> ids, Shape& shape, std::vector<std::uint32_t>& stored) {
  if (ids.empty()) return 0;
  const auto all = [&](auto holds) {
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
      if (!holds(i)) return false;
    }
    return true;
  };
  std::uint32_t changes = max_mesh_triangles;  // The bits of the places where the id changes.
  for (std::uint32_t i = 1; i < ids.size(); ++i) changes |= ids[i] != ids[i - 1] ? i : 0;
  shape.face_shift = static_cast<std::uint8_t>(std::countr_zero(changes));
  if (!shape.has_tangents && all([&](std::uint32_t i) { return ids[i] == ids[0] + (i >> shape.face_shift); })) {
    shape.face_ids = Shape::Faces::counted;
    shape.faces = ids[0];
    return 0;
  }
  shape.face_ids = Shape::Faces::stored;
  shape.faces = static_cast<std::uint32_t>(stored.size());
  for (std::size_t i = 0; i < ids.size(); i += std::size_t{1} << shape.face_shift) stored.push_back(ids[i]);
  return static_cast<std::uint32_t>(stored.size()) - shape.faces;
}

/// As `Shape::has_tangents` says. Returns the number of words.
std::uint32_t take_tangents(const Mesh& mesh, const Matrix3<double>& linear, Shape& shape,
                            std::vector<std::uint32_t>& stored) {
  if (mesh.tangents.empty() || shape.tangent_rule == TangentRule::of_uvs) return 0;
  for (std::size_t end = mesh.indices.size(); end > 0; end -= 3) {
    for (const std::uint32_t index : mesh.indices.subspan(end - 3, 3)) {
      const Vec3d tangent = linear * mesh.tangents[index].as<double>();
      const auto words =
          std::bit_cast<std::array<std::uint32_t, 3>>(in_range(tangent) ? tangent.as<float>() : Vec3f{0, 0, 0});
      stored.insert(stored.end(), words.begin(), words.end());
    }
  }
  shape.has_tangents = true;
  shape.faces = static_cast<std::uint32_t>(stored.size());
  return static_cast<std::uint32_t>(mesh.indices.size() / 3) * Shape::tangent_words;
}

/// 1 if the keys are all the same.
int distinct_keys(const Mesh& mesh) {
  const auto repeats = [&](std::span<const Vec3f> values) {
    return values.empty() ||
           std::ranges::equal(values.subspan(mesh.vertex_count()), values.first(values.size() - mesh.vertex_count()));
  };
  return repeats(mesh.positions) && repeats(mesh.normals) ? 1 : mesh.keys;
}

/// Zero, which no direction encodes to, for a normal that has no direction. In a loop of their own, the divisions
/// overlap.
std::vector<std::uint32_t> packed_normals(std::span<const Vec3f> normals, const Transform& transform, bool reversed) {
  const Matrix3<double> map =
      transform.linear.cofactors() * ((transform.linear.determinant() < 0) != reversed ? -1. : 1.);
  std::vector<std::uint32_t> packed(normals.size());
  const auto pack = [&](const tbb::blocked_range<std::size_t>& range) {
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      const Vec3d normal = map * normals[i].as<double>();
      const double size = std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
      const Vec3d moderate = size > 1e-10 && size < 1e10 ? normal : normal / size;
      packed[i] = std::isnormal(size) ? encode_octahedral(moderate.as<float>()) : 0;
    }
  };
  const tbb::blocked_range<std::size_t> all(0, normals.size(), 4096);
  // Isolated, so that the importer's thread takes up no long task meanwhile.
  all.is_divisible() ? tbb::this_task_arena::isolate([&] { tbb::parallel_for(all, pack); }) : pack(all);
  return packed;
}

/// Its upper half is well mixed. Words come one by one, since reading two just written as one would stall.
std::uint64_t hash_on(std::uint64_t hash, const Vec3f& position, std::uint32_t other) {
  const auto bits = [](float value) -> std::uint64_t { return std::bit_cast<std::uint32_t>(value); };
  hash += bits(position.x) * 0x9e3779b97f4a7c15 + bits(position.y) * 0xc2b2ae3d27d4eb4f +
          bits(position.z) * 0x165667b19e3779f9 + other * 0xd6e8feb86659fd93;
  return (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
}

/// Appends a mesh's vertices to its object's, once for each distinct position, normal and uv.
class Welder {
 public:
  Welder(QuadMesh& to, const Mesh& mesh, const Transform& transform, const Shape& shape, bool reversed)
      : to_(to),
        mesh_(mesh),
        transform_(transform),
        is_in_place_(transform == Transform{}),
        normals_(packed_normals(mesh.normals, transform, reversed)),
        has_uvs_(shape.uvs == Shape::Uvs::stored),
        deformation_{distinct_keys(mesh), static_cast<std::uint32_t>(to.positions.size()), to.later.size()},
        later_(deformation_.keys - 1),
        welded_(mesh.vertex_count(), unseen),
        table_(std::bit_ceil(mesh.vertex_count() * 2 + 1), no_vertex) {
    if (!mesh.normals.empty()) to.normals.resize(to.positions.size());
    if (has_uvs_) to.uvs.resize(to.positions.size());
  }

  /// `no_vertex` if it is out of range.
  std::uint32_t operator()(std::uint32_t index) {
    if (welded_[index] == unseen) welded_[index] = weld(index);
    return welded_[index];
  }

  const Bounds& bounds() const { return bounds_; }
  const Deformation& deformation() const { return deformation_; }

 private:
  static constexpr std::uint32_t unseen = no_vertex - 1;

  struct Vertex {
    Vec3f position;
    std::uint32_t normal;
    Vec2f uv;
    bool operator==(const Vertex&) const = default;
  };

  std::uint32_t packed_normal(std::size_t index) const {
    return normals_.empty() ? 0 : normals_[index < normals_.size() ? index : index % normals_.size()];
  }

  std::uint32_t weld(std::uint32_t index) {
    Bounds placed = bounds_;
    std::uint64_t hash = 0;
    for (int key = 0; key < deformation_.keys; ++key) {
      const std::size_t at_key = index + key * welded_.size();
      const Vec3f& position = mesh_.positions[at_key];
      const Vec3d point = is_in_place_ ? position.as<double>() : transform_.point(position.as<double>());
      if (!in_range(point)) return no_vertex;
      placed.grow(Bounds::at(point));
      hash = hash_on(hash, position, packed_normal(at_key));
      if (key > 0) later_[key - 1] = {position, packed_normal(at_key)};
    }
    bounds_ = placed;
    const bool has_normals = !mesh_.normals.empty();
    const auto finite = [](float value) { return std::isfinite(value) ? value : 0.f; };
    const Vertex vertex{mesh_.positions[index], packed_normal(index),
                        has_uvs_ ? Vec2f{finite(mesh_.uvs[index].x), finite(mesh_.uvs[index].y)} : Vec2f{}};
    if (has_uvs_) hash = hash_on(hash, {vertex.uv.x, vertex.uv.y, 0}, 0);
    for (std::size_t place = hash >> 32;; ++place) {
      std::uint32_t& entry = table_[place & (table_.size() - 1)];
      if (entry == no_vertex) {
        entry = static_cast<std::uint32_t>(to_.positions.size());
        to_.positions.push_back(vertex.position);
        if (has_normals) to_.normals.push_back(vertex.normal);
        if (has_uvs_) to_.uvs.push_back(vertex.uv);
        if (!later_.empty()) to_.later.insert(to_.later.end(), later_.begin(), later_.end());
        return entry;
      }
      const Vertex known{to_.positions[entry], has_normals ? to_.normals[entry] : 0,
                         has_uvs_ ? to_.uvs[entry] : Vec2f{}};
      const std::size_t known_later = deformation_.first_later + (entry - deformation_.first_vertex) * later_.size();
      if (known == vertex && std::ranges::equal(later_, std::span(to_.later).subspan(known_later, later_.size())))
        return entry;
    }
  }

  QuadMesh& to_;
  const Mesh& mesh_;
  const Transform& transform_;
  bool is_in_place_;
  std::vector<std::uint32_t> normals_;
  bool has_uvs_;
  Deformation deformation_;
  std::vector<KeyVertex> later_;  ///< Of the vertex in hand.
  std::vector<std::uint32_t> welded_, table_;
  Bounds bounds_;
};

/// Makes `next` the second half of the lone triangle `quad`, if they share an edge and face the same way.
bool join(Quad& quad, const Triangle& next) {
  const Triangle first{quad.vertices[0], quad.vertices[1], quad.vertices[2]};
  for (std::uint32_t i = 0; i < 3; ++i) {
    for (std::uint32_t j = 0; j < 3; ++j) {
      const std::uint32_t a = first[i], b = first[(i + 1) % 3], c = first[(i + 2) % 3], d = next[(j + 2) % 3];
      if (next[j] != a || next[(j + 1) % 3] != c) continue;
      quad.vertices = {a, b, c, d};
      quad.id.first_turn = i;
      quad.id.second_turn = j;
      return true;
    }
  }
  return false;
}

}  // namespace

void check_mesh(const Mesh& mesh) {
  if (mesh.keys < 1 || mesh.keys > max_keys) throw Error("the mesh has {} keys; expected 1 to {}", mesh.keys, max_keys);
  if (mesh.positions.size() % mesh.keys) {
    throw Error("the mesh has {} positions; expected the same number for each of its {} keys", mesh.positions.size(),
                mesh.keys);
  }
  const std::size_t vertices = mesh.vertex_count(), triangles = mesh.indices.size() / 3;
  if (mesh.indices.size() % 3)
    throw Error("the mesh has {} indices; expected three for each triangle", mesh.indices.size());
  if (triangles >= max_mesh_triangles)
    throw Error("the mesh has {} triangles; the limit is {}", triangles, max_mesh_triangles - 1);
  const auto check_count = [](std::size_t count, std::size_t expected, const char* what, const char* per) {
    if (count && count != expected)
      throw Error("the mesh has {} {}; expected {}, one for each {}", count, what, expected, per);
  };
  if (mesh.normals.size() != mesh.positions.size()) check_count(mesh.normals.size(), vertices, "normals", "position");
  check_count(mesh.uvs.size(), vertices, "texture coordinates", "position");
  check_count(mesh.tangents.size(), vertices, "tangents", "position");
  check_count(mesh.bake_uvs.size(), mesh.indices.size(), "uvs for baking", "index");
  check_count(mesh.face_ids.size(), triangles, "face ids", "triangle");
  constexpr int max_face_level = 13;
  if (mesh.face_level && (*mesh.face_level < 0 || *mesh.face_level > max_face_level)) {
    throw Error("the mesh's face level is {}; expected 0 to {}", *mesh.face_level, max_face_level);
  }
  if (triangles == 0) return;
  if (const std::uint32_t highest = std::ranges::max(mesh.indices); highest >= vertices) {
    throw Error("the mesh has the index {}; expected less than {}, its number of positions", highest, vertices);
  }
}

std::uint64_t take_mesh(DraftObject& object, const Mesh& mesh, const Transform& object_from_mesh, Shape shape) {
  QuadMesh& geometry = object.geometry;
  if ((geometry.positions.size() + mesh.positions.size()) >> 31 ||
      (geometry.quads.size() + mesh.indices.size() / 3) >> 31) {
    throw Error("one object has over 2^31 vertices or faces, which is the limit");
  }
  DraftMesh draft{.transform = object_from_mesh,
                  .shape = static_cast<std::uint32_t>(geometry.shapes.size()),
                  .first_vertex = static_cast<std::uint32_t>(geometry.positions.size()),
                  .first_quad = static_cast<std::uint32_t>(geometry.quads.size())};
  shape.uvs = uv_layout(mesh);
  shape.has_normals = !mesh.normals.empty();
  if (mesh.face_level) shape.face_level = static_cast<std::uint8_t>(*mesh.face_level);
  Welder weld(geometry, mesh, object_from_mesh, shape, shape.flipped);
  shape.flipped ^= object_from_mesh.linear.determinant() < 0;

  const std::size_t vertices = mesh.vertex_count();
  std::uint64_t out_of_range = 0;
  double edges = 0;
  bool can_join = false;
  for (std::uint32_t t = 0; t < mesh.indices.size() / 3; ++t) {
    const bool follows_lone_triangle = std::exchange(can_join, false);
    const std::uint32_t* indices = &mesh.indices[3 * std::size_t{t}];
    const Triangle triangle{weld(indices[0]), weld(indices[1]), weld(indices[2])};
    if (std::ranges::max(triangle) == no_vertex) {
      ++out_of_range;
      continue;
    }
    const auto edge = [&](int k, int key) {
      const Vec3f* positions = &mesh.positions[key * vertices];
      return positions[indices[k]].as<double>() - positions[indices[0]].as<double>();
    };
    // One that deforms may have an area between its keys.
    if (weld.deformation().keys == 1 && cross(edge(1, 0), edge(2, 0)) == Vec3d{0, 0, 0}) continue;
    if (follows_lone_triangle && join(geometry.quads.back(), triangle)) continue;
    geometry.quads.push_back({{triangle[0], triangle[1], triangle[2], triangle[2]}, {.triangle = t}, draft.shape});
    edges += length(object_from_mesh.linear * edge(1, weld.deformation().keys / 2));
    can_join = true;
  }

  draft.vertex_count = static_cast<std::uint32_t>(geometry.positions.size()) - draft.first_vertex;
  draft.quad_count = static_cast<std::uint32_t>(geometry.quads.size()) - draft.first_quad;
  if (draft.quad_count > 0) {
    draft.tangent_words = take_tangents(mesh, object_from_mesh.linear, shape, object.face_ids);
    draft.face_count = take_face_ids(mesh.face_ids, shape, object.face_ids);
    draft.bounds = weld.bounds();
    draft.mean_edge = edges / draft.quad_count;
    if (weld.deformation().keys > 1) {
      geometry.deformations.resize(draft.shape);
      geometry.deformations.push_back(weld.deformation());
    }
    geometry.shapes.push_back(shape);
    object.meshes.push_back(draft);
  }
  return out_of_range;
}

}  // namespace motu
