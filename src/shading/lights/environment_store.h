#pragma once
#include <cstddef>
#include <span>
#include <vector>

#include "motu/lights.h"
#include "packed/light_records.h"

namespace motu {

/// Owns the sky's texels and sampling tables. It keeps no reference to an `Image`.
class EnvironmentStore {
 public:
  /// The caller has checked `scale`. Throws `Error`, adding nothing, if the map or its transform is unusable.
  /// Texel channels that are negative, NaN or over 1e18 count as 0.
  void add(const EnvironmentLight& light);
  /// Decides what is worth sampling, and builds the tables for it.
  void finish();

  EnvironmentTable table() const;
  bool is_lit() const { return !maps_.empty() || constant_ != Rgb{0, 0, 0}; }
  bool is_sampled() const { return !floats_.empty(); }
  std::size_t bytes() const;

 private:
  void append_distribution(EnvironmentMapRecord& map, std::span<const double> weights);

  Rgb constant_{0, 0, 0};
  std::vector<EnvironmentMapRecord> maps_;
  std::vector<std::uint32_t> texels_, guides_;
  std::vector<float> floats_;
};

}  // namespace motu
