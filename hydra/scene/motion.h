#pragma once
#include <pxr/base/gf/matrix4d.h>
#include <pxr/imaging/hd/renderIndex.h>

#include <span>
#include <vector>

#include "motu/motion.h"
#include "usd/shot/moment.h"

namespace motu::hydra {

using namespace pxr;

/// One of a prim's values while the shutter is open. Times are offsets from the frame, in time codes.
class Track {
 public:
  /// `source` may be null.
  Track(const HdSampledDataSourceHandle& source, const usd::Shutter& shutter);

  /// Of the samples that bear on the shutter. None if the value stands still, as one does whose length changes.
  const std::vector<double>& times() const { return times_; }
  /// A blend of its samples.
  VtValue at(double time) const;
  /// The same of matrices, whose turns are blended as turns.
  Transform transform_at(double time, const GfMatrix4d& otherwise) const;

 private:
  /// The sample before `time`, and the share of the next one.
  std::pair<std::size_t, double> place_of(double time) const;

  std::vector<double> times_;
  std::vector<VtValue> values_;  ///< At least one.
};

/// A prim's tracks, from the render index's last scene index.
class Motion {
 public:
  Motion(const HdRenderIndex& index, const SdfPath& path, const usd::Shutter& shutter);

  Track transform_track() const;
  /// Before its indices are applied.
  Track primvar_track(const TfToken& name) const;
  /// Evenly spaced over the shutter, and enough to follow all the tracks. One if they stand still.
  std::vector<double> key_times(std::span<const Track> tracks) const;
  std::vector<Transform> transform_keys(const GfMatrix4d& otherwise = GfMatrix4d(1)) const;

 protected:
  HdContainerDataSourceHandle source_;  ///< Null if there is no such prim.
  usd::Shutter shutter_;
};

}  // namespace motu::hydra
