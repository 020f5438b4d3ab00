#pragma once
#include <functional>

#include "usd/shot/instancer_points.h"
#include "usd/stage/group.h"
#include "usd/stage/walk.h"

namespace motu::usd {

/// What an instance shows.
struct Shown {
  const Group* object = nullptr;                ///< Null if there is nothing to draw.
  std::optional<Transform> parent_from_object;  ///< The prototype's own transform, unless that is in the object.
  const TfTokenVector* primvars_read = nullptr;
};

/// What a prototype prim inherits, given what its instancer does, with the instancer's own.
Inherited inherited_by_prototype(const UsdPrim& instancer, const Inherited& own, const UsdPrim& prototype,
                                 const Walk& walk);

/// A point instancer at one frame, with an object for each instance.
class PointInstancer {
 public:
  /// Makes the object of a prototype prim, given what that prim inherits.
  using Show = std::function<Shown(const UsdPrim&, const Inherited&)>;

  /// `inherited` has the instancer's own. Makes the objects that visible instances show. Throws `BadArrays`.
  /// With `changes` it is for a still import: nothing blurs, and what changing points may ever show is made too.
  PointInstancer(const Authored& instancer, const Inherited& inherited, const Walk& walk, const Show& show,
                 const InstancerChanges* changes = nullptr);

  std::size_t size() const { return choices_.size(); }
  /// Null if the instance is hidden or has nothing to draw.
  const Shown* shown_by(std::size_t instance) const {
    if (!mask_.empty() && !mask_[instance]) return nullptr;
    const Shown& shown = shown_[choices_[instance]];
    return shown.object ? &shown : nullptr;
  }

  /// For each prototype, and then for each copy that primvars have needed.
  const std::vector<Shown>& shown() const { return shown_; }
  /// The places of these instances in `shown`; none if there are no copies.
  std::vector<int> choices_among_copies(const PointChoice& instances) const;
  /// Whether some prototype inherits a primvar that changes.
  bool inherits_change() const { return inherits_change_; }
  void hide(std::span<const std::uint32_t> instances);

  /// Adds every visible instance.
  void add_to(Group& parent, const Transform& parent_from_instancer) const;

 private:
  Inherited inherited_by(const UsdPrim& prototype) const {
    return inherited_by_prototype(instancer_.prim(), inherited_, prototype, walk_);
  }
  void part_by_primvars(std::size_t prototype, const UsdPrim& prim, const Show& show);

  const Authored& instancer_;
  const Inherited& inherited_;
  const Walk& walk_;
  InstancerPoints points_;
  VtIntArray choices_;      ///< For each instance, its place in `shown_`.
  std::vector<bool> mask_;  ///< Empty if all are visible.
  std::vector<Shown> shown_;
  bool has_copies_ = false, inherits_change_ = false;
};

}  // namespace motu::usd
