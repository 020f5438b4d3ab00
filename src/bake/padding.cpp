#include "bake/padding.h"

#include "render/film.h"

namespace motu {
namespace {

/// Gives texels whose alpha is `target` the mean of their open neighbours, ring by ring, where `accepts(own, mean)`.
template <class Accepts>
void spread(Picture& map, float target, int steps, const Accepts& accepts) {
  const int width = map.window.width(), height = map.window.height();
  const auto color = [&](std::size_t texel) {
    return Rgb{map.rgba[4 * texel], map.rgba[4 * texel + 1], map.rgba[4 * texel + 2]};
  };
  const auto alpha = [&](std::size_t texel) -> float& { return map.rgba[4 * texel + 3]; };
  const auto for_each_neighbour = [&](std::size_t texel, const auto& visit) {
    const int x = static_cast<int>(texel % width), y = static_cast<int>(texel / width);
    for (int j = std::max(y - 1, 0); j <= std::min(y + 1, height - 1); ++j)
      for (int i = std::max(x - 1, 0); i <= std::min(x + 1, width - 1); ++i)
        visit(std::size_t{1} * j * width + i, i == x || j == y ? 1.f : 0.25f);
  };

  std::vector<bool> was_offered(map.rgba.size() / 4);
  std::vector<std::size_t> ring;
  const auto offer_around = [&](std::size_t texel) {
    for_each_neighbour(texel, [&](std::size_t other, float /*weight*/) {
      if (alpha(other) != target || was_offered[other]) return;
      was_offered[other] = true;
      ring.push_back(other);
    });
  };
  for (std::size_t texel = 0; texel < was_offered.size(); ++texel)
    if (alpha(texel) == texel_is::open) offer_around(texel);
  std::vector<std::pair<std::size_t, Rgb>> filled;
  for (int step = 0; step < steps && !ring.empty(); ++step) {
    filled.clear();
    for (const std::size_t texel : ring) {
      Rgb sum{0, 0, 0};
      float weights = 0;
      for_each_neighbour(texel, [&](std::size_t other, float weight) {
        if (alpha(other) != texel_is::open) return;
        sum += color(other) * weight;
        weights += weight;
      });
      if (accepts(color(texel), sum / weights)) filled.emplace_back(texel, sum / weights);
    }
    for (const auto& [texel, mean] : filled)
      std::ranges::copy(std::array{mean.x, mean.y, mean.z, texel_is::open}, &map.rgba[4 * texel]);
    ring.clear();
    for (const auto& [texel, mean] : filled) offer_around(texel);
  }
}

}  // namespace

void fill_enclosed(Picture& map, int steps) {
  spread(map, texel_is::enclosed, steps,
         [](const Rgb& own, const Rgb& mean) { return length(own) <= 0.25f * length(mean); });
}

void pad_charts(Picture& map, int steps) {
  for (std::size_t alpha = 3; alpha < map.rgba.size(); alpha += 4)
    if (map.rgba[alpha] == texel_is::enclosed) map.rgba[alpha] = texel_is::open;
  spread(map, texel_is::uncovered, steps, [](const Rgb&, const Rgb&) { return true; });
}

}  // namespace motu
