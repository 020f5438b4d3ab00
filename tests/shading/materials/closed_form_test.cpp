// Values against the textbook forms, written here in angles and complex numbers.
#include <complex>

#include "probe.h"

namespace motu::testing {
namespace {

double fresnel(double cosine, std::complex<double> eta) {
  const std::complex<double> refracted = std::sqrt(1.0 - (1 - cosine * cosine) / (eta * eta));
  return (std::norm((eta * cosine - refracted) / (eta * cosine + refracted)) +
          std::norm((cosine - eta * refracted) / (cosine + eta * refracted))) /
         2;
}

struct Facets {
  double alpha;
  bool is_ggx = true;

  double density(const Vec3& h) const {
    const double slope2 = std::pow(std::tan(std::acos(h.z)) / alpha, 2);
    return (is_ggx ? std::pow(1 + slope2, -2) : std::exp(-slope2)) / (pi * alpha * alpha * std::pow(h.z, 4));
  }
  double lambda(const Vec3& w) const {
    const double a = 1 / (alpha * std::tan(std::acos(std::abs(w.z))));
    return is_ggx ? (std::sqrt(1 + 1 / (a * a)) - 1) / 2 : (std::exp(-a * a) / (a * std::sqrt(pi)) - std::erfc(a)) / 2;
  }
  double masked_density(const Vec3& h, const Vec3& wo, const Vec3& wi) const {
    return density(h) / (1 + lambda(wo) + lambda(wi));
  }
  /// f * cos without Fresnel.
  double reflection(const Vec3& wo, const Vec3& wi) const {
    return masked_density(normalize(wo + wi), wo, wi) / (4 * wo.z);
  }
};

const Vec3 wo = towards(0.35f, 0.2f), wi = towards(0.6f, 3), half = normalize(wo + wi);
Vec3 behind(const Vec3& w) { return {w.x, w.y, -w.z}; }

::testing::AssertionResult close(double found, double expected) {
  return ::testing::AssertionResult(std::abs(found - expected) < 1e-4 * expected) << found << " for " << expected;
}

TEST(Diffuse, IsTwoSidedOpaqueAndClamped) {
  const Probe probe(DiffuseMaterial{{{0.3f, 1.5f, -1}}});
  const Color value = probe.evaluate(behind(wo), behind(wi)).value;
  EXPECT_TRUE(close(value.x, 0.3 * wi.z / pi));
  EXPECT_TRUE(close(value.y, wi.z / pi));
  EXPECT_EQ(value.z, 0);
  EXPECT_EQ(probe.evaluate(wo, behind(wi)).value, splat(0));
  EXPECT_FALSE(probe.transmits(wo));
}

TEST(Diffuse, FollowsOrenAndNayar) {
  const double variance = std::pow(pi / 9, 2);
  const double a = 1 - variance / (2 * (variance + 0.33)), b = 0.45 * variance / (variance + 0.09);
  const Probe probe(DiffuseMaterial{gray(1), {20}});
  const double retro = std::cos(0.7) * std::sin(std::acos(0.35)) * std::tan(std::acos(0.6));
  EXPECT_TRUE(close(probe.evaluate(wo, towards(0.6f, 0.9f)).value.x, (a + b * retro) * 0.6 / pi));
  EXPECT_TRUE(close(probe.evaluate(wo, wi).value.x, a * wi.z / pi));
}

TEST(DiffuseTransmission, ScalesAndThenClamps) {
  const Probe probe(DiffuseTransmissionMaterial{gray(4), gray(0.5f), 0.5f});
  EXPECT_TRUE(close(probe.evaluate(wo, wi).value.x, wi.z / pi));
  EXPECT_TRUE(close(probe.evaluate(wo, behind(wi)).value.x, 0.25 * wi.z / pi));
}

TEST(Conductor, HasTheComplexFresnelOnBothDistributions) {
  for (const bool is_ggx : {true, false}) {
    const Probe probe(ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::complex_index,
                                        .eta = gray(0.9f),
                                        .k = gray(2.4f),
                                        .roughness = is_ggx ? ggx(0.6f, 0.6f) : beckmann(0.6f, 0.6f)});
    const double expected = Facets{0.6, is_ggx}.reflection(wo, wi) * fresnel(dot(wo, half), {0.9, 2.4});
    EXPECT_TRUE(close(probe.evaluate(wo, wi).value.x, expected));
    EXPECT_TRUE(close(probe.evaluate(behind(wo), behind(wi)).value.x, expected));
  }
}

TEST(Conductor, SmoothOneIsAMirror) {
  const Probe metal(ConductorMaterial{.reflectance = gray(0.6f), .roughness = ggx(9e-4f, 0)});
  const BsdfSample s = metal.sample(wo, 0.5f, {0.1f, 0.8f});
  EXPECT_TRUE(s.specular);
  EXPECT_EQ(s.spread, 0);
  EXPECT_EQ(s.wi, (Vec3{-wo.x, -wo.y, wo.z}));
  EXPECT_TRUE(close(s.weight.x, fresnel(wo.z, {1, std::sqrt(6.0)})));
  EXPECT_TRUE(close(metal.sample(towards(1), 0.5f, {}).weight.x, 0.6));
  EXPECT_FALSE(metal.scatters(wo));
  EXPECT_EQ(metal.evaluate(wo, s.wi).pdf, 0);

  const Probe mirror(ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::constant, .reflectance = gray(0.6f)});
  EXPECT_TRUE(close(mirror.sample(towards(0.05f), 0.5f, {}).weight.x, 0.6));
}

