#pragma once
#include <cstdint>
#include <span>

#include "refine/triangle_mesh.h"

namespace motu {

constexpr std::uint64_t max_refined_triangles = 1 << 25;
constexpr int max_refined_valence = 1000;

/// Splits each triangle into 4^levels by Loop's scheme, with the weights that pbrt uses, and moves the vertices to
/// the limit surface. Its unit normals are on the side of cross(b - a, c - a). Triangles that repeat a vertex are
/// dropped. Throws `Error`, before doing any work, for a bad index or a size past the limits.
TriangleMesh loop_subdivide(std::span<const Vec3f> positions, std::span<const std::uint32_t> indices, int levels);

}  // namespace motu
