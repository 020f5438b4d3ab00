#include "shading/lights/portal_table.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "motu/error.h"
#include "shading/lights/portal.h"

namespace motu {

PortalRecord portal_record(const Portal& portal, int cells) {
  const Vec3d x = normalize(portal.edge1), y = normalize(portal.edge2), normal = cross(x, y);
  const double width = length(portal.edge1), height = length(portal.edge2);
  if (!(length(normal) > 1e-3 && length(portal.corner) + width + height <= 1e18))
    throw Error("a portal has sides of {} and {} at an angle whose sine is {}; expected a finite one with an area",
                width, height, length(normal));
  const Matrix3<double> axes{x, y, normalize(normal)};
  const Vec3f coarse = portal.corner.as<float>();
  return {.coarse = coarse,
          .fine = (portal.corner - coarse.as<double>()).as<float>(),
          .world_from_portal = axes.as<float>(),
          .portal_from_world = axes.inverse().as<float>(),
          .size = {static_cast<float>(width), static_cast<float>(height)},
          .cells = cells};
}

void append_portal_sums(PortalRecord& portal, const std::function<float(const Vec3f&)>& brightness,
                        std::vector<std::uint32_t>& words) {
  const std::size_t cells = portal.cells, side = 2 * cells + 1;
  const auto direction_at = [&](std::size_t x, std::size_t y) {
    // The table's corners stand for a quarter of the horizon each, so keep off its very edge.
    const auto place = [&](std::size_t i) { return std::clamp(0.5f * i, 0.01f, cells - 0.01f); };
    return portal_direction(portal, {place(x), place(y)});
  };
  std::vector<float> lattice(side * side);
  tbb::parallel_for(std::size_t{0}, side, [&](std::size_t y) {
    for (std::size_t x = 0; x < side; ++x) lattice[y * side + x] = brightness(direction_at(x, y));
  });

  std::vector<double> weights(cells * cells);
  tbb::parallel_for(std::size_t{0}, cells, [&](std::size_t row) {
    for (std::size_t column = 0; column < cells; ++column) {
      const std::size_t x = 2 * column + 1, y = 2 * row + 1;
      const auto line = [&](std::size_t i) { return lattice[i - 1] + 2. * lattice[i] + lattice[i + 1]; };
      const std::size_t centre = y * side + x;
      weights[row * cells + column] = (line(centre - side) + 2 * line(centre) + line(centre + side)) *
                                      portal_steradians(portal, portal.portal_from_world * direction_at(x, y));
    }
  });

  // Each cell gets at least 1, so that no light is left out, and all together stay below 2^31.
  const double total = std::accumulate(weights.begin(), weights.end(), 0.);
  const double scale = total > 0 ? (0x1p31 - 2. * static_cast<double>(weights.size())) / total : 0;
  portal.sums = words.size();
  words.resize(words.size() + (cells + 1) * (cells + 1));
  for (std::size_t row = 0; row < cells; ++row) {
    std::uint32_t* above = &words[portal.sums + row * (cells + 1) + 1];
    std::uint32_t along = 0;
    for (std::size_t column = 0; column < cells; ++column) {
      along += 1 + static_cast<std::uint32_t>(weights[row * cells + column] * scale);
      above[cells + 1 + column] = above[column] + along;
    }
  }
}

}  // namespace motu