TEST(Conductor, AlbedoAtAnAlphaOfOneIsOneLessLnTwo) {
  const Probe probe(ConductorMaterial{
      .fresnel = ConductorMaterial::Fresnel::constant, .reflectance = gray(1), .roughness = ggx(1, 1)});
  Rng rng(5);
  RunningMean albedo;
  for (int i = 0; i < 500'000; ++i) albedo.add(probe.sample(towards(1), rng).weight.x);
  const double expected = 1 - std::log(2.0), tolerance = significant * albedo.standard_error();
  ASSERT_LT(tolerance, 0.01 * expected);
  EXPECT_NEAR(albedo.mean(), expected, tolerance);
}

TEST(Dielectric, SmoothOneObeysSnellAndConcentratesRadiance) {
  const Probe glass(DielectricMaterial{});
  const BsdfSample in = glass.sample(wo, 0.99f, {});
  EXPECT_TRUE(in.specular);
  EXPECT_TRUE(close(-in.wi.x * 1.5, wo.x));
  EXPECT_TRUE(close(in.pdf, 1 - fresnel(wo.z, 1.5)));
  EXPECT_TRUE(close(in.weight.x, 1 / 2.25));
  EXPECT_EQ(in.eta, 1.5f);

  const BsdfSample out = glass.sample(in.wi, 0.99f, {});
  EXPECT_LT(length(out.wi - wo), 1e-5f);
  EXPECT_TRUE(close(out.weight.x, 2.25));

  const BsdfSample trapped = glass.sample(behind(wo), below_one, {});
  EXPECT_LT(trapped.wi.z, 0);
  EXPECT_EQ(trapped.weight, splat(1));
}

TEST(Dielectric, RoughOneFollowsWalter) {
  const Probe glass(DielectricMaterial{.reflectance = gray(0.7f), .roughness = ggx(0.4f, 0.4f)});
  const Facets facets{0.4};
  EXPECT_TRUE(close(glass.evaluate(wo, wi).value.x, 0.7 * facets.reflection(wo, wi) * fresnel(dot(wo, half), 1.5)));

  const Vec3 wt = towards(-0.85f, 3.2f), h = -normalize(wo + wt * 1.5f);
  const double near = dot(wo, h), far = dot(wt, h);
  EXPECT_TRUE(close(glass.evaluate(wo, wt).value.x, (1 - fresnel(near, 1.5)) * facets.masked_density(h, wo, wt) * near *
                                                        -far / (wo.z * std::pow(near + 1.5 * far, 2))));
}

TEST(Dielectric, IsInvisibleBetweenEqualIndices) {
  const BsdfSample s = Probe(DielectricMaterial{.eta = {1}, .roughness = ggx(0.5f, 0.5f)}).sample(wo, 0.01f, {});
  EXPECT_TRUE(s.specular);
  EXPECT_LT(length(s.wi + wo), 1e-6f);
  EXPECT_TRUE(close(s.weight.x, 1));
}

TEST(Plastic, HasItsIndexOnTheFrontSide) {
  const Probe probe(PlasticMaterial{gray(0.3f), gray(0.6f), ggx(0.2f, 0.2f)});
  const double diffuse = 0.3 * wi.z / pi, glossy = 0.6 * Facets{0.2}.reflection(wo, wi);
  EXPECT_TRUE(close(probe.evaluate(wo, wi).value.x, diffuse + glossy * fresnel(dot(wo, half), 1 / 1.5)));
  EXPECT_TRUE(close(probe.evaluate(behind(wo), behind(wi)).value.x, diffuse + glossy * fresnel(dot(wo, half), 1.5)));
}

TEST(Substrate, FollowsAshikhminAndShirley) {
  const double cosine = dot(wo, half);
  const double diffuse = 28 / (23 * pi) * 0.5 * 0.8 * (1 - std::pow(1 - wo.z / 2, 5)) * (1 - std::pow(1 - wi.z / 2, 5));
  const double glossy = Facets{0.2}.density(half) * (0.2 + 0.8 * std::pow(1 - cosine, 5)) / (4 * cosine * wi.z);
  const Probe probe(SubstrateMaterial{gray(0.5f), gray(0.2f), ggx(0.2f, 0.2f)});
  EXPECT_TRUE(close(probe.evaluate(wo, wi).value.x, (diffuse + glossy) * wi.z));
}

TEST(Roughness, MapsAsEachDialectDoes) {
  const auto value = [](float roughness, Roughness::Mapping mapping) {
    return Probe(ConductorMaterial{.roughness = {{roughness}, {roughness}, mapping}}).evaluate(wo, wi).value.x;
  };
  using enum Roughness::Mapping;
  EXPECT_TRUE(close(value(0.09f, square_root), value(0.3f, alpha)));
  EXPECT_TRUE(close(value(0.1f, log_polynomial), value(0.461760f, alpha)));
  EXPECT_TRUE(close(value(0, log_polynomial), value(1e-3f, log_polynomial)));
  EXPECT_FALSE(Probe(DielectricMaterial{.roughness = {.mapping = log_polynomial}}).scatters(wo));
}

}  // namespace
}  // namespace motu::testing
