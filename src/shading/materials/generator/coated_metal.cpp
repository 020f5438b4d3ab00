// Walks between a clear coat and a white metal, to find how much light each of the BSDF's lobes must carry.
#include "shading/materials/generator/coated_metal.h"

#include <numeric>
#include <random>

#include "shading/materials/generator/quadrature.h"
#include "shading/materials/sunken_lobe.h"

namespace motu {
namespace {

constexpr int bounces = 5;  ///< As pbrt-v4 has by default.

/// The choices of one walk.
struct Choices {
  Vec2 entry, metal[bounces], top[bounces];
};

/// Each choice runs through one Fibonacci lattice, in an order of its own.
std::vector<Choices> shuffled_lattices(int count, int step) {
  std::vector<Choices> walks(count);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random(1);
  const auto middle = [&](int cell) { return (to_float(cell) + 0.5f) / to_float(count); };
  const auto deal = [&](const auto& place) {
    for (int i = count - 1; i > 0; --i) std::swap(order[i], order[random() % (i + 1)]);
    for (int i = 0; i < count; ++i) place(walks[i]) = Vec2{middle(order[i]), middle(order[i] * step % count)};
  };
  deal([](Choices& walk) -> Vec2& { return walk.entry; });
  for (int n = 0; n < bounces; ++n) {
    deal([&](Choices& walk) -> Vec2& { return walk.metal[n]; });
    deal([&](Choices& walk) -> Vec2& { return walk.top[n]; });
  }
  return walks;
}

Microsurface ggx(float alpha, const Vec3& wo, Scattering scattering = Scattering::reflection_and_refraction) {
  return {FacetDistribution::ggx, {alpha, alpha}, {wo.x, wo.y, std::max(wo.z, 1e-5f)}, scattering};
}

struct Layers {
  float top, metal, eta;
};

struct Escapes {
  float by_bounce[bounces] = {};
  float gained = 0;  ///< What pbrt-v4 adds to the first, for a sampled light.
};

/// At the coat, light both leaves and goes on.
void walk(const Layers& layers, const Microsurface& outside, const Choices& choices, Escapes& escapes) {
  const Vec3 entry = outside.sample_normal(choices.entry, true);
  Bounce falling = refract(outside, entry, layers.eta);
  float light = falling.kept * (1 - fresnel_dielectric(outside.cosine_to(entry), layers.eta));
  for (int n = 0; n < bounces && light > 1e-4f; ++n) {
    const Microsurface metal = ggx(layers.metal, -falling.wi, Scattering::reflection);
    const Bounce rising = reflect(metal, metal.sample_normal(choices.metal[n], true));
    if (rising.kept == 0) return;
    light *= rising.kept;

    const Microsurface inside = ggx(layers.top, flip(-rising.wi));
    const Vec3 normal = inside.sample_normal(choices.top[n], true);
    const float fresnel = fresnel_dielectric(inside.cosine_to(normal), 1 / layers.eta);
    if (fresnel < 1) {
      const Bounce out = refract(inside, normal, 1 / layers.eta);
      const float escaped = light * out.kept * (1 - fresnel);
      escapes.by_bounce[n] += escaped;
      if (n == 0 && escaped > 0 && !inside.smooth() && !metal.smooth())
        escapes.gained += escaped * direct_gain(ggx(layers.top, flip(out.wi)), inside, layers.eta,
                                                ggx(layers.metal, metal.wo()).reflection(rising.wi).pdf);
    }
    falling = reflect(inside, normal);
    falling.wi = flip(falling.wi);
    light *= falling.kept * fresnel;
  }
}

/// With the coat's two transmittances, summed over the walks.
float lobe_albedo(const Coat& coat, const Vec2& alpha, const Vec3& wo, const std::vector<Choices>& walks) {
  const SunkenLobe lobe(coat, alpha, wo);
  float sum = 0;
  for (const Choices& choices : walks) {
    const Vec3 w = lobe.sample(choices.metal[0], true);
    if (w.z > coat.critical_cosine())
      sum += lobe.surface().weight(w) * coat.entering(SunkenDirection::emerge(coat, w).z, true);
  }
  return sum * coat.entering(wo.z, true);
}

/// Of the geometric series that starts with the second bounce, and has the sum of all from there on.
float later_ratio(const Escapes& escapes) {
  const float sum = std::accumulate(escapes.by_bounce + 1, escapes.by_bounce + bounces, 0.f);
  float ratio = 0;
  for (int bit = 1; bit < 16; ++bit) {
    const float tried = ratio + std::ldexp(1.f, -bit);
    float series = 0;
    for (int n = 1; n < bounces; ++n) series = 1 + tried * series;
    if (series * escapes.by_bounce[1] < sum) ratio = tried;
  }
  return ratio;
}

}  // namespace

void fill_coated_metal(AlbedoTables::CoatedMetal& tables, const AlbedoTables::Coat& coat_tables) {
  struct Knot {
    float first, second, ratio, gain;
  };
  const std::vector<Choices> walks = shuffled_lattices(610, 377);
  const std::vector<Knot> knots = at_knots(tables.first, [&](auto x) {
    // The first knots stand for what is nearly grazing, and nearly smooth.
    const Vec3 wo = direction(std::max(x[0], 0.02f));
    const Vec2 alphas = axis::layers_at(std::max(x[1], 0.065f), x[2]);
    const Layers layers{alphas.x, alphas.y, axis::eta_at(x[3])};
    const Microsurface outside = ggx(layers.top, wo);
    Escapes escapes;
    for (const Choices& choices : walks) walk(layers, outside, choices, escapes);

    const Coat coat(coat_tables, outside, layers.eta, 0);
    const SunkenAlphas lobes(coat, {layers.top, layers.top}, {layers.metal, layers.metal}, wo.z);
    const auto scale = [&](float escaped, const Vec2& alpha) {
      const float albedo = std::max(lobe_albedo(coat, alpha, wo, walks), 1e-6f);
      return std::min(escaped / (albedo * AlbedoTables::CoatedMetal::scale), 1.9f);
    };
    return Knot{scale(escapes.by_bounce[0], lobes.first), scale(escapes.by_bounce[1], lobes.later),
                later_ratio(escapes), escapes.gained / std::max(escapes.by_bounce[0], 1e-6f)};
  });
  fill(tables.first, knots, &Knot::first);
  fill(tables.second, knots, &Knot::second);
  fill(tables.ratio, knots, &Knot::ratio);
  fill(tables.direct_gain, knots, &Knot::gain);
}

}  // namespace motu
