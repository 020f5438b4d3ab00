// Runs during the build: integrates the BSDFs' own lobes, and writes the source file that defines `albedo_tables`.
#include <fmt/os.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "shading/materials/generator/coated_metal.h"
#include "shading/materials/generator/quadrature.h"
#include "shading/materials/principled_lobes.h"

namespace motu {
namespace {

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
    double entering = 0, arriving = 0, gained = 0;
  };
  const Rule rule = fibonacci_rule(144, 89);
  const auto integrate = [&](const auto& x, double thickness) {
    const auto seen_from = [&](const Vec3& w) {
      return Microsurface(distribution, {sqr(x[1]), sqr(x[1])}, w, Scattering::reflection_and_refraction);
    };
    const Microsurface surface = seen_from(direction(axis::cosine_at(x[0])));
    const float eta = axis::eta_at(x[2]);
    Sums sums;
    for (const Node& node : rule) {
      const Vec3 normal = surface.sample_normal(node.u, true);
      const Bounce inside = refract(surface, normal, eta);
      const float light = node.weight * inside.kept * (1 - fresnel_dielectric(surface.cosine_to(normal), eta));
      sums.entering += light;
      sums.arriving += light * std::exp(-thickness / std::abs(inside.wi.z));
      if (thickness == 0 && light > 0)
        sums.gained += light * direct_gain(surface, seen_from(flip(inside.wi)), eta, -inside.wi.z * inv_pi);
    }
    return sums;
  };
  const std::vector<Sums> clear = at_knots(coat.entering, [&](auto x) { return integrate(x, 0); });
  fill(coat.entering, clear, [](const Sums& sums) { return static_cast<float>(sums.entering); });
  fill(coat.direct_gain, clear, [](const Sums& sums) { return static_cast<float>(sums.gained / sums.entering); });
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
  fill_coated_metal(tables->coated_metal, tables->coats[static_cast<int>(FacetDistribution::ggx)]);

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
