#pragma once
#include <cstdint>
#include <limits>

#include "motu/vector.h"

namespace motu {

/// The kinds of ray that see something.
struct Visibility {
  bool camera = true, shadow = true, bounce = true;

  bool any() const { return camera || shadow || bounce; }
  friend bool operator==(const Visibility&, const Visibility&) = default;
};
constexpr Visibility invisible{false, false, false};

/// Light linking: a light lights a surface if they have a bit in common.
using LightChannels = std::uint32_t;
constexpr LightChannels default_channels = 1;

/// How a light's shadows depart from physics.
struct Shadows {
  /// Shadow linking: a surface whose `lit_by` has one of these bits does not block the light.
  LightChannels not_cast_by = 0;
  Rgb color{0, 0, 0};  ///< The share of the light that a shadow keeps.
  /// What is further than this from the lit point, in world units, casts no shadow on it.
  float distance = std::numeric_limits<float>::infinity();
  /// Over this last part of `distance`, a shadow's strength is the share of it that is left, to the power `gamma`.
  float falloff = 0, gamma = 1;

  friend bool operator==(const Shadows&, const Shadows&) = default;
};

/// What every light has. A backdrop is a sky with no channels; the dome that lights its scene is hidden from the
/// camera.
struct LightControls {
  /// `camera`: it is seen directly. `bounce`: it is seen in and through mirrors and glass. `shadow`: it casts shadows.
  Visibility visibility;
  LightChannels channels = default_channels;
  Shadows shadows;

  friend bool operator==(const LightControls&, const LightControls&) = default;
};

}  // namespace motu
