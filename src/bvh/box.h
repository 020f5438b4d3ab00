#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

#include "packed/geometry_records.h"

namespace motu {

// The compiler's own vectors: x, y, z and a spare lane, on any CPU.
using Float4 = float __attribute__((vector_size(16)));
using Int4 = std::int32_t __attribute__((vector_size(16)));

inline Float4 min4(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max4(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 abs4(Float4 a) { return (Float4)((Int4)a & 0x7fffffff); }
inline Float4 only_xyz(Float4 a) { return (Float4)((Int4)a & Int4{-1, -1, -1, 0}); }
inline Float4 to_float4(const Vec3f& v) { return Float4{v.x, v.y, v.z, 0}; }
inline Vec3f to_vec3(Float4 v) { return {v[0], v[1], v[2]}; }
inline float max3(Float4 v) { return std::max(std::max(v[0], v[1]), v[2]); }
/// Reads 16 bytes at any alignment.
inline Float4 load4(const void* from) {
  Float4 v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

/// Of the grid that a node's planes lie on.
inline Float4 grid_step(const Node& node) { return (Float4)(Int4{node.step[0], node.step[1], node.step[2], 0} << 16); }

struct Box {
  Float4 lower = Float4{} + std::numeric_limits<float>::max(), upper = Float4{} - std::numeric_limits<float>::max();

  void grow(const Box& other) {
    lower = min4(lower, other.lower);
    upper = max4(upper, other.upper);
  }
  void grow(Float4 point) { grow(Box{point, point}); }
  bool empty() const { return lower[0] > upper[0]; }
  Float4 extent() const { return upper - lower; }
  /// Half the surface area.
  float area() const {
    const Float4 d = extent();
    return d[0] * d[1] + d[2] * (d[0] + d[1]);
  }
};

/// Bounds that blend from `start` at time 0 to `end` at time 1.
struct Sweep {
  Box start, end;

  /// About something that stays within the blend of each two neighbours of two or more boxes, evenly spaced in time.
  static Sweep through(std::span<const Box> boxes);

  void grow(const Sweep& other) {
    start.grow(other.start);
    end.grow(other.end);
  }
  Box halfway() const { return {(start.lower + end.lower) * 0.5f, (start.upper + end.upper) * 0.5f}; }
  Box whole() const { return {min4(start.lower, end.lower), max4(start.upper, end.upper)}; }
};

/// A box that a builder sorts, with 64 bits that say what is in it.
struct Item {
  Vec3f lower;
  std::uint32_t index;
  Vec3f upper;
  Kind kind;
  std::uint8_t lines;              ///< Of a leaf.
  RecordTag tag;                   ///< If it is `Kind::tagged`.
  std::uint8_t cut : 4, cuts : 4;  ///< Of a quad that was cut this many times, which piece it is.

  Box box() const {
    const auto* bytes = reinterpret_cast<const char*>(this);
    return {only_xyz(load4(bytes)), only_xyz(load4(bytes + 16))};
  }
  void set_box(const Box& box) {
    lower = to_vec3(box.lower);
    upper = to_vec3(box.upper);
  }
};
static_assert(sizeof(Item) == 32);

}  // namespace motu
