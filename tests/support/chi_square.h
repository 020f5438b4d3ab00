// Pearson's chi-square test of a direction sampler against the density that it claims.
#pragma once
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "motu/vector.h"
#include "support/statistics.h"

namespace motu::testing {

/// A unit direction, or nothing where the sampler gives up or picks a delta lobe.
using DirectionSampler = std::function<std::optional<Vec3f>(Rng&)>;
/// Per steradian. It integrates to the probability that the sampler returns a direction.
using DirectionPdf = std::function<float(const Vec3f&)>;

struct ChiSquareOptions {
  int samples = 50'000;
  std::uint32_t seed = 1;
  /// The bins cover the cap within `cap_angle` radians of `axis`, and it must hold every sample.
  /// Narrow it for a small light, which would otherwise fall into one bin.
  Vec3f axis{0, 0, 1};
  double cap_angle = std::numbers::pi;
  int rings = 16;  ///< Of equal polar angle, each with twice as many bins.
};

namespace chi_square {

struct Angles {
  double theta, phi;
};

struct Patch {
  Angles low, size;

  Patch quarter(int i) const {
    const Angles half{size.theta / 2, size.phi / 2};
    return {{low.theta + (i >> 1) * half.theta, low.phi + (i & 1) * half.phi}, half};
  }
};

/// Polar coordinates about an axis.
class Chart {
 public:
  explicit Chart(const Vec3f& axis)
      : z_(normalize(axis.as<double>())),
        y_(normalize(cross(z_, std::abs(z_.x) < 0.9 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}))),
        x_(cross(y_, z_)) {}

  Vec3f direction(const Angles& a) const {
    return ((x_ * std::cos(a.phi) + y_ * std::sin(a.phi)) * std::sin(a.theta) + z_ * std::cos(a.theta)).as<float>();
  }
  Angles angles(const Vec3d& w) const {
    const double x = dot(w, x_), y = dot(w, y_), phi = std::atan2(y, x);
    return {std::atan2(std::sqrt(x * x + y * y), dot(w, z_)), phi < 0 ? phi + 2 * std::numbers::pi : phi};
  }

 private:
  Vec3d z_, y_, x_;
};

/// The number of samples that a pdf predicts in a patch, by adaptive quadrature.
struct Prediction {
  const DirectionPdf& pdf;
  const Chart& chart;
  int samples;

  double gauss_rule(const Patch& p) const {
    constexpr double nodes[] = {0.5 - 0.5 * std::numbers::inv_sqrt3, 0.5 + 0.5 * std::numbers::inv_sqrt3};
    double sum = 0;
    for (const double s : nodes) {
      const double theta = p.low.theta + s * p.size.theta;
      for (const double t : nodes) sum += pdf(chart.direction({theta, p.low.phi + t * p.size.phi})) * std::sin(theta);
    }
    return sum / 4 * p.size.theta * p.size.phi * samples;
  }

  /// `seen` holds the samples in the patch. They only steer the refinement, to peaks that the nodes would miss.
  double refine(const Patch& p, double estimate, std::span<Angles> seen, int depth = 0) const {
    double parts[4], sum = 0;
    for (int i = 0; i < 4; ++i) sum += parts[i] = gauss_rule(p.quarter(i));
    const bool settled = !(std::abs(sum - estimate) > 0.05);
    const bool missed_peak = static_cast<double>(seen.size()) > 4 * sum;
    if (depth == 8 || (settled && seen.size() < 64 && !(missed_peak && depth < 5))) return sum;

    const Angles middle = p.quarter(3).low;
    const auto west = [&](const Angles& a) { return a.phi < middle.phi; };
    const auto south =
        std::partition(seen.begin(), seen.end(), [&](const Angles& a) { return a.theta < middle.theta; });
    const std::span<Angles>::iterator cuts[] = {seen.begin(), std::partition(seen.begin(), south, west), south,
                                                std::partition(south, seen.end(), west), seen.end()};
    sum = 0;
    for (int i = 0; i < 4; ++i) sum += refine(p.quarter(i), parts[i], {cuts[i], cuts[i + 1]}, depth + 1);
    return sum;
  }
};

}  // namespace chi_square

