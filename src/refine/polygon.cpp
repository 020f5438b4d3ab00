#include "refine/polygon.h"

#include <algorithm>

#include "motu/error.h"

namespace motu {

std::vector<std::uint32_t> triangulate(std::span<const Vec3f> positions, std::vector<std::uint32_t> corners) {
  const auto corner = [&](std::size_t i) { return corners[i % corners.size()]; };
  const auto area = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const Vec3d origin = positions[a].as<double>();
    return cross(positions[b].as<double>() - origin, positions[c].as<double>() - origin);
  };
  Vec3d normal{0, 0, 0};
  for (std::size_t i = 2; i < corners.size(); ++i) normal += area(corner(0), corner(i - 1), corner(i));
  const auto turn = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) { return dot(area(a, b, c), normal); };

  bool fan_folds = false;
  for (std::size_t i = 2; i < corners.size(); ++i) fan_folds |= turn(corner(0), corner(i - 1), corner(i)) < 0;
  if (fan_folds && corners.size() > max_concave_corners)
    throw Error("a concave face has {} corners; expected at most {}", corners.size(), max_concave_corners);

  // Ear clipping (Meisters 1975). It gives up after a whole turn without an ear: the polygon crosses itself.
  std::vector<std::uint32_t> indices;
  for (std::size_t i = 0, misses = 0; fan_folds && corners.size() > 3 && misses < corners.size(); ++i) {
    const std::uint32_t a = corner(i), b = corner(i + 1), c = corner(i + 2);
    const auto in_the_way = [&](std::uint32_t p) {
      return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
    };
    if (turn(a, b, c) > 0 && std::ranges::none_of(corners, in_the_way)) {
      indices.insert(indices.end(), {a, b, c});
      corners.erase(corners.begin() + static_cast<std::ptrdiff_t>((i + 1) % corners.size()));
      misses = 0;
    } else {
      ++misses;
    }
  }
  for (std::size_t i = 2; i < corners.size(); ++i) indices.insert(indices.end(), {corner(0), corner(i - 1), corner(i)});
  return indices;
}

}  // namespace motu
