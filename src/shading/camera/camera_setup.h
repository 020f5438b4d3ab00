// Checks cameras and filters, and packs them for shading/camera/camera.h.
#pragma once
#include <vector>

#include "motu/settings.h"
#include "packed/camera_records.h"

namespace motu {

/// Throws `Error` if a value is out of range. `world_from_camera` may scale and mirror.
CameraRecord pack_camera(const Camera& camera, int width, int height);

class FilterStore {
 public:
  /// Throws `Error` if a value is out of range.
  explicit FilterStore(const Filter& filter);

  /// Valid while this store lives.
  FilterTable table() const { return {shape_, radius_, quantiles_.data()}; }

 private:
  FilterTable::Shape shape_ = FilterTable::Shape::tabulated;
  Vec2f radius_;
  std::vector<float> quantiles_;
};

}  // namespace motu
