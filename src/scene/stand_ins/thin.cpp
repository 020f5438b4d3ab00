#include <algorithm>
#include <utility>

#include "scene/stand_ins/coarsen.h"

namespace motu::stand_in {
namespace {

/// About a level of the tree.
constexpr float thinning_ratio = 16;
constexpr float least_thinned = 48;

float present_area(const Piece& piece) { return piece.area * piece.growth; }

/// Compact pieces that lie side by side stay as they are.
void spare_walls(std::vector<Piece>& pieces, const Box& box) {
  float area = 0;
  for (const Piece& piece : pieces)
    if (piece.role == Piece::Role::compact && piece.growth == 1) area += piece.box.area();
  if (area < 0.4f * box.area()) return;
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

/// How much of their area pieces show, as they also hide each other: less, the more closely they fill their box.
float unhidden_share(float area, const Box& box) {
  constexpr float overlap = 0.6f;  // Fitted. Survivors still hide some of each other.
  const float depth = overlap * area / box.area();
  return depth > 0 && depth < INFINITY ? -std::expm1(-depth) / depth : 1;
}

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
  Box cluster;  // Of those since the last survivor.
  std::vector<Piece> kept;
  for (Piece& piece : list) {
    const bool stays =
        !piece.can_thin() || std::max(piece.area, present_area(piece)) >= area || piece.whole_area >= 4 * area;
    if (!stays) {
      owed += present_area(piece) / area * (std::exchange(piece.is_half_hidden, false) ? 0.5f : 1);
      cluster.grow(piece.box);
      if (owed < 1) continue;
      owed -= 1;
      piece.growth = std::max(area * unhidden_share(area, std::exchange(cluster, {})) / piece.area, 1.f);
    }
    kept.push_back(piece);
  }
  list = std::move(kept);
  pieces.thinning_error = std::max(pieces.thinning_error, std::sqrt(area));
  return true;
}

}  // namespace motu::stand_in
