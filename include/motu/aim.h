#pragma once
#include "motu/error.h"
#include "motu/settings.h"

namespace motu {

struct LookAt {
  Vec3d eye, target, up;
};

/// Moves the camera, holds it still and focuses it on the target. A mirrored camera stays mirrored. Its clipping
/// planes, which were set for another place, are dropped.
/// Throws `Error`, at `where`, if the three do not make a view.
void aim(Camera& camera, const Vec3d& eye, const Vec3d& target, const Vec3d& up, const Location& where);

/// A screen window keeps its shape and its shift. Any camera becomes a perspective one.
void set_horizontal_fov(Camera& camera, double degrees);

/// A size of the same shape keeps the framing. The crop and the overscan are scaled with the picture.
void resize(RenderSettings& settings, Vector2<int> size);

/// The camera's own screen window, or else the one that it has in a picture of that size.
Camera::Window window_of(const Camera& camera, int width, int height);

}  // namespace motu
