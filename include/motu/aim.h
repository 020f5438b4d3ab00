#pragma once
#include <array>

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

/// pbrt's crop window: the pixels from `shares` x0, x1, y0, y1 of the picture, in either order. It may be empty.
PixelBox pixels_of_shares(const std::array<float, 4>& shares, int width, int height);
/// pbrt's pixel bounds: those of the picture between the `edges` x0, x1, y0, y1, likewise.
PixelBox pixels_of_edges(const std::array<int, 4>& edges, int width, int height);

/// Sends every ray of a pixel through the centres of that pixel and of the lens, at mid-shutter.
void disable_jitter(RenderSettings& settings);

/// The camera's own screen window, or else the one that it has in a picture of that size.
Camera::Window window_of(const Camera& camera, int width, int height);

}  // namespace motu
