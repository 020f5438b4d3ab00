// What a path carries from one stage to the next.
#pragma once
#include "kernels/media.h"
#include "lanes/columns.h"
#include "math/sampler.h"
#include "motu/visibility.h"
#include "shading/media/homogeneous.h"

namespace motu::inline MOTU_TARGET {

struct PathRay {
  Position origin;
  Vec3 direction;  ///< Unit length.
};

/// What has happened to a path.
namespace mark {
constexpr std::uint32_t from_delta = 1u << 13;  ///< Its last lobe was a mirror or clear glass.
constexpr std::uint32_t scattered = 1u << 14;   ///< Some lobe was rough.
constexpr std::uint32_t rough = 1u << 15;       ///< It comes straight from a rough lobe.
/// Since its last rough lobe it has only gone through veils. That vertex's shadow rays went through them too, so the
/// lamps that it could find have been counted, and it keeps that lobe's density for weighing the sky.
constexpr std::uint32_t veiled = 1u << 16;
constexpr std::uint32_t sky_counted = 1u << 17;  ///< A shadow ray went on to the sky in its place, as well.
constexpr std::uint32_t guided = 1u << 18;       ///< Its `SampleDetail` has its albedo and normal.
constexpr std::uint32_t unlit = 1u << 19;        ///< It takes no direct light where it stands.
constexpr std::uint32_t diffused = 1u << 20;     ///< Some lobe was so wide that its later rays may see stand-ins.
}  // namespace mark

struct PathState {
  Color throughput;
  Float pdf;        ///< Of the last bounce's direction; infinite if light sampling could not have chosen it.
  Float eta_scale;  ///< Undoes refraction's change of radiance, which roulette should not see.
  Sampler sampler;
  UInt history;  ///< From the low bits up: the bounces so far, `mark`s, and inner surfaces since the last bounce.
  Int sample;    ///< Where its radiance is summed.

  static constexpr std::uint32_t depth_bits = 0x1fff;
  MOTU_FN Int depth() const { return as_int(history & std::uint32_t{depth_bits}); }
  static constexpr int inner_shift = 21, max_inner_surfaces = 2047;
  MOTU_FN Int inner_surfaces() const { return as_int(history >> int{inner_shift}); }
  MOTU_FN Mask has(std::uint32_t marks) const { return (history & marks) != 0u; }
};

/// The chance that a path with this state is worth its next ray. Roulette starts below a throughput of a quarter:
/// starting at 1 loses more in noise than it saves in time, and so does waiting for an eighth.
MOTU_FN Float survival(const PathState& state) {
  return min(2.f * (average(state.throughput) + max_component(state.throughput)) * state.eta_scale, 1.f);
}

/// The ray cone that chooses texture levels (Akenine-Moller et al. 2019).
struct Cone {
  Float width, angle;
};

/// What only some scenes need.
struct PathExtras {
  Float time = 0.5f;
  UInt channels = LightChannels{default_channels};  ///< Of the last surface.
  Media media;
  UInt volume = 0u;  ///< The number of the participating medium that it is in, or `walking`.
};
constexpr std::uint32_t walking = 0xffff;

/// What a path carries while it is under a surface.
struct Walk {
  Coefficients medium;
  Float anisotropy, eta;
  Int material;  ///< It comes out through this material or this shape.
  UInt shape;
  UInt volume_outside;
  Int steps;
  RandomStream random;
  Vec2 next_flight;  ///< Random numbers.
};

struct Path {
  PathRay ray;
  PathState state;
  Cone cone;
  Vec3 last_normal;  ///< `Receiver::normal` at the last bounce.
  PathExtras extras;
  Float reach = infinity;  ///< Of a camera ray: how far it is to the far plane.
};

/// In parts, because most hits need only some of them.
struct PathQueue {
  Columns<Position> origin;
  Columns<Vec3> direction;
  Columns<PathState> state;
  Columns<Vec3> last_normal;
  // These may have no data.
  Columns<Cone> cone;
  Columns<Float> time, reach;
  Columns<UInt> channels, media, volume;
  Columns<Walk> walk;  ///< Set only in the rows that are `walking`.