/// Use as `EXPECT_TRUE(samples_follow_pdf(sample, pdf))`. A right sampler fails once in a million seeds.
inline ::testing::AssertionResult samples_follow_pdf(const DirectionSampler& sample, const DirectionPdf& pdf,
                                                     const ChiSquareOptions& options = {}) {
  using namespace chi_square;
  using ::testing::AssertionFailure;
  const Chart chart(options.axis);
  const int rings = options.rings, sectors = 2 * rings;
  const Angles bin_size{options.cap_angle / rings, 2 * std::numbers::pi / sectors};

  std::vector<std::vector<Angles>> bins(static_cast<std::size_t>(rings) * sectors);
  Rng rng(options.seed);
  for (int i = 0; i < options.samples; ++i) {
    const std::optional<Vec3f> w = sample(rng);
    if (!w) continue;
    if (!(std::abs(length(*w) - 1) < 1e-3f)) return AssertionFailure() << "a sample has length " << length(*w);
    const Angles a = chart.angles(w->as<double>());
    if (a.theta > options.cap_angle) return AssertionFailure() << "a sample is " << a.theta << " rad from the axis";
    const int ring = std::min(static_cast<int>(a.theta / bin_size.theta), rings - 1);
    bins[ring * sectors + std::min(static_cast<int>(a.phi / bin_size.phi), sectors - 1)].push_back(a);
  }

  // Neighbouring bins are pooled until they expect enough samples for the statistic to follow its distribution.
  constexpr double enough = 20;
  const Prediction prediction{pdf, chart, options.samples};
  double statistic = 0, all_expected = 0, all_seen = 0, expected = 0, seen = 0;
  int pools = 0;
  for (int i = 0; i < rings * sectors; ++i) {
    const int ring = i / sectors, sector = i % sectors;
    const Patch patch{{ring * bin_size.theta, sector * bin_size.phi}, bin_size};
    const double here = prediction.refine(patch, prediction.gauss_rule(patch), bins[i]);
    const auto count = static_cast<double>(bins[i].size());
    if (!(here >= 0 && std::isfinite(here))) return AssertionFailure() << "the pdf is negative or not finite";
    if (here == 0 && count > 2) return AssertionFailure() << count << " samples fell where the pdf is zero";
    all_expected += here, expected += here;
    all_seen += count, seen += count;
    if (expected < enough && i + 1 < rings * sectors) continue;
    statistic += (seen - expected) * (seen - expected) / std::max(expected, enough);
    ++pools;
    expected = seen = 0;
  }
  if (pools < 5) return AssertionFailure() << "only " << pools << " bins are in use: narrow the cap or add samples";

  // The total is binomial. Tested apart, it shows a wrong scale that the many bins would hide.
  constexpr double one_in_two_million = 4.9;  // Standard deviations.
  const double deviation = std::sqrt(all_seen * (1 - all_seen / options.samples));
  const double quadrature_error = 1e-3 * options.samples;
  if (std::abs(all_seen - all_expected) > one_in_two_million * deviation + quadrature_error)
    return AssertionFailure() << "the pdf integrates to " << all_expected / options.samples << ", but "
                              << all_seen / options.samples << " of the samples are directions";

  // The cube root of chi-square is close to normal (Wilson and Hilferty 1931).
  const double variance = 2.0 / (9 * pools);
  const double z = (std::cbrt(statistic / pools) - (1 - variance)) / std::sqrt(variance);
  return ::testing::AssertionResult(z < one_in_two_million)
         << "chi-square is " << statistic << " over " << pools << " bins, " << z << " standard deviations high";
}

}  // namespace motu::testing
