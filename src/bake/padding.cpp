#include "bake/padding.h"

#include "render/film.h"

namespace motu {
namespace {

/// Calls `visit(texel, weight)` for a texel and its eight neighbours.
template <class Visit>
void visit_around(std::size_t texel, int width, int height, const Visit& visit) {
  const int x = static_cast<int>(texel % width), y = static_cast<int>(texel / width);
  for (int j = std::max(y - 1, 0); j <= std::min(y + 1, height - 1); ++j)
    for (int i = std::max(x - 1, 0); i <= std::min(x + 1, width - 1); ++i)
      visit(std::size_t{1} * j * width + i, i == x || j == y ? 1.f : 0.25f);
}

/// Gives texels whose alpha is `target` the mean of their open neighbours, ring by ring, where `accepts(own, mean)`.
template <class Accepts>
void spread(Picture& map, float target, int steps, const Accepts& accepts) {
  const int width = map.window.width(), height = map.window.height();
  const auto color = [&](std::size_t texel) {
    return Rgb{map.rgba[4 * texel], map.rgba[4 * texel + 1], map.rgba[4 * texel + 2]};
  };
  const auto alpha = [&](std::size_t texel) -> float& { return map.rgba[4 * texel + 3]; };

  std::vector<bool> was_offered(map.rgba.size() / 4);
  std::vector<std::size_t> ring;
  const auto offer_around = [&](std::size_t texel) {
    visit_around(texel, width, height, [&](std::size_t other, float /*weight*/) {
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
      visit_around(texel, width, height, [&](std::size_t other, float weight) {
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

/// Where few rays get out, as in a room whose walls face outwards, chance makes specks of open texels. They would
/// spread their light into true shadows. So only squares of three by three that hold no enclosed texel stay open.
void close_specks(Picture& map) {
  const int width = map.window.width(), height = map.window.height();
  const auto alpha = [&](std::size_t texel) -> float& { return map.rgba[4 * texel + 3]; };
  const auto any_around = [&](std::size_t texel, const auto& holds) {
    bool found = false;
    visit_around(texel, width, height, [&](std::size_t other, float /*weight*/) { found |= holds(other); });
    return found;
  };
  std::vector<bool> is_near_enclosed(map.rgba.size() / 4);
  for (std::size_t texel = 0; texel < is_near_enclosed.size(); ++texel)
    if (alpha(texel) == texel_is::enclosed)
      visit_around(texel, width, height, [&](std::size_t other, float /*weight*/) { is_near_enclosed[other] = true; });
  for (std::size_t texel = 0; texel < is_near_enclosed.size(); ++texel)
    if (is_near_enclosed[texel] && alpha(texel) == texel_is::open &&
        !any_around(texel, [&](std::size_t other) { return !is_near_enclosed[other]; }))
      alpha(texel) = texel_is::enclosed;
}

}  // namespace

void fill_enclosed(Picture& map, int steps) {
  close_specks(map);
  spread(map, texel_is::enclosed, steps,
         [](const Rgb& own, const Rgb& mean) { return length(own) <= 0.25f * length(mean); });
}

void pad_charts(Picture& map, int steps) {
  for (std::size_t alpha = 3; alpha < map.rgba.size(); alpha += 4)
    if (map.rgba[alpha] == texel_is::enclosed) map.rgba[alpha] = texel_is::open;
  spread(map, texel_is::uncovered, steps, [](const Rgb&, const Rgb&) { return true; });
}

}  // namespace motu
