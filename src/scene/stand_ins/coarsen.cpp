#include "scene/stand_ins/coarsen.h"

#include <meshoptimizer.h>

#include <cstdlib>
#include <ranges>
#include <utility>

namespace motu::stand_in {
namespace {

float knob(const char* name, float usual) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : usual;
}

/// About a level of the tree.
const float thinning_ratio = knob("LOD_RATIO", 12);
const float least_thinned = knob("LOD_LEAST", 192);
constexpr std::size_t least_simplified = 256;
/// Of a node's longest side.
const float surface_tolerance = 1.f / knob("LOD_TOL", 48);

float present_area(const Piece& piece) { return piece.area * piece.growth; }

/// Compact pieces that lie side by side stay as they are.
void spare_walls(std::vector<Piece>& pieces, const Box& box) {
  float area = 0;
  for (const Piece& piece : pieces)
    if (piece.role == Piece::Role::compact && piece.growth == 1) area += piece.box.area();
  if (area < knob("LOD_WALL", 0.4f) * box.area()) return;
  for (Piece& piece : pieces)
    if (piece.role == Piece::Role::compact && piece.growth <= 1) piece.role = Piece::Role::exact;
}

/// The area that survivors get, if there are to be about `wanted`. Larger pieces stay as they are.
float area_of_survivors(const std::vector<Piece>& pieces, float wanted) {
  float area = INFINITY;
  for (int round = 0; round < 4; ++round) {
    float small_area = 0, large = 0;
    for (const Piece& piece : pieces) {
      if (!piece.can_thin()) continue;
      present_area(piece) < area ? small_area += present_area(piece) : ++large;
    }
    area = small_area / std::max(wanted - large, wanted / 2);
  }
  return area;
}

struct SolidVertex {
  Corner corner;
  std::uint32_t shape;
};

}  // namespace

bool thin(Pieces& pieces, const Box& box) {
  std::vector<Piece>& list = pieces.list;
  const auto thinnable = [&] {
    return static_cast<float>(std::ranges::count_if(list, [](const Piece& p) { return p.can_thin() && p.growth > 0; }));
  };
  if (thinnable() < least_thinned) return false;
  spare_walls(list, box);
  if (thinnable() < least_thinned) return false;
  const float area = area_of_survivors(list, thinnable() / thinning_ratio);
  if (!(area > 0)) return false;

  // Neighbours in the list are neighbours in space, so one running sum spreads the survivors evenly.
  float owed = 0.5f;
  std::vector<Piece> kept;
  for (Piece& piece : list) {
    const bool stays =
        !piece.can_thin() || std::max(piece.area, present_area(piece)) >= area || piece.whole_area >= 4 * area;
    if (!stays) {
      owed += present_area(piece) / area * (std::exchange(piece.is_half_hidden, false) ? 0.5f : 1);
      if (owed < 1) continue;
      owed -= 1;
      piece.growth = area / piece.area;
    }
    kept.push_back(piece);
  }
  list = std::move(kept);
  pieces.thinning_error = std::max(pieces.thinning_error, std::sqrt(area));
  return true;
}

bool simplify(Pieces& pieces, const Box& box) {
  std::vector<Piece>& list = pieces.list;
  const auto is_solid = [](const Piece& piece) { return piece.role == Piece::Role::solid; };
  const std::size_t solids = std::ranges::count_if(list, is_solid);
  if (solids < least_simplified) return false;

  std::vector<SolidVertex> corners;
  std::vector<const Piece*> sources;  // For each triangle.
  for (const Piece& piece : list | std::views::filter(is_solid)) {
    for (int half = 0; half < (piece.is_triangle() ? 1 : 2); ++half) {
      for (const int k : {0, 1 + half, 2 + half}) corners.push_back({piece.corners[k], piece.shape});
      sources.push_back(&piece);
    }
  }
  std::vector<std::array<std::uint32_t, 3>> triangles(sources.size());
  std::vector<SolidVertex> vertices(meshopt_generateVertexRemap(triangles[0].data(), nullptr, corners.size(),
                                                                corners.data(), corners.size(), sizeof(SolidVertex)));
  std::vector<const Piece*> source_of(vertices.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    vertices[triangles[i / 3][i % 3]] = corners[i];
    source_of[triangles[i / 3][i % 3]] = sources[i / 3];
  }
  std::ranges::sort(triangles);  // A sliver may have come from several leaves.
  triangles.erase(std::ranges::unique(triangles).begin(), triangles.end());

  float error = 0;
  triangles.resize(meshopt_simplify(triangles[0].data(), triangles[0].data(), 3 * triangles.size(),
                                    &vertices[0].corner.position.x, vertices.size(), sizeof(SolidVertex), 0,
                                    surface_tolerance * max3(box.extent()),
                                    meshopt_SimplifyLockBorder | meshopt_SimplifyErrorAbsolute, &error) /
                   3);
  if (triangles.empty() || triangles.size() >= solids) return false;

  std::vector<Piece> coarse;
  std::ranges::remove_copy_if(list, std::back_inserter(coarse), is_solid);
  for (const std::array<std::uint32_t, 3>& triangle : triangles) {
    // It takes the Ptex face of a fine triangle at its first corner.
    Piece piece{.id = source_of[triangle[0]]->id, .shape = vertices[triangle[0]].shape, .role = Piece::Role::solid};
    for (int k = 0; k < 4; ++k) {
      piece.corners[k] = vertices[triangle[std::min(k, 2)]].corner;
      piece.box.grow(to_float4(piece.corners[k].position));
    }
    coarse.push_back(piece);
  }
  list = std::move(coarse);
  pieces.surface_error += error;
  return true;
}

}  // namespace motu::stand_in
