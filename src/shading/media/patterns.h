// What a medium that varies is like at a point of its unit cube. All lanes are in one medium.
#pragma once
#include "packed/medium_records.h"
#include "shading/media/homogeneous.h"
#include "texture/noise.h"

namespace motu::inline MOTU_TARGET {

/// The eight voxels around a point.
class VoxelBlend {
 public:
  MOTU_FN VoxelBlend(const MediumTable& table, const MediumRecord& medium, const Vec3& point, Mask active)
      : values_(table.values), medium_(medium), active_(active) {
    Int index = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const Float place = saturate(point[axis]) * static_cast<float>(medium.size[axis]) + 0.5f;
      const Int voxel = clamp(to_int(place), 0, medium.size[axis]);
      within_[axis] = place - to_float(voxel);
      index = index * (medium.size[axis] + 2) + voxel;
    }
    first_ = index;
  }

  /// Of a list that the record names.
  MOTU_FN Float number(std::int64_t list) const {
    if (list == MediumRecord::absent) return 1.f;
    const std::int64_t row = medium_.size[0] + 2, layer = row * (medium_.size[1] + 2);
    const auto along_x = [&](std::int64_t start) {
      return lerp(gather(values_ + start, first_, active_), gather(values_ + start + 1, first_, active_), within_.x);
    };
    const auto along_y = [&](std::int64_t start) { return lerp(along_x(start), along_x(start + row), within_.y); };
    return lerp(along_y(list), along_y(list + layer), within_.z);
  }

  MOTU_FN Color color(std::int64_t list) const {
    Color blend = splat(1.f);
    for (int channel = 0; list != MediumRecord::absent && channel < 3; ++channel)
      blend[channel] = number(list + channel * medium_.bordered_voxels());
    return blend;
  }

  MOTU_FN Color emission(const Vec3& point) const {
    Color light = broadcast(medium_.emission) * color(medium_.emissions) * number(medium_.glow);
    for (int axis = 0; medium_.fades && axis < 3; ++axis) light = light * (1.f - abs(point[axis] - 0.5f));
    if (medium_.heat == MediumRecord::absent) return light;
    const KeyTime place(number(medium_.heat), medium_.heat_color_count - 1);
    for (int channel = 0; channel < 3; ++channel) {
      const float* colors = values_ + medium_.heat_colors + std::int64_t{channel} * medium_.heat_color_count;
      light[channel] *=
          lerp(gather(colors, place.segment, active_), gather(colors + 1, place.segment, active_), place.within);
    }
    return light;
  }

 private:
  const float* values_;
  const MediumRecord& medium_;
  Mask active_;
  Int first_;
  Vec3 within_;
};

/// pbrt-v4's recipe: five octaves of noise, at a point that the slopes of two more have blown aside.
MOTU_FN Float cloud_density(const Cloud& cloud, const Vec3& in_cube) {
  constexpr float lacunarity = 1.99f, step = 0.01f;
  const Vec3 point = broadcast(cloud.lower) + in_cube * broadcast(cloud.upper - cloud.lower);
  Vec3 blown = point * cloud.frequency;
  float strength = 0.05f * cloud.wispiness, frequency = 10;
  for (int octave = 0; cloud.wispiness > 0 && octave < 2; ++octave, strength /= 2, frequency *= lacunarity) {
    const Vec3 at = blown * frequency;
    const Float here = noise(at);
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 beside = at;
      beside[axis] += step;
      blown[axis] += (noise(beside) - here) * (strength / step);
    }
  }
  Float sum = 0.f;
  strength = 0.5f, frequency = 1;
  for (int octave = 0; octave < 5; ++octave, strength /= 2, frequency *= lacunarity)
    sum += noise(blown * frequency) * strength;
  return saturate(saturate((1.f - point.y) * sum * (4.5f * cloud.density)) + max(1.f - 2.f * point.y, 0.f));
}

struct MediumPoint {
  Color absorption, scattering, emission;
};

MOTU_FN MediumPoint medium_at(const MediumTable& table, const MediumRecord& medium, const Vec3& point,
                              bool with_emission, Mask active) {
  if (medium.kind == MediumRecord::Kind::cloud) {
    const Float density = cloud_density(medium.cloud, point);
    return {broadcast(medium.absorption) * density, broadcast(medium.scattering) * density, broadcast(medium.emission)};
  }
  const VoxelBlend voxels(table, medium, point, active);
  const Float density = voxels.number(medium.density);
  return {broadcast(medium.absorption) * voxels.color(medium.absorptions) * density,
          broadcast(medium.scattering) * voxels.color(medium.scatterings) * density,
          with_emission ? voxels.emission(point) : splat(0.f)};
}

}  // namespace motu::inline MOTU_TARGET
