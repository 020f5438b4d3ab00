#pragma once
#include <memory>
#include <vector>

#include "motu/refine.h"

namespace motu {

/// A `Subdivision` and its `cage`, kept beyond the call that lent them.
class CopiedCage {
 public:
  /// Creases that are not edges are left out. The parts of one cage, given in a row, share its arrays through
  /// `previous`, which may be null. Throws `Error` as `check_cage` does.
  CopiedCage(const Subdivision& subdivision, const CopiedCage* previous);

  Cage cage() const;
  Subdivision subdivision() const;
  /// With the `bake_uvs` in place of the others.
  std::pair<Cage, Subdivision> for_bake_uvs() const;

 private:
  struct Arrays {
    std::vector<Vec3f> positions;
    std::vector<std::uint32_t> face_sizes, indices;
    std::vector<Vec2f> uvs;
    std::vector<std::uint32_t> uv_indices, holes;
    int keys;
    std::vector<Vec2f> bake_uvs;
    std::vector<std::uint32_t> bake_uv_indices;

    bool holds(const Cage& cage) const;
  };

  std::shared_ptr<const Arrays> arrays_;
  std::vector<std::uint32_t> part_;
  std::vector<Subdivision::Crease> creases_;
  std::vector<Subdivision::Corner> corners_;
  Subdivision settings_;  ///< Without its spans and its cage.
};

}  // namespace motu
