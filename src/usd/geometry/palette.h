#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace motu::usd {

/// Things in groups, by values that each has.
struct Palette {
  std::vector<std::uint32_t> group_of;  ///< For each thing.
  std::vector<std::uint32_t> examples;  ///< For each group, the first thing in it.
  bool is_exact = true;                 ///< The things in a group have the same values, and not only near ones.
};

/// `values` has `width` numbers for each thing in turn. Where they make more than `max_groups`, they are rounded on
/// ever coarser grids.
Palette make_palette(std::span<const float> values, std::size_t width, std::size_t max_groups);

/// How many groups the instances of a prototype of that many points may have, since each takes a copy of it.
inline std::size_t most_copies_of(double points) {
  constexpr double points_in_copies = 4e6;
  return static_cast<std::size_t>(std::clamp(points_in_copies / std::max(points, 1.), 8., 4096.));
}

}  // namespace motu::usd
