#pragma once
#include <pxr/usd/usd/stage.h>

#include <set>
#include <string>
#include <vector>

#include "usd/values.h"

namespace motu::usd {

/// Gathers a population mask, so that a frame composes only what it reads.
class StageMask {
 public:
  /// The stage is whole, and must outlive this.
  explicit StageMask(const UsdStage& stage) : stage_(stage) {}

  /// The prim and its ancestors, with none of their children.
  void add_alone(const SdfPath& path);
  /// Likewise, and the collections that its own include.
  void add_with_collections(const UsdPrim& prim);
  /// All that is below it, and what that and its ancestors' bindings lead to: materials, shaders, skeletons,
  /// prototypes.
  void add_whole(const SdfPath& path);

  /// The roots of what `add_whole` has reached.
  const std::set<SdfPath>& whole() const { return whole_; }
  /// For a `UsdStagePopulationMask`. It may hold more than was asked for.
  std::vector<std::string> paths() const;

 private:
  void follow(const UsdRelationship& relationship);
  void follow_bindings(const UsdPrim& prim);

  const UsdStage& stage_;
  std::set<SdfPath> whole_, alone_, followed_;
  std::vector<SdfPath> waiting_;
};

}  // namespace motu::usd
