// From USD's cameras to motu's, for the stage importer and the render delegate alike.
#pragma once
#include <pxr/base/gf/camera.h>

#include "motu/diagnostics.h"
#include "motu/motion.h"
#include "motu/settings.h"
#include "usd/values.h"

namespace motu::usd {

/// Its window is the aperture, whatever the picture's shape, and its shutter is open over all of scene time.
/// `keys` stand in for the camera's own transform. Throws `Error`, without the prim's name, if a value is out of range.
Camera translate_camera(const std::string& path, const GfCamera& camera, TransformKeys keys, Diagnostics& diagnostics);

/// Sees all of a box from its front, a little to the right and above. The box may be empty.
Camera framing_camera(const Vec3d& lower, const Vec3d& upper, bool z_is_up, double aspect);

}  // namespace motu::usd
