// What a path carries from one stage to the next.
#pragma once
#include "lanes/columns.h"
#include "math/math.h"
#include "math/sampler.h"

namespace motu::inline MOTU_TARGET {

struct PathRay {
  Position origin;
  Vec3 direction;  ///< Unit length.
};

struct PathState {
  Color throughput;
  Float pdf;        ///< Of the last bounce's direction; infinite if light sampling could not have chosen it.
  Float eta_scale;  ///< Undoes refraction's change of radiance, which roulette should not see.
  Sampler sampler;
  Int depth;   ///< Bounces so far.
  Int sample;  ///< Where its radiance is summed.
};

/// The ray cone that chooses texture levels (Akenine-Moller et al. 2019).
struct Cone {
  Float width, angle;
};

struct Path {
  PathRay ray;
  PathState state;
  Cone cone;
  Vec3 last_normal;  ///< `Receiver::normal` at the last bounce.
};

/// In parts, because most hits need only some of them.
struct PathQueue {
  Columns<Position> origin;
  Columns<Vec3> direction;
  Columns<PathState> state;
  Columns<Cone> cone;
  Columns<Vec3> last_normal;

  MOTU_FN void append_at(int first, const Path& path, Mask active) const {
    origin.append_at(first, path.ray.origin, active);
    direction.append_at(first, path.ray.direction, active);
    state.append_at(first, path.state, active);
    cone.append_at(first, path.cone, active);
    last_normal.append_at(first, path.last_normal, active);
  }
};

/// Radiance for a path's sum.
struct Contribution {
  Color radiance;
  Int sample;
};

/// A contribution that counts if nothing lies on the ray up to `distance`.
struct Shadow {
  PathRay ray;
  Float distance;
  Contribution contribution;
};

struct ShadowQueue {
  Columns<Position> origin;
  Columns<Vec3> direction;
  Columns<Float> distance;
  Columns<Contribution> contribution;

  MOTU_FN void append_at(int first, const Shadow& shadow, Mask active) const {
    origin.append_at(first, shadow.ray.origin, active);
    direction.append_at(first, shadow.ray.direction, active);
    distance.append_at(first, shadow.distance, active);
    contribution.append_at(first, shadow.contribution, active);
  }
};

/// The sampler's dimensions. Each is a number or a pair.
namespace dimension {
constexpr std::uint32_t pixel = 0, lens = 1;
// These repeat for each bounce; the last two have one for each group of lights.
constexpr std::uint32_t direction = 2, lobe_and_roulette = 3, texture = 4, light_choice = 5, light_point = 8;
constexpr std::uint32_t per_bounce = 11;
}  // namespace dimension

MOTU_FN UInt dimension_at(const PathState& state, std::uint32_t first) {
  return as_uint(state.depth) * std::uint32_t{dimension::per_bounce} + first;
}

}  // namespace motu::inline MOTU_TARGET
