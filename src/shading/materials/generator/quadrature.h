// What the albedo tables are integrated with.
#pragma once
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "shading/materials/albedo.h"

namespace motu {

struct Node {
  Vec2 u;
  float weight;
};
using Rule = std::vector<Node>;

/// Quadrature on the unit square. `count` and `step` are successive Fibonacci numbers. The lattice is drawn towards
/// the edges, where samplers keep the tails of their lobes, which also makes the integrand periodic.
inline Rule fibonacci_rule(int count, int step) {
  const auto ease = [](float t) { return t * t * (3 - 2 * t); };
  Rule rule;
  float total = 0;
  for (int i = 0; i < count; ++i) {
    const float s = (to_float(i) + 0.5f) / to_float(count), t = (to_float(i * step % count) + 0.5f) / to_float(count);
    rule.push_back({{ease(s), ease(t)}, s * (1 - s) * t * (1 - t)});
    total += rule.back().weight;
  }
  for (Node& node : rule) node.weight /= total;
  return rule;
}

/// `f(coordinates)` at every knot, in the grid's order.
template <int... Knots, class Function>
auto at_knots(const Grid<Knots...>& /*shape*/, const Function& f) {
  using Coordinates = std::array<float, sizeof...(Knots)>;
  std::vector<std::invoke_result_t<Function, Coordinates>> results((Knots * ...));
  tbb::parallel_for(0, (Knots * ...), [&](int index) {
    int rest = index;
    const auto next = [&](int knots) {
      return to_float(std::exchange(rest, rest / knots) % knots) / to_float(knots - 1);
    };
    results[index] = f(Coordinates{next(Knots)...});
  });
  return results;
}

/// Stores `pick(result)` at each knot.
template <int... Knots, class Result, class Pick = std::identity>
void fill(Grid<Knots...>& grid, const std::vector<Result>& results, const Pick& pick = {}) {
  const auto fixed = [&](std::size_t i) {
    const float value = std::invoke(pick, results[std::min(i, results.size() - 1)]);
    if (!(std::abs(value) < 1.99f)) throw std::range_error(fmt::format("an albedo of {} does not fit", value));
    return static_cast<std::int32_t>(std::lround(value * Grid<Knots...>::unit));
  };
  for (std::size_t i = 0; i < results.size(); ++i) grid.pairs[i] = (fixed(i) & 0xffff) | fixed(i + 1) << 16;
}

inline Vec3 direction(float cosine, float cos_azimuth = 1) {
  const float sine = safe_sqrt(1 - sqr(cosine));
  return {sine * cos_azimuth, sine * safe_sqrt(1 - sqr(cos_azimuth)), std::max(cosine, 1e-5f)};
}

/// Where one facet sends the light from wo, after masking.
struct Bounce {
  Vec3 wi;
  float kept;
};

inline Bounce reflect(const Microsurface& surface, const Vec3& normal) {
  const Vec3 wi = surface.reflect(normal);
  return {wi, wi.z > 0 ? surface.weight(wi) : 0};
}

inline Bounce refract(const Microsurface& surface, const Vec3& normal, float eta) {
  const Vec3 wi = surface.refract(normal, eta);
  return {wi, wi.z < 0 ? surface.weight(wi) : 0};
}

/// Between the frames of a surface's two sides.
inline Vec3 flip(const Vec3& w) { return {w.x, w.y, -w.z}; }

/// pbrt-v4 joins a base to a light in two ways: by refracting the light's direction, and by sampling the base. Its
/// weight for the second takes the density of refracting outwards, not inwards, so the two sum to more than 1. This is
/// the excess, for a coat seen from the light and from within.
inline float direct_gain(const Microsurface& outside, const Microsurface& inside, float eta, float base_pdf) {
  const float inwards = outside.refraction(flip(inside.wo()), eta).pdf;
  const float outwards = inside.refraction(flip(outside.wo()), 1 / eta).pdf;
  return share(sqr(inwards), sqr(base_pdf)) - share(sqr(outwards), sqr(base_pdf));
}

}  // namespace motu
