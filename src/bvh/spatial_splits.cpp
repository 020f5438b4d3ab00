// Splitting before the build, after Karras and Aila 2013: cuts go to the quads whose boxes hold the most air.
#include "bvh/spatial_splits.h"

#include <tbb/parallel_for.h>

#include <numeric>

namespace motu {
namespace {

using Corners = std::array<Float4, 4>;

Corners corners_of(const QuadMesh& mesh, const Quad& quad) {
  Corners corners;
  for (int i = 0; i < 4; ++i) corners[i] = to_float4(mesh.positions[quad.vertices[i]]);
  return corners;
}

Box bounds_of(const Corners& corners) {
  Box box;
  for (const Float4 corner : corners) box.grow(corner);
  return box;
}

/// The summed area of the boxes if the quad were cut infinitely fine.
float ideal_area(const Corners& c) {
  const auto projections = [&](Float4 a, Float4 b) {
    const Vec3f n = cross(to_vec3(a - c[0]), to_vec3(b - c[0]));
    return std::abs(n.x) + std::abs(n.y) + std::abs(n.z);
  };
  return 0.5f * (projections(c[1], c[2]) + projections(c[2], c[3]));
}

/// The bounds of the part of the quad between two planes across `axis`.
Box slice(const Corners& corners, int axis, float from, float to) {
  constexpr int edges[5][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}};
  Box box;
  for (const auto& [start, end] : edges) {
    const Float4 a = corners[start], b = corners[end];
    if (a[axis] >= from && a[axis] <= to) box.grow(a);
    for (const float plane : {from, to}) {
      if ((a[axis] < plane) == (b[axis] < plane)) continue;
      const Float4 crossing = a + (b - a) * ((plane - a[axis]) / (b[axis] - a[axis]));
      const Float4 error = (abs4(a) + abs4(b)) * 0x1p-21f;
      box.grow(Box{crossing - error, crossing + error});
    }
  }
  return box;
}

}  // namespace

std::vector<Item> cut_slivers(const QuadMesh& mesh, std::size_t spare) {
  const std::size_t quads = mesh.quads.size();
  std::vector<float> urgency(quads), useful_cuts(quads);
  tbb::parallel_for(std::size_t{0}, quads, [&](std::size_t i) {
    const Corners corners = corners_of(mesh, mesh.quads[i]);
    const float area = bounds_of(corners).area(), ideal = ideal_area(corners);
    // n pieces have about 1/n of the area, until they are a few times as long as wide.
    useful_cuts[i] = area > 0 ? std::clamp(area / (4 * ideal) - 1, 0.f, 15.f) : 0;
    urgency[i] = useful_cuts[i] >= 1 ? std::sqrt(area - ideal) : 0;
  });

  const auto cuts_at = [&](std::size_t i, float rate) {
    return static_cast<std::size_t>(std::min(useful_cuts[i], urgency[i] * rate));
  };
  const auto total_at = [&](float rate) {
    std::size_t total = 0;
    for (std::size_t i = 0; i < quads; ++i) total += cuts_at(i, rate);
    return total;
  };
  float rate = 0;
  if (const double all_urgency = std::accumulate(urgency.begin(), urgency.end(), 0.0); all_urgency > 0) {
    rate = static_cast<float>(static_cast<double>(spare) / all_urgency);
    // That rate is safe, but rounding down leaves much of the allowance unspent.
    for (const float factor : {4.f, 2.f, 1.4f, 1.2f, 1.1f}) {
      if (total_at(rate * factor) <= spare) rate *= factor;
    }
  }

  std::vector<std::size_t> first_piece(quads + 1);
  for (std::size_t i = 0; i < quads; ++i) first_piece[i + 1] = first_piece[i] + 1 + cuts_at(i, rate);
  std::vector<Item> pieces(first_piece.back());
  tbb::parallel_for(std::size_t{0}, quads, [&](std::size_t i) {
    const Corners corners = corners_of(mesh, mesh.quads[i]);
    const Box whole = bounds_of(corners);
    const Float4 extent = whole.extent();
    const int axis = extent[0] == max3(extent) ? 0 : extent[1] == max3(extent) ? 1 : 2;
    const std::size_t count = first_piece[i + 1] - first_piece[i];
    const auto plane = [&](std::size_t k) {
      return std::lerp(whole.lower[axis], whole.upper[axis], static_cast<float>(k) / static_cast<float>(count));
    };
    for (std::size_t k = 0; k < count; ++k) {
      Item& piece = pieces[first_piece[i] + k];
      piece = {.index = static_cast<std::uint32_t>(i)};
      piece.set_box(count == 1 ? whole : slice(corners, axis, plane(k), plane(k + 1)));
    }
  });
  return pieces;
}

}  // namespace motu
