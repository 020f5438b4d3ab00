// pbrt-v4's bilinear patches, as triangles.
#pragma once
#include <span>
#include <vector>

#include "motu/refine.h"

namespace motu::pbrt {

/// A triangle, or a patch whose corners (0,0), (1,0), (1,1) and (0,1) are held as the triangles a b c and a c d.
struct MeshFace {
  std::size_t first_triangle;
  bool is_patch;
  std::uint32_t cuts;  ///< Into how many quads each side of a patch goes.
};

/// The faces of a mesh, and how finely its patches must be cut.
class MeshFaces {
 public:
  /// `patches` are as `TriangleMesh::quads`. Both must outlive this. No patch is cut yet.
  MeshFaces(const Mesh& mesh, std::span<const std::uint32_t> patches) : mesh_(mesh), patches_(patches) {}

  /// Plans cuts until no point, and if `with_uvs` no place of a texture, is off by over 1/2000 of the mesh's size.
  /// Returns how many quads that adds.
  std::size_t plan_cuts(bool with_uvs);
  void drop_cuts() { cuts_.clear(); }
  bool has_cuts() const { return !cuts_.empty(); }

  template <class Visit>
  void for_each(const Visit& visit) const {
    std::size_t patch = 0;
    for (std::size_t first = 0; first < mesh_.indices.size() / 3;) {
      const bool is_patch = patch < patches_.size() && patches_[patch] == first;
      visit(MeshFace{first, is_patch, is_patch && has_cuts() ? cuts_[patch] : 1u});
      first += is_patch ? 2 : 1;
      patch += is_patch;
    }
  }

 private:
  const Mesh& mesh_;
  std::span<const std::uint32_t> patches_;
  std::vector<std::uint8_t> cuts_;  ///< For each patch, if any is cut.
};

/// Faces of a mesh, each with vertices of its own.
class SeparateFaces {
 public:
  /// `with_uvs` gives a mesh that has none those that v4 gives a triangle or a patch. `from` must outlive this.
  SeparateFaces(const Mesh& from, bool with_uvs) : from_(from), with_uvs_(with_uvs || !from.uvs.empty()) {}

  /// Only a mesh of one key and no tangents may have cuts. A patch that is cut gets its own normals if it has none.
  void add(const MeshFace& face);
  /// Call once, after adding the faces. The result lasts as long as this.
  Mesh finish();

  /// For each vertex, its number in the mesh, if no patch was cut.
  std::span<const std::uint32_t> sources() const { return sources_; }

 private:
  void add_whole(const MeshFace& face);
  void add_cut(const MeshFace& face);

  const Mesh& from_;
  bool with_uvs_;
  std::vector<std::uint32_t> sources_;
  std::vector<Vec3f> tangents_;
  OwnedMesh to_{.keys = from_.keys};
};

}  // namespace motu::pbrt
