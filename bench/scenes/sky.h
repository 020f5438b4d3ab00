#pragma once
#include <span>

#include "motu/lights.h"
#include "scenes/flat_scene.h"

namespace motu::bench {

/// A clear sky over +y, as an equal-area map with the sun painted in.
EnvironmentLight painted_sky(const DistantLight& sun);

/// Resamples a lat-long map, which pbrt-v4 files cannot hold.
EnvironmentLight as_equal_area(const EnvironmentLight& light);

FlatSky flatten_sky(std::span<const EnvironmentLight> lights);

/// The direction of a point of `sky`, given in texels.
Vec3d sky_direction(const FlatSky& sky, double x, double y);

}  // namespace motu::bench
