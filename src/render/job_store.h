#pragma once
#include "kernels/module.h"
#include "render/atlas/texel_window.h"
#include "scene/scene_data.h"
#include "shading/camera/camera_setup.h"

namespace motu {

/// Makes a `Job`, and owns what that points to besides the scene.
class JobStore {
 public:
  /// Valid until the next call, while `scene` lives. It also gives the scene's textures their memory limit.
  /// Throws `Error` if the camera or the filter is out of range, or the surfaces cannot be baked.
  const Job& make(const Scene& scene, const RenderSettings& settings);

 private:
  std::optional<CameraStore> camera_;
  /// A filter's table takes most of a millisecond, so it is kept.
  std::optional<std::pair<Filter, FilterStore>> filter_;
  std::optional<MaterialStore> grey_;
  std::optional<TexelWindow> texels_;
  Job job_{};
};

}  // namespace motu
