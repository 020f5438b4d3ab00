#include "import/pbrt/patches.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/revolution.h"
#include "math/bounds.h"

namespace motu::pbrt {
namespace {

constexpr double patch_tolerance = 1. / 2000, max_patch_cuts = 32;
constexpr Vec2f patch_uvs[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

std::uint32_t vertex_at(const Mesh& mesh, std::size_t first_triangle, int corner) {
  return mesh.indices[3 * first_triangle + (corner == 3 ? 5 : corner)];
}

/// What is blended from the four corners of a patch.
struct Bilinear {
  Vec3d a, b, c, d;

  template <class AtCorner>
  static Bilinear of(const AtCorner& at_corner) {
    return {at_corner(0), at_corner(1), at_corner(2), at_corner(3)};
  }
  static Bilinear of(std::span<const Vec3f> values, const Mesh& mesh, std::size_t first_triangle) {
    return of([&](int corner) { return values[vertex_at(mesh, first_triangle, corner)].as<double>(); });
  }
  static Bilinear of_uvs(const Mesh& mesh, std::size_t first_triangle) {
    return of([&](int corner) {
      const Vec2f uv = mesh.uvs.empty() ? patch_uvs[corner] : mesh.uvs[vertex_at(mesh, first_triangle, corner)];
      return Vec3d{uv.x, uv.y, 0};
    });
  }

  Vec3d at(double u, double v) const { return (a * (1 - u) + b * u) * (1 - v) + (d * (1 - u) + c * u) * v; }
  /// Four times the way from the middle of the patch to that of the diagonal a c.
  Vec3d twist() const { return a - b + c - d; }
  Vec3d across(double u, double v) const { return cross(b - a + twist() * v, d - a + twist() * u); }
};

/// How far the patch's two triangles are from it, at worst. With n cuts a side, n^2 times less is left.
double error_of_triangles(const Mesh& mesh, std::size_t first_triangle, bool with_uvs) {
  const Bilinear patch = Bilinear::of(mesh.positions, mesh, first_triangle);
  const Vec3d first = patch.c - patch.a, second = patch.d - patch.b, normal = cross(first, second);
  const bool folds = dot(patch.across(0, 0), patch.across(1, 1)) < 0 || dot(patch.across(1, 0), patch.across(0, 1)) < 0;
  double twist =
      folds || normal == Vec3d{0, 0, 0} ? length(patch.twist()) : std::abs(dot(patch.twist(), normal)) / length(normal);
  if (with_uvs) {
    // The uvs make up for as much of the twist as they share.
    const Bilinear uvs = Bilinear::of_uvs(mesh, first_triangle);
    const Vec3d first_uv = uvs.c - uvs.a, second_uv = uvs.d - uvs.b;
    if (const double area = cross(first_uv, second_uv).z; area != 0) {
      const Vec3d shared = (first * cross(uvs.twist(), second_uv).z + second * cross(first_uv, uvs.twist()).z) / area;
      twist = std::max(twist, length(patch.twist() - shared));
    }
  }
  if (!mesh.normals.empty()) {
    // A normal that is off by 0.01 counts as a point that is off by 0.001 of the patch's size.
    const Bilinear normals = Bilinear::of(mesh.normals, mesh, first_triangle);
    twist = std::max(twist, 0.1 * length(first) * length(normals.twist()) / length(normals.a));
  }
  return (twist - 0x1p-22 * length(patch.a)) / 4;
}

}  // namespace

std::size_t MeshFaces::plan_cuts(bool with_uvs) {
  Bounds bounds;
  for (const Vec3f& position : mesh_.positions) bounds.grow(Bounds::at(position.as<double>()));
  const double tolerance = patch_tolerance * length(bounds.upper - bounds.lower);
  std::size_t added = 0;
  for (std::size_t patch = 0; patch < patches_.size(); ++patch) {
    const double error = error_of_triangles(mesh_, patches_[patch], with_uvs);
    if (!(error > tolerance && std::isfinite(error))) continue;
    cuts_.resize(patches_.size(), 1);
    cuts_[patch] = static_cast<std::uint8_t>(std::min(std::ceil(std::sqrt(error / tolerance)), max_patch_cuts));
    added += std::size_t{cuts_[patch]} * cuts_[patch] - 1;
  }
  return added;
}

void SeparateFaces::add(const MeshFace& face) {
  face.cuts > 1 ? add_cut(face) : add_whole(face);
  if (!from_.face_ids.empty()) to_.face_ids.resize(to_.indices.size() / 3, from_.face_ids[face.first_triangle]);
}

void SeparateFaces::add_whole(const MeshFace& face) {
  const auto base = static_cast<std::uint32_t>(to_.positions.size());
  for (int corner = 0; corner < (face.is_patch ? 4 : 3); ++corner) {
    const std::uint32_t source = sources_.emplace_back(vertex_at(from_, face.first_triangle, corner));
    to_.positions.push_back(from_.positions[source]);
    if (with_uvs_) to_.uvs.push_back(from_.uvs.empty() ? patch_uvs[corner] : from_.uvs[source]);
    if (!from_.normals.empty()) to_.normals.push_back(from_.normals[source]);
    if (!from_.tangents.empty()) tangents_.push_back(from_.tangents[source]);
  }
  to_.indices.insert(to_.indices.end(), {base, base + 1, base + 2});
  if (face.is_patch) to_.indices.insert(to_.indices.end(), {base, base + 2, base + 3});
}

void SeparateFaces::add_cut(const MeshFace& face) {
  const Bilinear patch = Bilinear::of(from_.positions, from_, face.first_triangle);
  const Bilinear uvs = Bilinear::of_uvs(from_, face.first_triangle);
  const Bilinear normals = from_.normals.empty() ? Bilinear{} : Bilinear::of(from_.normals, from_, face.first_triangle);
  append_grid(to_.indices, static_cast<std::uint32_t>(to_.positions.size()), face.cuts, face.cuts);
  to_.normals.resize(to_.positions.size());  // Zeros stand for none.
  for (std::uint32_t row = 0; row <= face.cuts; ++row) {
    for (std::uint32_t column = 0; column <= face.cuts; ++column) {
      const double u = static_cast<double>(column) / face.cuts, v = static_cast<double>(row) / face.cuts;
      const Vec3f uv = uvs.at(u, v).as<float>();
      to_.positions.push_back(patch.at(u, v).as<float>());
      to_.normals.push_back((from_.normals.empty() ? normalize(patch.across(u, v)) : normals.at(u, v)).as<float>());
      if (with_uvs_) to_.uvs.push_back({uv.x, uv.y});
    }
  }
}

Mesh SeparateFaces::finish() {
  if (!to_.normals.empty()) to_.normals.resize(to_.positions.size());
  const auto copy_later_keys = [&](std::span<const Vec3f> values, std::vector<Vec3f>& copies) {
    for (std::size_t start = from_.vertex_count(); start < values.size(); start += from_.vertex_count())
      for (const std::uint32_t source : sources_) copies.push_back(values[start + source]);
  };
  copy_later_keys(from_.positions, to_.positions);
  copy_later_keys(from_.normals, to_.normals);
  Mesh mesh = to_.view();
  mesh.tangents = tangents_;
  return mesh;
}

}  // namespace motu::pbrt
