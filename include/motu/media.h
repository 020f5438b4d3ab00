// Fog, smoke, fire and coloured liquids. docs/media.md says how they are drawn.
#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <variant>

#include "motu/transform.h"

namespace motu {

enum class MediumId : std::int32_t { none = -1 };

/// Factors at the centres of the cells of the unit cube, with x innermost, borrowed for the length of one call. They
/// are blended linearly, and are 0 beyond the cube. An empty list stands for 1 throughout.
struct Voxels {
  std::array<int, 3> size{1, 1, 1};
  std::span<const float> density;  ///< Scales both absorption and scattering.
  std::span<const Rgb> absorption, scattering, emission;
  std::span<const float> glow;  ///< Scales the emission too.
  /// From 0 to 1: a place along `heat_colors`, which are evenly spaced and also scale the emission.
  std::span<const float> heat;
  std::span<const Rgb> heat_colors;
  bool fades = false;  ///< The emission falls linearly along each axis, from the centre to a half at the faces.
};

/// pbrt-v4's procedural density in the unit cube, from 0 to 1, which thins out towards y = 1 in its own space.
struct Cloud {
  Vec3f lower{0, 0, 0}, upper{1, 1, 1};  ///< Where the cube's corners are in that space.
  float density = 1, wispiness = 1, frequency = 5;
};

/// It stands in world space, wherever the shapes that bound it are put.
struct Medium {
  Rgb absorption{0, 0, 0}, scattering{1, 1, 1};  ///< For each unit of length in the world.
  Rgb emission{0, 0, 0};                         ///< The radiance of what absorbs.
  float anisotropy = 0;                          ///< Henyey and Greenstein's g: towards 1, light goes on forwards.
  std::variant<std::monostate, Voxels, Cloud> pattern;  ///< With none, it is the same everywhere.
  Transform world_from_cube;
};

/// What a shape means to media. A ray that leaves it is in the medium of that side, unless the two are the same.
struct MediumBoundary {
  MediumId front = MediumId::none, back = MediumId::none;
  bool hollow = false;  ///< There is no surface: every ray goes straight through.

  friend bool operator==(const MediumBoundary&, const MediumBoundary&) = default;
};

}  // namespace motu
