#include "refine/refinement.h"

#include <algorithm>
#include <cmath>

#include "refine/displacement.h"
#include "refine/edge_splitting.h"
#include "refine/loop.h"
#include "scene/mesh_intake.h"

namespace motu {
namespace {

OwnedMesh copy_of(const Mesh& mesh) {
  const auto copy = [](auto values) { return std::vector(values.begin(), values.end()); };
  return {copy(mesh.positions), copy(mesh.indices), copy(mesh.normals), copy(mesh.uvs),
          copy(mesh.face_ids),  mesh.keys,          mesh.face_level,    copy(mesh.bake_uvs)};
}

void check_displacement(const Mesh& mesh, const Displacement& displacement) {
  if (!std::isfinite(displacement.scale) || !std::isfinite(displacement.offset)) {
    throw Error("the displacement's scale is {} and its offset {}; expected finite numbers", displacement.scale,
                displacement.offset);
  }
  if (!(displacement.edge_length >= 0))
    throw Error("the displacement's edge length is {}; expected 0 or more", displacement.edge_length);
  if (displacement.edge_length > 0 && mesh.face_level && !mesh.uvs.empty()) {
    throw Error(
        "the edge length is {} on a mesh with both uvs and a face level; expected 0, and a higher level instead",
        displacement.edge_length);
  }
}

std::vector<std::uint32_t> fans_of(const Cage& cage) {
  std::vector<std::uint32_t> indices;
  const std::uint32_t* corners = cage.indices.data();
  for (const std::uint32_t size : cage.face_sizes) {
    for (std::uint32_t i = 2; i < size; ++i) indices.insert(indices.end(), {corners[0], corners[i - 1], corners[i]});
    corners += size;
  }
  return indices;
}

}  // namespace

Refinement::Refinement(const Mesh& mesh, const std::optional<Subdivision>& subdivision,
                       std::optional<Displacement> displacement, const Matrix3<double>& metric,
                       HeightTextures& textures)
    : uses_loop_(subdivision && subdivision->scheme == Subdivision::Scheme::loop),
      level_(subdivision ? subdivision->level : 0),
      displacement_(displacement),
      metric_(metric) {
  check_mesh(mesh);
  if (level_ < 0) throw Error("the subdivision level is {}; expected 0 or more", level_);
  if (subdivision && !is_cage(mesh))
    throw Error("the mesh has a face level; expected a cage that is not yet subdivided");
  if (subdivision && subdivision->scheme == Subdivision::Scheme::bilinear)
    throw Error("the mesh is to be subdivided bilinearly; expected its cage too");
  if (displacement_) {
    check_displacement(mesh, *displacement_);
    displacement_->height = textures.use(displacement_->height);
  }
  if (uses_loop_) {
    check_loop_valences(mesh);
    source_ = copy_of({.positions = mesh.positions, .indices = mesh.indices, .keys = mesh.keys});
  } else if (level_ > 0) {
    source_.emplace<RecoveredCage>(mesh, *subdivision);
  } else {
    source_ = copy_of(mesh);
  }
}

Refinement::Refinement(CopiedCage cage, std::optional<Displacement> displacement, const Matrix3<double>& metric,
                       HeightTextures& textures)
    : uses_loop_(false), level_(cage.subdivision().level), displacement_(displacement), metric_(metric) {
  if (displacement_) {
    check_displacement({.uvs = cage.cage().uvs, .face_level = level_}, *displacement_);
    displacement_->height = textures.use(displacement_->height);
  }
  source_ = std::move(cage);
}

MeshSize Refinement::size(const Coarsening& coarsening) const {
  const int level = std::min(level_, coarsening.max_level);
  MeshSize size;
  Mesh coarse;
  std::vector<std::uint32_t> fans;
  if (!std::holds_alternative<OwnedMesh>(source_)) {
    const Cage cage = copied_cage() ? copied_cage()->cage() : std::get<RecoveredCage>(source_).cage();
    size = MeshSize::subdivided(cage, level);
    if (edge_length() > 0) fans = fans_of(cage);
    coarse = {.positions = cage.positions, .indices = fans, .keys = cage.keys};
  } else {
    coarse = std::get<OwnedMesh>(source_).view();
    size = uses_loop_ ? MeshSize::loop_subdivided(coarse, level) : MeshSize::of(coarse);
  }
  if (edge_length() > 0 && !coarse.indices.empty() && size.is_possible()) {
    // Subdivided triangles are much like the cage's, with shorter edges.
    const double limit = std::ldexp(std::max<double>(edge_length(), coarsening.min_edge_length), level);
    const double growth = triangles_after_splitting(coarse, metric_, limit) / MeshSize::of(coarse).triangles;
    size = size.split_into(size.triangles * growth);
  }
  return displacement_ ? size.displaced() : size;
}

OwnedMesh Refinement::run(PatchCache& patches, const HeightTextures& textures) && {
  OwnedMesh mesh;
  if (const auto* recovered = std::get_if<RecoveredCage>(&source_)) {
    mesh = recovered->subdivide(patches);
  } else if (const CopiedCage* copied = copied_cage()) {
    mesh = limit_surface(copied->cage(), copied->subdivision(), patches);
    if (!copied->cage().bake_uvs.empty()) {
      // Its seams differ, and so do its vertices, but its triangles come in the same order.
      const auto [cage, subdivision] = copied->for_bake_uvs();
      const OwnedMesh second = limit_surface(cage, subdivision, patches);
      for (const std::uint32_t index : second.indices) mesh.bake_uvs.push_back(second.uvs[index]);
    }
  } else {
    auto& source = std::get<OwnedMesh>(source_);
    mesh = uses_loop_ ? loop_subdivide(source.view(), level_) : std::move(source);
  }
  source_ = OwnedMesh();
  if (displacement_) displace(mesh, *displacement_, metric_, textures);
  if (mesh.bake_uvs.size() != mesh.indices.size()) mesh.bake_uvs = {};  // Its edges were split.
  return mesh;
}

}  // namespace motu
