#pragma once
#include <functional>

#include "usd/geometry/instancer.h"
#include "usd/stage/group.h"
#include "usd/stage/walk.h"

namespace motu::usd {

/// What an instance shows.
struct Shown {
  const Group* object = nullptr;                ///< Null if there is nothing to draw.
  std::optional<Transform> parent_from_object;  ///< The prototype's own transform, unless that is in the object.
  const TfTokenVector* primvars_read = nullptr;
};

/// A point instancer at one frame, with an object for each instance.
class PointInstancer {
 public:
  /// Makes the object of a prototype prim, given what that prim inherits.
  using Show = std::function<Shown(const UsdPrim&, const Inherited&)>;

  /// `inherited` has the instancer's own. Makes the objects that visible instances show. Throws `BadArrays`.
  PointInstancer(const Authored& instancer, const Inherited& inherited, const Walk& walk, const Show& show);

  std::size_t size() const { return choices_.size(); }
  /// Null if the instance is hidden or has nothing to draw.
  const Shown* shown_by(std::size_t instance) const {
    if (!mask_.empty() && !mask_[instance]) return nullptr;
    const Shown& shown = shown_[choices_[instance]];
    return shown.object ? &shown : nullptr;
  }

  /// Adds every instance, as it stands at the frame.
  void add_to(Group& parent, const Transform& parent_from_instancer) const;

 private:
  Inherited inherited_by(const UsdPrim& prototype) const;
  void part_by_primvars(std::size_t prototype, const UsdPrim& prim, const Show& show);

  const Authored& instancer_;
  const Inherited& inherited_;
  const Walk& walk_;
  InstancerArrays arrays_;
  VtIntArray choices_;      ///< For each instance, its place in `shown_`.
  std::vector<bool> mask_;  ///< Empty if all are visible.
  std::vector<Shown> shown_;
};

}  // namespace motu::usd
