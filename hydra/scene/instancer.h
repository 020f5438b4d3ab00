#pragma once
#include "hydra/scene/body.h"
#include "hydra/scene/journal.h"
#include "usd/geometry/instancer.h"

namespace motu::hydra {

/// The light links of an instancer's points.
struct InstancerCategories {
  std::vector<VtTokenArray> of_points;  ///< None, or some for each point.
  VtTokenArray of_all;

  InstancerCategories() = default;
  InstancerCategories(HdSceneDelegate& delegate, const SdfPath& path);
  std::vector<VtTokenArray> all() const { return of_points.empty() ? std::vector{of_all} : of_points; }
  friend bool operator==(const InstancerCategories&, const InstancerCategories&) = default;
};

/// What Hydra last said of an instancer, but for which prototypes its points show.
struct Instancer {
  HdSceneDelegate* delegate = nullptr;
  SdfPath parent;
  bool is_visible = true;
  std::vector<Transform> keys;               ///< Its own. Within another instancer, one for each of `arrays`.
  std::vector<usd::InstancerArrays> arrays;  ///< At each key.
  std::size_t point_count = 0;
  std::string fault;  ///< If there is one, it shows nothing.
  Primvars primvars;  ///< For its prototypes: constant, or with a value for each point.
  InstancerCategories categories;
  /// Changes with its points, unless they were moved where they are packed.
  std::uint64_t revision = 0;

  Instancer() = default;
  /// `has_links` says whether categories matter.
  Instancer(HdSceneDelegate& delegate, const SdfPath& path, const usd::Shutter& shutter, bool has_links);

  /// Of one point: into its parent's prototype, or into its own space if it has no parent.
  void keys_of(std::size_t point, std::vector<Transform>& point_keys) const;
  /// Whether it is the same but for where its points are.
  bool hands_down_the_same(const Instancer& other) const;
  /// Those whose `keys_of` differ, in rising order. None if they are over `limit`, or the two cannot be compared.
  std::optional<std::vector<int>> moved_points(const Instancer& before, std::size_t limit) const;
};

/// Some of the points that show one prototype, which hand down the same to it.
struct Variant {
  Inherited inherited;
  std::vector<std::uint32_t> places;  ///< Among the prototype's indices. None stands for all.
};

/// `wanted` are the primvars that the prototype reads. Each variant takes a copy of it, so the more points it has, the
/// more coarsely they are rounded.
std::vector<Variant> variants_of(const Instancer& instancer, const VtIntArray& indices, const Inherited& from_above,
                                 const std::set<TfToken>& wanted, double prototype_points, const Location& where,
                                 Diagnostics& findings);

}  // namespace motu::hydra
