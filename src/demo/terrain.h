#pragma once
#include "demo/height_grid.h"
#include "demo/outline.h"
#include "demo/stage.h"

namespace motu::demo {

/// How far the sea and its floor reach from the origin.
constexpr float world_radius = 23'328;

/// The lie of the land, which everything else stands on.
///
/// The origin is on the waterline of the cove that most cameras look at, and where detail is finest. The coast starts
/// there and runs towards -z and the mountain, with the lagoon on its left, towards -x.
class Terrain {
 public:
  explicit Terrain(const Stage& stage);

  /// Adds the ground, the sea floor and the mountain.
  void add_to(Stage& stage) const;

  const Outline& coast() const { return coast_; }
  const Outline& islet() const { return islet_; }
  const Outline& reef() const { return reef_; }

  /// The point of the ground or the sea floor over or under `p`.
  Vec3f on_ground(const Vec3f& p) const;
  /// The point of the ground `along` the coast from the cove and `inland` from the water.
  Vec3f on_shore(float along, float inland) const { return on_ground(coast_.at(along, inland).position); }

  /// 1 where the mountain is too steep for trees, 0 where it is not.
  float bareness(const Vec3f& p) const;
  /// 1 where coral grows, 0 on open sand. `p` is a point of the sea floor.
  float coral_cover(const Vec3f& p) const;

 private:
  float ground_height(const Vec3f& p) const;
  Rgb ground_color(const Vec3f& p) const;
  Rgb sea_floor_color(const Vec3f& p) const;
  Rgb mountain_color(const Vec3f& p) const;

  Noise noise_;
  Outline coast_, islet_, reef_;
  HeightGrid ground_, mountain_;
};

/// A distance along the coast: mostly in the cove, and thinning out to `reach` metres past it.
inline float near_cove(Random& random, float reach) {
  const float spread = random.bell();
  return spread * (30 + (spread > 0 ? reach : reach / 3) * square(spread));
}

}  // namespace motu::demo
