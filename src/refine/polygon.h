#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motu/vector.h"

namespace motu {

constexpr std::size_t max_concave_corners = 1024;

/// Indices of n - 2 triangles that cover a roughly flat polygon of n corners, n >= 3, and keep its winding.
/// A convex one becomes a fan about its first corner. Throws `Error` for a concave one past the limit.
std::vector<std::uint32_t> triangulate(std::span<const Vec3f> positions, std::vector<std::uint32_t> corners);

}  // namespace motu
