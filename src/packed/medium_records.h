// Participating media as the kernels read them.
#pragma once
#include <cstdint>

#include "motu/media.h"

namespace motu {

/// Kernels number media from 1, in 16 bits. 0 is empty space, and the last number is kept for subsurface walks.
constexpr int max_volumes = 0xfffe;
constexpr std::uint16_t number_of(MediumId id) { return static_cast<std::uint16_t>(static_cast<int>(id) + 1); }
constexpr MediumId medium_numbered(std::uint16_t number) { return MediumId{number - 1}; }

struct MediumRecord {
  enum class Kind : std::int32_t { homogeneous, voxels, cloud };
  static constexpr std::int64_t absent = -1;

  Kind kind;
  Rgb absorption, scattering, emission;
  float anisotropy;

  Matrix3<float> cube_from_world;
  Vec3f coarse, fine;  ///< The cube's first corner, in the world.
  std::int32_t size[3];
  /// The cube is cut into this many cells, and each has a bound on the extinction within it, in any channel.
  std::int32_t cells[3];
  std::int64_t majorants;
  /// Where lists start in `MediumTable::values`, or `absent`. Those of colours have all red values, then green, then
  /// blue. Each of a grid has a border of zeros, one voxel thick.
  std::int64_t density, absorptions, scatterings, emissions, glow, heat, heat_colors;
  std::int32_t heat_color_count, fades;
  Cloud cloud;

  MOTU_FN bool emits() const { return emission.x + emission.y + emission.z > 0; }
  MOTU_FN std::int64_t bordered_voxels() const { return std::int64_t{size[0] + 2} * (size[1] + 2) * (size[2] + 2); }
};

struct MediumTable {
  const MediumRecord* records = nullptr;  ///< Number 1 is the first.
  const float* values = nullptr;
  int count = 0;
  std::uint32_t of_cameras = 0;  ///< A number.
  float scene_diameter = 0;      ///< Sampled light from the sky or a sun crosses no more of a medium than this.
};

}  // namespace motu
