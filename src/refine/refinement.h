#pragma once
#include <limits>
#include <optional>
#include <variant>

#include "refine/copied_cage.h"
#include "refine/height_textures.h"
#include "refine/memory.h"
#include "refine/recovered_cage.h"

namespace motu {

/// Whether it can be subdivided: its quads are whole faces, with one set of coordinates.
inline bool is_cage(const Mesh& mesh) { return !mesh.face_level || (*mesh.face_level == 0 && mesh.uvs.empty()); }

/// Bounds to try on every mesh's settings, in the search for some that fit.
struct Coarsening {
  int max_level = std::numeric_limits<int>::max();
  float min_edge_length = 0;
};

/// A mesh and what is to be done to it, checked and ready to run.
class Refinement {
 public:
  /// Copies what it needs. Throws `Error` for bad data. Edges are measured under `metric`.
  Refinement(const Mesh& mesh, const std::optional<Subdivision>& subdivision, std::optional<Displacement> displacement,
             const Matrix3<double>& metric, HeightTextures& textures);
  /// Likewise, of a mesh that came with its cage.
  Refinement(CopiedCage cage, std::optional<Displacement> displacement, const Matrix3<double>& metric,
             HeightTextures& textures);

  const CopiedCage* copied_cage() const { return std::get_if<CopiedCage>(&source_); }
  int level() const { return level_; }  ///< 0 if it is not subdivided.
  float edge_length() const { return displacement_ ? displacement_->edge_length : 0; }

  MeshSize size(const Coarsening& coarsening = {}) const;

  /// Lets go of the copy.
  OwnedMesh run(PatchCache& patches, const HeightTextures& textures) &&;

 private:
  std::variant<OwnedMesh, RecoveredCage, CopiedCage> source_;
  bool uses_loop_;
  int level_;
  std::optional<Displacement> displacement_;
  Matrix3<double> metric_;
};

}  // namespace motu
