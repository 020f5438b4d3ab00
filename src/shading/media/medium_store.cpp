#include "shading/media/medium_store.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "motu/error.h"

namespace motu {
namespace {

/// The product of any three such numbers is finite.
constexpr float largest_value = 1e12f;
/// Smaller cells bound the density more tightly, and take more steps to cross.
constexpr int voxels_per_cell = 4, most_cells = 64;

void check_value(std::string_view name, float value) {
  if (!(std::abs(value) <= largest_value))
    throw Error("the medium's {} has the value {}; expected 0 to {}", name, value, largest_value);
}

void check_value(std::string_view name, const Rgb& color) {
  for (int channel = 0; channel < 3; ++channel) check_value(name, color[channel]);
}

Rgb checked_color(std::string_view name, const Rgb& color) {
  check_value(name, color);
  return {std::max(color.x, 0.f), std::max(color.y, 0.f), std::max(color.z, 0.f)};
}

float channel_of(float value, int /*channel*/) { return value; }
float channel_of(const Rgb& color, int channel) { return color[channel]; }

void place_cube(const Transform& world_from_cube, MediumRecord& record) {
  const Transform inverse = world_from_cube.inverse();
  record.cube_from_world = inverse.linear.as<float>();
  record.coarse = world_from_cube.translation.as<float>();
  record.fine = (world_from_cube.translation - record.coarse.as<double>()).as<float>();
  for (const Vec3f& part :
       {record.cube_from_world.x, record.cube_from_world.y, record.cube_from_world.z, record.coarse})
    if (!(dot(part, part) <= largest_value * largest_value))
      throw Error("the medium's box is flat, NaN or beyond 1e12; expected one with a volume");
}

}  // namespace

MediumId MediumStore::add(const Medium& medium) {
  if (size() == max_volumes) throw Error("the scene has more than {} media, which is the limit", max_volumes);
  if (!(std::abs(medium.anisotropy) <= 1))
    throw Error("the medium's anisotropy (g) is {}; expected -1 to 1", medium.anisotropy);
  MediumRecord record{};
  record.absorption = checked_color("absorption", medium.absorption);
  record.scattering = checked_color("scattering", medium.scattering);
  record.emission = checked_color("emission", medium.emission);
  record.anisotropy = medium.anisotropy;
  record.density = record.absorptions = record.scatterings = record.emissions = record.glow = record.heat =
      MediumRecord::absent;
  if (medium.pattern.index() != 0) place_cube(medium.world_from_cube, record);
  if (const auto* voxels = std::get_if<Voxels>(&medium.pattern)) add_pattern(*voxels, record);
  if (const auto* cloud = std::get_if<Cloud>(&medium.pattern)) add_pattern(*cloud, record);
  records_.push_back(record);
  return static_cast<MediumId>(size() - 1);
}

void MediumStore::add_pattern(const Voxels& voxels, MediumRecord& record) {
  const auto [nx, ny, nz] = voxels.size;
  if (std::min({nx, ny, nz}) < 1 || (nx + 2.) * (ny + 2.) * (nz + 2.) > max_voxels)
    throw Error("the medium has {} by {} by {} voxels; expected at least 1 a side, and under 2^30 in all", nx, ny, nz);
  const std::size_t count = std::size_t{1} * nx * ny * nz;
  const auto check = [&](std::string_view name, const auto& list) {
    if (!list.empty() && list.size() != count)
      throw Error("the medium's {} has {} values; expected {} x {} x {} = {}", name, list.size(), nx, ny, nz, count);
    for (const auto& value : list) check_value(name, value);
  };
  check("density", voxels.density);
  check("absorption", voxels.absorption);
  check("scattering", voxels.scattering);
  check("emission", voxels.emission);
  check("glow", voxels.glow);
  check("heat", voxels.heat);
  for (const Rgb& color : voxels.heat_colors) check_value("list of heat colours", color);
  if (!voxels.heat.empty() && (voxels.heat_colors.size() < 2 || voxels.heat_colors.size() > 0xffff))
    throw Error("the medium has {} heat colours; expected 2 to 65,535", voxels.heat_colors.size());

  record.kind = MediumRecord::Kind::voxels;
  std::ranges::copy(voxels.size, record.size);
  record.density = add_grid(voxels.density, record);
  record.absorptions = add_grid(voxels.absorption, record);
  record.scatterings = add_grid(voxels.scattering, record);
  record.emissions = add_grid(voxels.emission, record);
  record.glow = add_grid(voxels.glow, record);
  record.heat = add_grid(voxels.heat, record);
  record.fades = voxels.fades;
  record.heat_colors = std::ssize(values_);
  record.heat_color_count = static_cast<std::int32_t>(voxels.heat_colors.size());
  for (int channel = 0; channel < 3; ++channel)
    for (const Rgb& color : voxels.heat_colors) values_.push_back(std::max(color[channel], 0.f));
  add_majorants(record);
}

void MediumStore::add_pattern(const Cloud& cloud, MediumRecord& record) {
  for (const Vec3f& part : {cloud.lower, cloud.upper, Vec3f{cloud.density, cloud.wispiness, cloud.frequency}})
    check_value("cloud", part);
  record.kind = MediumRecord::Kind::cloud;
  record.cloud = cloud;
  std::ranges::fill(record.size, 1);
  add_majorants(record);
}

template <class Value>
std::int64_t MediumStore::add_grid(std::span<const Value> voxels, const MediumRecord& record) {
  if (voxels.empty()) return MediumRecord::absent;
  constexpr int channels = std::same_as<Value, Rgb> ? 3 : 1;
  const std::int64_t first = std::ssize(values_), nx = record.size[0], ny = record.size[1], nz = record.size[2];
  values_.resize(first + channels * record.bordered_voxels());
  for (int channel = 0; channel < channels; ++channel) {
    for (std::int64_t row = 0; row < ny * nz; ++row) {
      const std::int64_t bordered_row = (row / ny + 1) * (ny + 2) + row % ny + 1;
      float* to = &values_[first + channel * record.bordered_voxels() + bordered_row * (nx + 2) + 1];
      for (std::int64_t x = 0; x < nx; ++x) to[x] = std::max(channel_of(voxels[row * nx + x], channel), 0.f);
    }
  }
  return first;
}

void MediumStore::add_majorants(MediumRecord& record) {
  const bool varies = std::max({record.density, record.absorptions, record.scatterings}) != MediumRecord::absent;
  for (int axis = 0; axis < 3; ++axis)
    record.cells[axis] = varies ? std::min((record.size[axis] + voxels_per_cell - 1) / voxels_per_cell, most_cells) : 1;
  record.majorants = std::ssize(values_);
  for (int cell = 0; cell < record.cells[0] * record.cells[1] * record.cells[2]; ++cell) {
    // The voxels that a point of the cell may blend, counted from the border.
    std::int64_t low[3], high[3];
    for (int axis = 0, rest = cell; axis < 3; rest /= record.cells[axis++]) {
      const std::int64_t cells = record.cells[axis], place = rest % cells, size = record.size[axis];
      low[axis] = (2 * place * size + cells) / (2 * cells);
      high[axis] = (2 * (place + 1) * size + cells) / (2 * cells) + 1;
    }
    const auto greatest = [&](std::int64_t list, int channel) {
      if (list == MediumRecord::absent) return 1.f;
      const float* voxels = &values_[list + channel * record.bordered_voxels()];
      float most = 0;
      for (std::int64_t z = low[2]; z <= high[2]; ++z)
        for (std::int64_t y = low[1]; y <= high[1]; ++y)
          for (std::int64_t x = low[0]; x <= high[0]; ++x)
            most = std::max(most, voxels[(z * (record.size[1] + 2) + y) * (record.size[0] + 2) + x]);
      return most;
    };
    float extinction = 0;
    for (int channel = 0; channel < 3; ++channel) {
      extinction = std::max(extinction, record.absorption[channel] * greatest(record.absorptions, channel) +
                                            record.scattering[channel] * greatest(record.scatterings, channel));
    }
    values_.push_back(extinction * greatest(record.density, 0));
  }
}

}  // namespace motu
