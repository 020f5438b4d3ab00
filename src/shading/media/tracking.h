// Flights through a medium that varies. Collisions are drawn as if each cell were as dense as its bound, and the share
// that is not really there leaves the ray as it was (Woodcock et al. 1965). All lanes are in one medium.
#pragma once
#include "math/sampler.h"
#include "shading/media/patterns.h"

namespace motu::inline MOTU_TARGET {

/// A part of a ray whose direction is unit length.
struct Stretch {
  Position origin;
  Vec3 direction;
  Float start, end;
};

/// Steps from one collision to the next, through the cells (Amanatides and Woo 1987).
class Collisions {
 public:
  MOTU_FN Collisions(const MediumTable& table, const MediumRecord& medium, const Stretch& ray, Mask active)
      : majorants_(table.values + medium.majorants), cells_(medium.cells) {
    const Matrix3<Float> cube_from_world = medium.cube_from_world.as<Float>();
    const Vec3 origin = cube_from_world * (ray.origin - Position{broadcast(medium.coarse), broadcast(medium.fine)});
    direction_ = cube_from_world * ray.direction;
    Vec3 inverse;
    Float end = ray.end;
    entry_ = ray.start;
    for (int axis = 0; axis < 3; ++axis) {
      inverse[axis] = 1.f / copysign(max(abs(direction_[axis]), 1e-25f), direction_[axis]);
      const Float low = -origin[axis] * inverse[axis], high = (1.f - origin[axis]) * inverse[axis];
      entry_ = max(entry_, min(low, high));
      end = min(end, max(low, high));
    }
    inside = active & (entry_ < end);
    // Distances count from the entry, so that small steps still tell far from the ray's origin.
    first_ = select(inside, origin + direction_ * entry_, splat(0.f));
    length_ = end - entry_;
    for (int axis = 0; axis < 3; ++axis) {
      const float width = 1 / static_cast<float>(cells_[axis]);
      cell_[axis] = clamp(to_int(first_[axis] * static_cast<float>(cells_[axis])), 0, cells_[axis] - 1);
      const Float wall = (to_float(cell_[axis]) + select(inverse[axis] > 0.f, 1.f, 0.f)) * width;
      wall_[axis] = (wall - first_[axis]) * inverse[axis];
      across_[axis] = inverse[axis] * width;
    }
  }

  Mask inside;  ///< The lanes that have not left the stretch. Clear one to stop it.

  /// Goes on by an optical depth of the bounds, and returns the bound there.
  MOTU_FN Float advance(Float depth) {
    Float found = 1.f;
    for (Mask moving = inside; any(moving);) {
      const Float majorant = gather(majorants_, (cell_[2] * cells_[1] + cell_[1]) * cells_[0] + cell_[0], moving);
      const Float exit = min(min(wall_.x, wall_.y), min(wall_.z, length_));
      const Float room = majorant * max(exit - along_, 0.f);
      const Mask collides = moving & (depth < room);
      along_ = select(collides, along_ + depth / majorant, select(moving, max(exit, along_), along_));
      found = select(collides, majorant, found);
      depth -= room;
      moving = moving & !collides;
      Mask leaves = !(exit < length_);
      for (int axis = 0; axis < 3; ++axis) {
        const Mask crosses = moving & (wall_[axis] <= exit);
        cell_[axis] += select(crosses, select(across_[axis] > 0.f, Int(1), Int(-1)), Int(0));
        wall_[axis] = select(crosses, wall_[axis] + abs(across_[axis]), wall_[axis]);
        leaves = leaves | (cell_[axis] < 0) | (cell_[axis] >= cells_[axis]);
      }
      inside = inside & !(moving & leaves);
      moving = moving & inside;
    }
    return found;
  }

  MOTU_FN Vec3 point_in_cube() const { return first_ + direction_ * along_; }
  MOTU_FN Float distance() const { return entry_ + along_; }

 private:
  const float* majorants_;
  const std::int32_t* cells_;
  Vec3 first_, direction_;
  Float entry_, length_, along_ = 0.f;
  Int cell_[3];
  Vec3 wall_, across_;  ///< How far along the next wall of each axis is; and the signed distance between two.
};

/// What a stretch of a medium does to a path.
struct Passage {
  Color throughput;
  Color emitted;   ///< Already weighed by the throughput.
  Float distance;  ///< Along the ray, where it `scatters`.
  Mask scatters;
};

/// Spectral tracking (Kutz et al. 2017), in which absorption only dims the path. Unless it `may_scatter`, scattering
/// dims it too, which is ratio tracking (Novak et al. 2014). `u` draws the first collision.
[[gnu::noinline]] MOTU_FN Passage track(const MediumTable& table, const MediumRecord& medium, const Stretch& ray,
                                        const Color& throughput, bool may_scatter, Float u, RandomStream random,
                                        Mask active) {
  // Only a cell whose bound is vastly more than what the ray meets there takes this many. It then counts as opaque.
  constexpr int most_collisions = 1 << 16;
  const bool emits = may_scatter && medium.emits();
  const Float faint = 0.1f * max_component(throughput);
  Passage passage{throughput, splat(0.f), 0.f, false};
  Collisions collisions(table, medium, ray, active);
  for (int count = 0; count < most_collisions; ++count, u = random.next()) {
    const Float majorant = collisions.advance(sample_depth(u));
    const Mask collides = collisions.inside;
    if (none(collides)) break;
    const MediumPoint here = medium_at(table, medium, collisions.point_in_cube(), emits, collides);
    const Color arriving = passage.throughput / majorant;
    if (emits) passage.emitted += select(collides, arriving * here.absorption * here.emission, splat(0.f));
    const Color scattered = may_scatter ? arriving * here.scattering : splat(0.f);
    const Color passed = max(passage.throughput - arriving * (here.absorption + here.scattering), splat(0.f));
    // One number chooses among scattering, going on, and losing at roulette.
    const Float scatter_share = average(scattered), pass_share = average(passed), total = scatter_share + pass_share;
    const Float kept = max(total, faint), choice = random.next() * kept;
    const Mask scatters = collides & (choice < scatter_share), passes = collides & (!scatters) & (choice < total);
    const Color next = select(scatters, scattered, passed) * (kept / select(scatters, scatter_share, pass_share));
    passage.throughput = select(scatters | passes, next, select(collides, splat(0.f), passage.throughput));
    passage.scatters = passage.scatters | scatters;
    collisions.inside = passes;
  }
  passage.throughput = select(collisions.inside, splat(0.f), passage.throughput);
  passage.distance = collisions.distance();
  return passage;
}

}  // namespace motu::inline MOTU_TARGET
