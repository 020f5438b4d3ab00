#pragma once
#include "bvh/box.h"
#include "lanes/lanes.h"
#include "packed/geometry_records.h"

namespace motu::inline MOTU_TARGET {

using Double4 = double __attribute__((vector_size(32)));

/// A ray in one object's coordinates, with what the box and triangle tests derive from it.
/// Distances are the same in every space, so `direction` is not of unit length.
struct alignas(line_bytes) Space {
  Float4 origin, reciprocal;
  const std::byte* object;
  std::uint8_t near_row[4], far_row[4];  ///< Byte offsets in a `Node`, for each axis.
  std::uint8_t axes[4];                  ///< A turn of x, y, z that ends with the direction's largest.
  float shear[2];                        ///< The direction along the first two of `axes`, over the last.

  Double4 exact_origin;
  Float4 direction;
  const Instance* instance;
};
static_assert(sizeof(Space) == 2 * line_bytes);

/// A waiting child's key is its distance (the upper 24 bits of the float), then its byte of `Node::child`.
constexpr std::uint32_t key_child_bits = 0xff;
/// A box counts as hit if it is entered within this many floats after it is left, which covers rounding.
constexpr int box_tolerance = 16;
/// The vector steps may write this many entries past the top of a stack.
constexpr int stack_overrun = 24;

/// Along each axis, the plane with byte q is at distance `q * slope + offset`.
struct PlaneDistances {
  Float4 slope, offset;
};

inline PlaneDistances plane_distances(const Node& node, const Space& space) {
  using Short8 = std::uint16_t __attribute__((vector_size(16)));
  const auto steps = (Float4)__builtin_shufflevector(Short8{}, (Short8)load4(node.step), 0, 8, 1, 9, 2, 10, 3, 11);
  return {steps * space.reciprocal, (load4(node.origin) - space.origin) * space.reciprocal};
}

inline const std::uint8_t* row_of(const Node& node, std::uint8_t offset) {
  return reinterpret_cast<const std::uint8_t*>(&node) + offset;
}

}  // namespace motu::inline MOTU_TARGET
