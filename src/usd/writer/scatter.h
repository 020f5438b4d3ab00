// The contents of a layer in xgenInstances/: one point instancer.
#pragma once
#include <map>
#include <vector>

#include "motu/scene_sink.h"
#include "usd/writer/layer.h"

namespace motu::usd_out {

/// Where an object is defined: as one variant of an archive's default prim.
struct Archived {
  static constexpr const char* variant_set = "model";

  std::filesystem::path file;
  std::string name;  ///< Of the object, and of its variant.

  /// An instanceable prim, so that all that show the object share one prototype.
  Prim show_in(const Prim& parent, const std::string& prim_name) const;
};

/// Instances that all stand still, or all sway.
class Scatter {
 public:
  /// A point has no shear, so it takes the nearest rotation and scales. Between keys only its rotation may change.
  void add(ObjectId id, const Archived& object, TransformKeys keys);

  std::size_t size() const { return positions_.size(); }
  void define_in(const Prim& root) const;

 private:
  std::map<ObjectId, int> indices_;  ///< In `prototypes_`.
  std::vector<Archived> prototypes_;
  pxr::VtIntArray choices_;
  pxr::VtVec3fArray positions_, scales_;
  /// Not halves, whose steps would move the top of a tree by a centimetre.
  pxr::VtQuatfArray orientations_, blown_orientations_;
};

}  // namespace motu::usd_out
