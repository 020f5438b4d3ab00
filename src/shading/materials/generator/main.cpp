// Runs during the build: integrates the BSDFs' own lobes, and writes the source file that defines `albedo_tables`.
#include <fmt/os.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <utility>
#include <vector>

#include "shading/materials/albedo.h"
#include "shading/materials/principled_lobes.h"

namespace motu {
namespace {

struct Node {
  Vec2 u;
  float weight;
};
using Rule = std::vector<Node>;

/// Quadrature on the unit square. `count` and `step` are successive Fibonacci numbers. The lattice is drawn towards
/// the edges, where samplers keep the tails of their lobes, which also makes the integrand periodic.
Rule fibonacci_rule(int count, int step) {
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

Vec3 direction(float cosine, float cos_azimuth = 1) {
  const float sine = safe_sqrt(1 - sqr(cosine));
  return {sine * cos_azimuth, sine * safe_sqrt(1 - sqr(cos_azimuth)), std::max(cosine, 1e-5f)};
}

/// Where one facet sends the light from wo, after masking.
struct Bounce {
  Vec3 wi;
  float kept;
};

Bounce reflect(const Microsurface& surface, const Vec3& normal) {
  const Vec3 wi = surface.reflect(normal);
  return {wi, wi.z > 0 ? surface.weight(wi) : 0};
}

Bounce refract(const Microsurface& surface, const Vec3& normal, float eta) {
  const Vec3 wi = surface.refract(normal, eta);
  return {wi, wi.z < 0 ? surface.weight(wi) : 0};
}

struct SpecularSums {
  float mirror = 0, reflected[2] = {}, scattered[2] = {};
};

SpecularSums integrate_specular(const Rule& rule, const Vec3& wo, float roughness, float aspect, float eta) {
  const Microsurface surface(FacetDistribution::ggx, principled_alpha(roughness, aspect), wo,
                             Scattering::reflection_and_refraction);
  const bool smooth = surface.smooth();
  SpecularSums sums;
  for (const Node& node : rule) {
    const Vec3 normal = surface.sample_normal(node.u, true);
    const float mirrored = node.weight * (smooth ? 1 : reflect(surface, normal).kept);
    sums.mirror += mirrored;
    for (int side = 0; side < 2; ++side) {
      const float relative = side == 0 ? eta : 1 / eta;
      const float fresnel = fresnel_dielectric(surface.cosine_to(normal), relative);
      const float refracted = node.weight * (smooth ? 1 : refract(surface, normal, relative).kept);
      sums.reflected[side] += mirrored * fresnel;
      sums.scattered[side] += mirrored * fresnel + refracted * (1 - fresnel);
    }
  }
  return sums;
}

void fill_dielectric(auto& tables, const std::vector<SpecularSums>& sums) {
  for (std::size_t side = 0; side < std::size(tables.reflected); ++side) {
    fill(tables.reflected[side], sums, [&](const SpecularSums& s) { return s.reflected[side]; });
    fill(tables.scattered[side], sums, [&](const SpecularSums& s) { return s.scattered[side]; });
  }
}

/// Subtracts from each knot the one at the start of its aspect axis, which is isotropic.
template <int Cosines, int Roughnesses, int Aspects, int... Rest>
std::vector<SpecularSums> less_isotropic(const Grid<Cosines, Roughnesses, Aspects, Rest...>& /*shape*/,
                                         std::vector<SpecularSums> sums) {
  constexpr int stride = Cosines * Roughnesses;
  for (int i = static_cast<int>(sums.size()) - 1; i >= 0; --i) {
    const SpecularSums isotropic = sums[i - i / stride % Aspects * stride];
    sums[i].mirror -= isotropic.mirror;
    sums[i].reflected[0] -= isotropic.reflected[0];
    sums[i].scattered[0] -= isotropic.scattered[0];
  }
  return sums;
}

void fill_specular(AlbedoTables& tables) {
  const Rule fine = fibonacci_rule(2584, 1597), medium = fibonacci_rule(610, 377), coarse = fibonacci_rule(233, 144);
  const auto isotropic = [](const Rule& rule, float cosine, float roughness, float eta) {
    return integrate_specular(rule, direction(axis::cosine_at(cosine)), roughness, 1, axis::eta_at(eta));
  };
  const auto anisotropic = [&](const auto& x, float eta) {
    return integrate_specular(coarse, direction(axis::cosine_at(x[0]), axis::cosine_at(x[3])), x[1],
                              axis::aspect_at(x[2]), axis::eta_at(eta));
  };
  auto& base = tables.isotropic;
  fill(base.mirror, at_knots(base.mirror, [&](auto x) { return isotropic(fine, x[0], x[1], 0).mirror; }));
  fill_dielectric(base, at_knots(base.reflected[0], [&](auto x) { return isotropic(medium, x[0], x[1], x[2]); }));

  auto& extra = tables.anisotropic;
  fill(extra.mirror, less_isotropic(extra.mirror, at_knots(extra.mirror, [&](auto x) { return anisotropic(x, 0); })),
       &SpecularSums::mirror);
  const auto& shape = extra.reflected[0];
  fill_dielectric(extra, less_isotropic(shape, at_knots(shape, [&](auto x) { return anisotropic(x, x[4]); })));
}

void fill_entering(AlbedoTables::Coat& coat, FacetDistribution distribution) {
  struct Sums {
    double entering = 0, arriving = 0;
  };
  const Rule rule = fibonacci_rule(144, 89);
  const auto integrate = [&](const auto& x, double thickness) {
    const Microsurface surface(distribution, {sqr(x[1]), sqr(x[1])}, direction(axis::cosine_at(x[0])),
                               Scattering::reflection_and_refraction);
    const float eta = axis::eta_at(x[2]);
    Sums sums;
    for (const Node& node : rule) {
      const Vec3 normal = surface.sample_normal(node.u, true);
      const Bounce inside = refract(surface, normal, eta);
      const float light = node.weight * inside.kept * (1 - fresnel_dielectric(surface.cosine_to(normal), eta));
      sums.entering += light;
      sums.arriving += light * std::exp(-thickness / std::abs(inside.wi.z));
    }
    return sums;
  };
  fill(coat.entering, at_knots(coat.entering, [&](auto x) { return static_cast<float>(integrate(x, 0).entering); }));
  fill(coat.inside_cosine, at_knots(coat.inside_cosine, [&](auto x) {
         const double thickness = clamp(axis::thickness_at(x[3]), 1e-3f, 20.f);
         const Sums sums = integrate(x, thickness);
         return static_cast<float>(thickness / std::log(sums.entering / sums.arriving));
       }));
}

/// One set of paths up to the coat and back serves every thickness.
template <int Thicknesses, int... Rest>
void fill_returning(Grid<Thicknesses, Rest...>& grid, FacetDistribution distribution) {
  const Rule rule = fibonacci_rule(6765, 4181);
  const auto rows = at_knots(Grid<Rest...>{}, [&](auto x) {
    std::array<float, Thicknesses> row{};
    double cosine_squared = 0.5;
    for (const Node& node : rule) {
      // A step that has nothing in common with the lattice's golden ratio.
      cosine_squared = std::fmod(cosine_squared + std::numbers::sqrt2, 1.0);
      const Vec3 wo = direction(std::sqrt(static_cast<float>(cosine_squared)));
      const Microsurface surface(distribution, {sqr(x[0]), sqr(x[0])}, wo);
      const Vec3 normal = surface.sample_normal(node.u, true);
      const Bounce down = reflect(surface, normal);
      if (down.kept == 0) continue;
      const float light =
          node.weight * down.kept * fresnel_dielectric(surface.cosine_to(normal), 1 / axis::eta_at(x[1]));
      for (int i = 0; i < Thicknesses; ++i) {
        const float depth = axis::thickness_at(to_float(i) / (Thicknesses - 1)) * (1 / wo.z + 1 / down.wi.z);
        if (depth < 16) row[i] += light * std::exp(-depth);
      }
    }
    return row;
  });
  std::vector<float> values;
  for (const auto& row : rows) values.insert(values.end(), row.begin(), row.end());
  fill(grid, values);
}

void fill_principled_lobes(AlbedoTables& tables) {
  const Rule rule = fibonacci_rule(987, 610);
  const auto mean = [&](float cosine, const auto& f) {
    float sum = 0;
    for (const Node& node : rule) sum += node.weight * f(direction(axis::cosine_at(cosine)), node.u);
    return sum;
  };
  // Uniform, because `burley_flat` has a pole at the horizon that only the cosine cancels.
  const auto albedo = [&](float cosine, const auto& shape) {
    return mean(cosine,
                [&](const Vec3& wo, const Vec2& u) { return 2 * u.x * shape(wo, direction(u.x, cos(pi * u.y))); });
  };
  fill(tables.sheen, at_knots(tables.sheen, [&](auto x) { return albedo(x[0], burley_sheen); }));
  fill(tables.flat, at_knots(tables.flat, [&](auto x) {
         return albedo(x[0], [&](const Vec3& wo, const Vec3& wi) { return burley_flat(wo, wi, x[1]); });
       }));
  fill(tables.clearcoat, at_knots(tables.clearcoat, [&](auto x) {
         const Clearcoat coat(x[1]);
         return mean(x[0], [&](const Vec3& wo, const Vec2& u) {
           const Vec3 wi = coat.sample(wo, u);
           const Clearcoat::Value found = coat.evaluate(wo, wi);
           return wi.z > 0 ? found.value / found.pdf : 0;
         });
       }));
}

void write_source(const char* path) {
  const auto tables = std::make_unique<AlbedoTables>();
  fill_specular(*tables);
  fill_principled_lobes(*tables);
  for (const FacetDistribution distribution : {FacetDistribution::ggx, FacetDistribution::beckmann}) {
    AlbedoTables::Coat& coat = tables->coats[static_cast<int>(distribution)];
    fill_entering(coat, distribution);
    fill_returning(coat.returning, distribution);
  }

  std::vector<std::int32_t> words(sizeof(AlbedoTables) / sizeof(std::int32_t));
  std::memcpy(words.data(), tables.get(), sizeof(AlbedoTables));
  fmt::ostream file = fmt::output_file(path);
  file.print("#include \"packed/material_records.h\"\n#pragma GCC diagnostic ignored \"-Wmissing-braces\"\n");
  file.print("namespace motu {{\nextern const AlbedoTables albedo_tables = {{\n");
  for (const std::int32_t word : words) file.print("{},\n", word);
  file.print("}};\n}}\n");
  file.close();
}

}  // namespace
}  // namespace motu

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("expected one argument, the source file to write");
  motu::write_source(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
