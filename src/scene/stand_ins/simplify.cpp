#include <meshoptimizer.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "scene/stand_ins/coarsen.h"

namespace motu::stand_in {
namespace {

constexpr std::size_t least_simplified = 256;
/// Of a node's longest side.
constexpr float surface_tolerance = 1.f / 48;

struct SolidVertex {
  Corner corner;
  std::uint32_t shape;
};

}  // namespace

bool simplify(Pieces& pieces, const Box& box) {
  std::vector<Piece>& list = pieces.list;
  const auto is_solid = [](const Piece& piece) { return piece.role == Piece::Role::solid && !piece.keeps_its_edges; };
  const std::size_t solids = std::ranges::count_if(list, is_solid);
  // Among much foliage they stay, so that bounces can use the stand-in too.
  if (solids < std::max(least_simplified, list.size() / 2)) return false;

  std::vector<SolidVertex> corners;
  for (const Piece& piece : list | std::views::filter(is_solid)) {
    for (int half = 0; half < (piece.is_triangle() ? 1 : 2); ++half)
      for (const int k : {0, 1 + half, 2 + half}) corners.push_back({piece.corners[k], piece.shape});
  }
  std::vector<std::array<std::uint32_t, 3>> triangles(corners.size() / 3);
  std::vector<SolidVertex> vertices(meshopt_generateVertexRemap(triangles[0].data(), nullptr, corners.size(),
                                                                corners.data(), corners.size(), sizeof(SolidVertex)));
  for (std::size_t i = 0; i < corners.size(); ++i) vertices[triangles[i / 3][i % 3]] = corners[i];

  float error = 0;
  triangles.resize(meshopt_simplify(triangles[0].data(), triangles[0].data(), 3 * triangles.size(),
                                    &vertices[0].corner.position.x, vertices.size(), sizeof(SolidVertex), 0,
                                    surface_tolerance * max3(box.extent()),
                                    meshopt_SimplifyLockBorder | meshopt_SimplifyErrorAbsolute, &error) /
                   3);
  if (triangles.empty() || triangles.size() >= solids) return false;

  std::erase_if(list, is_solid);
  for (const std::array<std::uint32_t, 3>& triangle : triangles) {
    Piece piece{.shape = vertices[triangle[0]].shape, .role = Piece::Role::solid};
    for (int k = 0; k < 4; ++k) {
      piece.corners[k] = vertices[triangle[std::min(k, 2)]].corner;
      piece.box.grow(to_float4(piece.corners[k].position));
    }
    list.push_back(piece);
  }
  // That is a mean over planes, which single points exceed. A flat surface still counts as simplified.
  pieces.surface_error += std::max(2 * error, std::numeric_limits<float>::min());
  return true;
}

}  // namespace motu::stand_in
