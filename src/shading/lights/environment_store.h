#pragma once
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "motu/lights.h"
#include "packed/light_records.h"

namespace motu {

/// Owns the sky's texels and sampling tables. It keeps no reference to an `Image`.
class EnvironmentStore {
 public:
  /// A light, and the sky of another table that has its map; or -1, if it brings its own or has none.
  struct Revision {
    EnvironmentLight light;
    int old_sky = -1;
  };

  EnvironmentStore() = default;
  /// A finished store of `lights`, which borrows from `old` the texels and tables that still hold. `owner` holds what
  /// `old` views, or is null if something else does. Throws as `add` does.
  EnvironmentStore(std::span<const Revision> lights, const EnvironmentTable& old,
                   const std::shared_ptr<const EnvironmentStore>& owner);

  /// The caller has checked `scale`. Throws `Error`, adding nothing, if the map, its transform or the portal is
  /// unusable, or if a texel is NaN or over 1e18. Negative values count as 0. Each light with a map gets a sky of its
  /// own, in order.
  void add(const EnvironmentLight& light);
  /// Decides what is worth sampling, and builds the tables for it.
  void finish();

  EnvironmentTable table() const;
  /// Sets the members that say what the sky is.
  void describe(LightTable& lights) const;
  std::size_t bytes() const;
  void visit_arrays(EnvironmentTable& table, auto& visit) const {
    visit(table.skies, skies_);
    visit(table.texels, texels_);
    visit(table.guides, guides_);
    visit(table.floats, floats_);
  }

 private:
  void add_constant(const SkyRecord& sky);
  bool samples_like(const EnvironmentTable& old) const;
  void append_distribution(SkyRecord& map, std::span<const double> weights);

  std::vector<SkyRecord> skies_;
  std::vector<std::uint32_t> texels_, guides_;
  std::vector<float> floats_;
  EnvironmentTable lent_{};  ///< What is not null here stands in for the vector of that name.
  std::shared_ptr<const EnvironmentStore> texel_owner_, table_owner_;
};

}  // namespace motu
