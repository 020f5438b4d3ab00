// From a mesh's polygons, whose corners have a value of each primvar, to a sink's triangles.
#pragma once
#include <span>
#include <vector>

#include "usd/geometry/values_of.h"

namespace motu::usd {

/// A checked mesh.
class Polygons {
 public:
  /// Throws `BadArrays`.
  explicit Polygons(const MeshData& mesh);

  std::span<const std::uint32_t> sizes, indices;
  std::span<const Vec3f> points;  ///< At every key.
  std::size_t point_count;        ///< At one.
  int keys;
  bool are_quads = true, are_triangles = true;

  ElementCounts counts() const { return {1, sizes.size(), point_count, point_count, indices.size()}; }
  std::size_t first_corner(std::size_t face) const { return starts_.empty() ? face * sizes[0] : starts_[face].corner; }
  /// `face` may be the number of faces.
  std::uint32_t first_id(std::size_t face, PtexFaces ids) const {
    if (are_quads || ids == PtexFaces::triangles) return face;
    return are_triangles ? 3 * face : starts_[face].id;
  }

 private:
  struct Start {
    std::uint32_t corner, id;
  };
  std::vector<Start> starts_;  ///< For each face and one more, unless all are quads or all triangles.
};

/// What the triangles of one part of a mesh must carry.
struct PartNeeds {
  const std::vector<std::uint32_t>* faces;   ///< Null for all.
  std::span<const ValuesOf<Vec3f>> normals;  ///< None, one for all keys, or one for each.
  const ValuesOf<Vec2f>& uvs;
  PtexFaces ids;
  bool face_ids, face_coordinates;
};

/// Keeps its memory from one part to the next.
class Triangulation {
 public:
  explicit Triangulation(const Polygons& polygons) : polygons_(polygons) {}

  /// It lasts until the next call, and may point into the polygons and primvars. Quads are two triangles in a row.
  /// Throws `BadArrays` for a concave face that is past the limit.
  Mesh operator()(const PartNeeds& needs);

 private:
  /// Where a point within its Ptex face is to be found.
  enum class Places : std::uint8_t { nowhere, on_grid, in_uvs };
  /// The mean of some corners in a row, round a face.
  struct Vertex {
    std::uint32_t face, first, count;
    Vec2f place;
  };

  template <class Visit>
  void for_faces(const Visit& visit) const;
  bool is_convex_enough(std::uint32_t face) const;
  std::vector<std::uint32_t> cut(std::uint32_t face) const;

  std::uint32_t shared_vertex(std::uint32_t face, std::uint32_t corner);
  std::uint32_t own_vertex(const Vertex& vertex);
  void add_triangle(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t id);
  void add_whole(std::uint32_t face);
  void add_subfaces(std::uint32_t face);
  Mesh with_own_arrays();

  const Polygons& polygons_;
  const PartNeeds* needs_ = nullptr;
  Places places_ = Places::nowhere;
  bool keeps_points_ = false;  ///< The vertices are the mesh's points.
  std::vector<Vertex> vertices_;
  std::vector<std::uint32_t> latest_;  ///< For each point, the vertex that it last had, in this part or another.
  std::vector<std::uint32_t> indices_, face_ids_;
  std::vector<Vec3f> positions_, normals_;
  std::vector<Vec2f> uvs_;
};

/// At each point and key: the sum over its corners of the cross product of their edges, as Hydra has it.
std::vector<VtValue> smooth_normals(const Polygons& polygons);

}  // namespace motu::usd
