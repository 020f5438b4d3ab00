#include "refine/memory.h"

#include <algorithm>
#include <cmath>

#include "refine/catmull_clark.h"
#include "refine/height_textures.h"

namespace motu {
namespace {

// In bytes.
constexpr double topology_per_corner = 45;
constexpr double loop_topology_per_triangle = 230;
constexpr double displacing_per_vertex = 30, splitting_per_triangle = 18;
constexpr double welding_per_vertex = 12;  // In the builder.
constexpr double draft_per_primitive = 28, packed_per_primitive = 46, scratch_per_primitive = 100;
constexpr double packed_per_instance = 80, scratch_per_instance = 160;
constexpr double light_per_triangle = 350;
/// The builder has at most about this many primitives in the making.
constexpr double batch_primitives = 4 << 20;

/// Any level past this is refused, and need not overflow on the way.
double pieces_per_edge(int level) { return std::ldexp(1., std::min(level, 100)); }

double array_bytes(const MeshSize& size) {
  return 16 * size.triangles + (24 * size.keys + 8 * size.has_uvs) * size.vertices;
}

}  // namespace

MeshSize MeshSize::of(const Mesh& mesh) {
  const double triangles = static_cast<double>(mesh.indices.size()) / 3;
  return {.triangles = triangles,
          .vertices = static_cast<double>(mesh.vertex_count()),
          .primitives = triangles / 2,
          .keys = mesh.keys,
          .has_uvs = !mesh.uvs.empty()};
}

MeshSize MeshSize::subdivided(const Cage& cage, int level) {
  double corners = 0, quads = 0;
  for (std::size_t i = 0; i < (cage.part.empty() ? cage.face_sizes : cage.part).size(); ++i) {
    const std::uint32_t size = cage.face_sizes[cage.part.empty() ? i : cage.part[i]];
    corners += size;
    quads += size == 4;
  }
  const double subfaces = corners - 4 * quads;
  const double side = pieces_per_edge(level), primitives = corners * side * side / 4;
  return {.triangles = 2 * primitives,
          .vertices = quads * (side + 1) * (side + 1) + subfaces * (side / 2 + 1) * (side / 2 + 1),
          .primitives = primitives,
          .scratch = static_cast<double>(cage.indices.size()) * topology_per_corner,
          .keys = cage.keys,
          .has_uvs = !cage.uvs.empty()};
}

MeshSize MeshSize::loop_subdivided(const Mesh& mesh, int level) {
  const double side = pieces_per_edge(level), triangles = of(mesh).triangles * side * side;
  return {.triangles = triangles,
          .vertices = triangles / 2 + static_cast<double>(mesh.vertex_count()),
          .primitives = 0.75 * triangles,
          .scratch = triangles * loop_topology_per_triangle,
          .keys = mesh.keys};
}

MeshSize MeshSize::split_into(double new_triangles) const {
  // New vertices on the old edges come twice.
  const double new_vertices =
      (new_triangles - triangles) / 2 + 1.5 * (std::sqrt(new_triangles * triangles) - triangles);
  return {.triangles = new_triangles,
          .vertices = vertices + new_vertices,
          .primitives = 0.55 * new_triangles,
          .scratch = array_bytes(*this) + splitting_per_triangle * new_triangles / std::max(triangles, 1.),
          .keys = keys,
          .has_uvs = true,
          .is_split = new_triangles > triangles};
}

MeshSize MeshSize::displaced() const {
  MeshSize size = *this;
  size.scratch = std::max(scratch, displacing_per_vertex * vertices);
  return size;
}

double MeshSize::working_bytes() const {
  return array_bytes(*this) + std::max(scratch, welding_per_vertex * vertices + draft_bytes());
}

double MeshSize::draft_bytes() const {
  const double welded = std::min(vertices, 0.55 * triangles);
  return draft_per_primitive * primitives + (16 * keys + 8 * has_uvs) * welded;
}

void BuilderEstimate::add_refined(const MeshSize& size, bool emits) {
  drafts_ += size.draft_bytes();
  // Beyond the positions and normals of one key; leaves repeat the vertices that they share.
  packed_ += (16 * (size.keys - 1) + 8 * size.has_uvs) * 2 * size.primitives;
  if (emits) lights_ += light_per_triangle * size.triangles;
  working_ += size.working_bytes();
  most_working_ = std::max(most_working_, size.working_bytes() - size.draft_bytes());
  triangles_ += size.triangles;
}

void BuilderEstimate::add_object(double primitives, double instances) {
  packed_ += packed_per_primitive * primitives + packed_per_instance * instances;
  scratch_ += scratch_per_primitive * primitives + scratch_per_instance * instances;
}

double BuilderEstimate::peak_bytes(double parallel_triangles) const {
  const double refining =
      std::max(most_working_, working_ * std::min(parallel_triangles / std::max(triangles_, 1.), 1.));
  const double building = std::min(scratch_, scratch_per_primitive * batch_primitives);
  return drafts_ + std::max(refining, lights_ + packed_ + building);
}

double available_memory() {
  const double bytes = free_memory();
  return std::max(bytes - PatchCache::max_bytes - HeightTextures::max_cache_bytes, bytes / 2);
}

}  // namespace motu
