// USD's times as motu's motion keys. Nothing here knows a prim, so the Hydra delegate uses it too.
#pragma once
#include <pxr/base/gf/vec3d.h>
#include <pxr/base/gf/vec3f.h>
#include <pxr/base/vt/array.h>
#include <pxr/base/vt/types.h>

#include <span>
#include <vector>

#include "motu/settings.h"

namespace motu::usd {

/// In time codes from the frame, as a camera's `shutter:open` and `shutter:close` are.
struct Shutter {
  double open = 0, close = 0;

  bool blurs() const { return close > open; }
  /// At a scene time from 0 to 1.
  double at(double time) const { return open + (close - open) * time; }
  friend bool operator==(const Shutter&, const Shutter&) = default;
};

/// The part of a stage's time that one picture sees. Scene time runs from 0 to 1 over `shutter`.
struct Moment {
  double frame = 0;  ///< A time code.
  Shutter shutter;   ///< It holds that of every camera.
  double time_codes_per_second = 24;
};

/// Gives `camera` the part of scene time in which its `own` shutter is open.
void set_shutter(Camera& camera, const Shutter& own, const Shutter& of_scene);

/// The offsets from the frame of evenly spaced keys, for a value that is linear between its samples, which are at
/// `sample_offsets`. They are the fewest that put a key on every sample within the shutter, if a few dozen can.
/// A shutter that does not blur has one key.
std::vector<double> key_offsets(const Shutter& shutter, std::span<const double> sample_offsets);
/// `count` evenly spaced ones.
std::vector<double> key_offsets(const Shutter& shutter, int count);

/// Points that fly on from one sample.
struct Flight {
  pxr::VtVec3fArray positions;
  pxr::VtVec3fArray velocities, accelerations;  ///< Per second. Each has one for each position, or is empty.

  /// That many seconds after the sample.
  pxr::GfVec3d at(std::size_t point, double seconds) const;
  /// Every point at the first of `seconds`, then at the second, and so on.
  pxr::VtVec3fArray keys(std::span<const double> seconds) const;
};

}  // namespace motu::usd
