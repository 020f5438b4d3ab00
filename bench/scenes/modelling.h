// Surfaces for the generated sets, in metres, with +y up.
#pragma once
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "motu/scene_sink.h"

namespace motu::bench {

inline constexpr Vec3d up{0, 1, 0};

/// The same numbers with any standard library.
class Random {
 public:
  double uniform(double low = 0, double high = 1) { return low + (high - low) * double(engine_() >> 11) * 0x1p-53; }
  Vec3d direction();
  /// A unit vector near `axis`. A `spread` of 1 reaches a right angle, with a cosine density.
  Vec3d around(const Vec3d& axis, double spread) { return normalize(axis + direction() * spread); }
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[engine_() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

/// A parabola that leaves `base` along `reach`, and ends `sag` away from where a straight line would.
struct Arc {
  Vec3d base, reach, sag{0, 0, 0};

  Vec3d at(double t) const { return base + reach * t + sag * (t * t); }
  Vec3d tangent(double t) const { return normalize(reach + sag * (2 * t)); }
};

/// A mesh of quads with smooth normals.
class Model {
 public:
  /// Samples `surface(u, v)` over the unit square.
  void add_grid(int columns, int rows, const std::function<Vec3d(double, double)>& surface);
  /// Samples `surface(direction)` over the faces of a cube.
  void add_ball(int steps, const std::function<Vec3d(const Vec3d&)>& surface);
  void add_tube(const Arc& axis, double base_radius, double tip_radius, int sides, int segments);
  /// A tapering ribbon, as wide as `across` at its base.
  void add_blade(const Arc& spine, const Vec3d& across, int segments);
  /// An oval, as wide as `across` and folded along its midrib.
  void add_leaf(const Arc& midrib, const Vec3d& across, int segments);

  Mesh mesh() const { return {positions_, indices_, normals_}; }

 private:
  std::vector<Vec3f> positions_, normals_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace motu::bench
