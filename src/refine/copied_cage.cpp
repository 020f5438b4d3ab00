#include "refine/copied_cage.h"

#include <algorithm>

#include "refine/cage_checks.h"

namespace motu {

bool CopiedCage::Arrays::holds(const Cage& cage) const {
  using std::ranges::equal;
  return keys == cage.keys && equal(positions, cage.positions) && equal(face_sizes, cage.face_sizes) &&
         equal(indices, cage.indices) && equal(uvs, cage.uvs) && equal(uv_indices, cage.uv_indices) &&
         equal(holes, cage.holes) && equal(bake_uvs, cage.bake_uvs) && equal(bake_uv_indices, cage.bake_uv_indices);
}

CopiedCage::CopiedCage(const Subdivision& subdivision, const CopiedCage* previous)
    : part_(subdivision.cage->part.begin(), subdivision.cage->part.end()),
      corners_(subdivision.corners.begin(), subdivision.corners.end()),
      settings_{subdivision.scheme, subdivision.level, subdivision.boundary, subdivision.linear_uvs} {
  settings_.linear_bake_uvs = subdivision.linear_bake_uvs;
  const Cage& cage = *subdivision.cage;
  check_cage(cage, this->subdivision());
  creases_ = creases_on_edges(cage, subdivision.creases);
  const auto copy = [](auto values) { return std::vector(values.begin(), values.end()); };
  arrays_ = previous && previous->arrays_->holds(cage)
                ? previous->arrays_
                : std::make_shared<Arrays>(copy(cage.positions), copy(cage.face_sizes), copy(cage.indices),
                                           copy(cage.uvs), copy(cage.uv_indices), copy(cage.holes), cage.keys,
                                           copy(cage.bake_uvs), copy(cage.bake_uv_indices));
  if (cage.bake_uvs.empty()) return;
  const auto [second, rules] = for_bake_uvs();
  check_cage(second, rules);
}

Cage CopiedCage::cage() const {
  const auto& [positions, face_sizes, indices, uvs, uv_indices, holes, keys, bake_uvs, bake_uv_indices] = *arrays_;
  return {positions, face_sizes, indices, uvs, uv_indices, holes, keys, part_, bake_uvs, bake_uv_indices};
}

std::pair<Cage, Subdivision> CopiedCage::for_bake_uvs() const {
  std::pair both(cage(), subdivision());
  both.first.uvs = both.first.bake_uvs;
  both.first.uv_indices = both.first.bake_uv_indices;
  both.second.linear_uvs = both.second.linear_bake_uvs;
  return both;
}

Subdivision CopiedCage::subdivision() const {
  Subdivision subdivision = settings_;
  subdivision.creases = creases_;
  subdivision.corners = corners_;
  return subdivision;
}

}  // namespace motu
