#include "refine/cage_checks.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace motu {
namespace {

void check_indices(std::span<const std::uint32_t> indices, std::size_t count, const char* what) {
  for (const std::uint32_t index : indices)
    if (index >= count) throw Error("{} is {}; expected less than {}", what, index, count);
}

void check_sharpness(float sharpness) {
  if (!(sharpness >= 0)) throw Error("a sharpness is {}; expected 0 or more", sharpness);
}

/// The ends, lowest first, of the creases that are not edges.
std::set<std::pair<std::uint32_t, std::uint32_t>> stray_creases(const Cage& cage,
                                                                std::span<const Subdivision::Crease> creases) {
  if (creases.empty()) return {};
  std::set<std::pair<std::uint32_t, std::uint32_t>> unmet;
  for (const Subdivision::Crease& crease : creases) unmet.insert(std::minmax(crease.from, crease.to));
  const std::uint32_t* corners = cage.indices.data();
  for (const std::uint32_t size : cage.face_sizes) {
    for (std::uint32_t i = 0; i < size; ++i) unmet.erase(std::minmax(corners[i], corners[(i + 1) % size]));
    corners += size;
  }
  return unmet;
}

}  // namespace

std::vector<Subdivision::Crease> creases_on_edges(const Cage& cage, std::span<const Subdivision::Crease> creases) {
  const auto unmet = stray_creases(cage, creases);
  std::vector<Subdivision::Crease> kept;
  for (const Subdivision::Crease& crease : creases) {
    check_sharpness(crease.sharpness);
    if (!unmet.contains(std::minmax(crease.from, crease.to))) kept.push_back(crease);
  }
  return kept;
}

void check_creases(const Cage& cage, std::span<const Subdivision::Crease> creases,
                   std::span<const Subdivision::Crease> as_given) {
  const auto unmet = stray_creases(cage, creases);
  for (std::size_t i = 0; i < creases.size(); ++i) {
    if (unmet.contains(std::minmax(creases[i].from, creases[i].to)))
      throw Error("a crease joins vertices {} and {}; expected the ends of an edge", as_given[i].from, as_given[i].to);
  }
}

void check_cage(const Cage& cage, const Subdivision& subdivision) {
  if (subdivision.level < 1) throw Error("the subdivision level is {}; expected 1 or more", subdivision.level);
  if (cage.keys < 1 || cage.keys > max_keys) throw Error("the cage has {} keys; expected 1 to {}", cage.keys, max_keys);
  if (cage.positions.size() % cage.keys) {
    throw Error("the cage has {} positions; expected the same number for each of its {} keys", cage.positions.size(),
                cage.keys);
  }
  for (const std::uint32_t size : cage.face_sizes) {
    if (size < 3 || size > max_cage_valence)
      throw Error("a face has {} corners; expected 3 to {}", size, max_cage_valence);
    if (size > 3 && subdivision.scheme == Subdivision::Scheme::loop)
      throw Error("a face has {} corners; expected only triangles under Loop's scheme", size);
  }
  const std::size_t corners = std::accumulate(cage.face_sizes.begin(), cage.face_sizes.end(), std::size_t{0});
  if (cage.indices.size() != corners)
    throw Error("the cage has {} indices; expected {}, one for each corner", cage.indices.size(), corners);
  if (!cage.uv_indices.empty() && cage.uv_indices.size() != corners)
    throw Error("the cage has {} uv indices; expected {}, one for each corner", cage.uv_indices.size(), corners);

  const std::size_t vertices = cage.positions.size() / cage.keys;
  check_indices(cage.indices, vertices, "an index");
  check_indices(cage.uv_indices.empty() && !cage.uvs.empty() ? cage.indices : cage.uv_indices, cage.uvs.size(),
                "a uv index");
  check_indices(cage.holes, cage.face_sizes.size(), "a hole's face");
  check_indices(cage.part, cage.face_sizes.size(), "a face of the part");
  for (const Subdivision::Corner& corner : subdivision.corners) {
    check_indices({&corner.vertex, 1}, vertices, "a sharp corner's vertex");
    check_sharpness(corner.sharpness);
  }
  for (const Subdivision::Crease& crease : subdivision.creases) check_sharpness(crease.sharpness);
  check_creases(cage, subdivision.creases, subdivision.creases);
  std::vector<std::uint32_t> valences(vertices);
  for (const std::uint32_t index : cage.indices) {
    if (++valences[index] <= max_cage_valence) continue;
    const Vec3f& p = cage.positions[index];
    throw Error("too many faces meet at ({}, {}, {}) to subdivide; expected at most {}", p.x, p.y, p.z,
                max_cage_valence);
  }
}

}  // namespace motu
