#include "usd/geometry/palette.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <unordered_map>

namespace motu::usd {

Palette make_palette(std::span<const float> values, std::size_t width, std::size_t max_groups) {
  std::vector<float> low(width, std::numeric_limits<float>::max()), high(width, std::numeric_limits<float>::lowest());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    low[i % width] = std::min(low[i % width], values[i]);
    high[i % width] = std::max(high[i % width], values[i]);
  }

  const std::size_t things = values.size() / width;
  std::vector<float> cell(width);
  constexpr int unrounded = 1024;
  for (int steps = unrounded;; steps = steps * 3 / 4) {
    Palette palette{.is_exact = steps == unrounded};
    palette.group_of.reserve(things);
    std::unordered_map<std::string, std::uint32_t> groups;
    for (std::uint32_t thing = 0; thing < things && groups.size() <= max_groups; ++thing) {
      for (std::size_t k = 0; k < width; ++k) {
        const float value = values[thing * width + k], share = (value - low[k]) / (high[k] - low[k]);
        cell[k] = palette.is_exact ? value : std::isfinite(share) ? std::round(share * static_cast<float>(steps)) : 0;
      }
      const auto [group, is_new] =
          groups.try_emplace({reinterpret_cast<const char*>(cell.data()), width * sizeof(float)}, groups.size());
      if (is_new) palette.examples.push_back(thing);
      palette.group_of.push_back(group->second);
    }
    if (groups.size() <= max_groups) return palette;
  }
}

}  // namespace motu::usd