  MOTU_FN void append_at(int first, const Path& path, Mask active) const {
    origin.append_at(first, path.ray.origin, active);
    direction.append_at(first, path.ray.direction, active);
    state.append_at(first, path.state, active);
    last_normal.append_at(first, path.last_normal, active);
    cone.append_if_kept(first, path.cone, active);
    time.append_if_kept(first, path.extras.time, active);
    channels.append_if_kept(first, path.extras.channels, active);
    media.append_if_kept(first, path.extras.media.word, active);
    volume.append_if_kept(first, path.extras.volume, active);
    reach.append_if_kept(first, path.reach, active);
  }

  MOTU_FN PathExtras extras(Int index, Mask active) const {
    const PathExtras plain;
    return {time.gather_or(plain.time, index, active),
            channels.gather_or(plain.channels, index, active),
            {media.gather_or(plain.media.word, index, active)},
            volume.gather_or(plain.volume, index, active)};
  }
};

/// Radiance for a path's sum.
struct Contribution {
  Color radiance;
  Int sample;
};

/// Media dim a shadow ray only from `start` on, where it is in `volume`.
struct Immersion {
  UInt volume = 0u;
  Float start = infinity;
};

/// A contribution that counts as far as the ray gets through, up to `distance`.
struct Shadow {
  PathRay ray;
  Float distance;
  Contribution contribution;
  Float time;
  Float veil_gain = 1.f;  ///< Undoes the MIS weight if it meets a veil, which keeps bounce rays from the light.
  UInt not_cast_by = 0u;  ///< As in `Shadows`.
  Immersion immersion;
  UInt history = 0u;  ///< Of its path, for `mark::diffused`.
};

struct ShadowQueue {
  Columns<Position> origin;
  Columns<Vec3> direction;
  Columns<Float> distance;
  Columns<Contribution> contribution;
  // These may have no data.
  Columns<Float> time, veil_gain;
  Columns<UInt> not_cast_by, history;
  Columns<Immersion> immersion;

  MOTU_FN void append_at(int first, const Shadow& shadow, Mask active) const {
    origin.append_at(first, shadow.ray.origin, active);
    direction.append_at(first, shadow.ray.direction, active);
    distance.append_at(first, shadow.distance, active);
    contribution.append_at(first, shadow.contribution, active);
    time.append_if_kept(first, shadow.time, active);
    veil_gain.append_if_kept(first, shadow.veil_gain, active);
    not_cast_by.append_if_kept(first, shadow.not_cast_by, active);
    history.append_if_kept(first, shadow.history, active);
    immersion.append_if_kept(first, shadow.immersion, active);
  }

  MOTU_FN ShadowQueue from_row(int row) const {
    return {origin.from_row(row),       direction.from_row(row), distance.from_row(row),
            contribution.from_row(row), time.from_row(row),      veil_gain.from_row(row),
            not_cast_by.from_row(row),  history.from_row(row),   immersion.from_row(row)};
  }
};

/// What a hit or the sky gives a `SampleDetail`. A later one replaces it.
struct Guide {
  Color albedo;
  Vec3 normal;
  Int sample;
};

/// The sampler's dimensions. Each is a number or a pair.
namespace dimension {
constexpr std::uint32_t pixel = 0, lens = 1, time = 2;
// These repeat for each bounce; the last two have one for each group of lights.
constexpr std::uint32_t direction = 3, lobe_and_roulette = 4, texture = 5, cut_out = 6, light_choice = 7,
                        light_point = 10;
constexpr std::uint32_t flight = direction;  ///< With `which` from 1 up.
constexpr std::uint32_t per_bounce = 13;
}  // namespace dimension

/// `which` tells apart several uses of a dimension at one bounce.
MOTU_FN UInt dimension_at(const PathState& state, std::uint32_t first, Int which = 0) {
  return as_uint(state.depth()) * std::uint32_t{dimension::per_bounce} + first + (as_uint(which) << 16);
}

}  // namespace motu::inline MOTU_TARGET
