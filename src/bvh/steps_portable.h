// The tracer's vector steps for any CPU, four lanes at a time in the compiler's own vectors.
#pragma once
#include "bvh/space.h"

namespace motu::inline MOTU_TARGET {

/// Bit i is the sign of lane i.
inline unsigned sign_bits(Int4 v) {
  Int4 bits = (v >> 31) & Int4{1, 2, 4, 8};
  bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
  return bits[0] | bits[1];
}

/// Reads four bytes.
inline Int4 widen_signed_bytes(const std::int8_t* from) { return Int4{from[0], from[1], from[2], 0}; }

/// Lanes 4 * quarter to 4 * quarter + 3 of a row of bytes.
template <int quarter>
inline Float4 widen_quarter(const std::uint8_t* row) {
  using Byte16 = std::uint8_t __attribute__((vector_size(16)));
  using Short8 = std::uint16_t __attribute__((vector_size(16)));
  constexpr int b = quarter / 2 * 8, s = quarter % 2 * 4;
  const auto shorts = (Short8)__builtin_shufflevector((Byte16)load4(row), Byte16{}, b, b + 16, b + 1, b + 17, b + 2, b + 18,
                                                      b + 3, b + 19, b + 4, b + 20, b + 5, b + 21, b + 6, b + 22, b + 7, b + 23);
  return __builtin_convertvector(
      (Int4)__builtin_shufflevector(shorts, Short8{}, s, s + 8, s + 1, s + 9, s + 2, s + 10, s + 3, s + 11), Float4);
}

/// Pushes a key and `first_child` for each child whose box the ray enters before `limit`, and returns how many.
/// If `sorted`, they go far to near (past the eighth, roughly); otherwise in the node's order, without distances.
template <bool sorted>
inline int push_hit_children(const Node& node, const Space& space, float limit, Ref first_child, std::uint32_t* keys,
                             Ref* firsts) {
  const PlaneDistances planes = plane_distances(node, space);
  Int4 enters[4];
  const auto test = [&]<int quarter>() {
    Float4 enter{}, leave = Float4{} + limit;
    for (int axis = 0; axis < 3; ++axis) {
      const auto distances = [&](const std::uint8_t* rows) {
        return widen_quarter<quarter>(row_of(node, rows[axis])) * planes.slope[axis] + planes.offset[axis];
      };
      enter = max4(distances(space.near_row), enter);
      leave = min4(distances(space.far_row), leave);
    }
    enters[quarter] = (Int4)enter;
    return sign_bits((Int4)enter - box_tolerance <= (Int4)leave) << 4 * quarter;
  };
  unsigned hit = test.template operator()<0>() | test.template operator()<1>() | test.template operator()<2>() |
                 test.template operator()<3>();
  int count = 0;
  for (hit &= (1u << node.count) - 1; hit; hit &= hit - 1, ++count) {
    const int i = std::countr_zero(hit);
    const std::uint32_t key = node.child[i] | (sorted ? enters[i / 4][i % 4] & ~key_child_bits : 0);
    int place = count;
    for (; sorted && place > 0 && keys[place - 1] < key; --place) keys[place] = keys[place - 1];
    keys[place] = key;
    firsts[count] = first_child;
  }
  return count;
}

/// A bit for each of the leaf's triangles that the ray's whole line passes through. This is the watertight test of
/// Woop et al. 2013: vertices are sheared so that the ray is an axis, and two triangles that share an edge get
/// the same products for it, provided that the compiler fuses none. A zero counts as inside, but three do not.
inline unsigned pierced_triangles(const QuadLeaf& leaf, const Space& space) {
  Float4 across[2][QuadLeaf::max_vertices / 4];
  for (int i = 0; i < leaf.vertex_count; i += 4) {
    const auto relative = [&](int k) { return load4(leaf.coordinates(space.axes[k]) + i) - space.origin[space.axes[k]]; };
    for (int k = 0; k < 2; ++k) across[k][i / 4] = relative(k) - relative(2) * space.shear[k];
  }
  unsigned pierced = 0;
  for (int first = 0; first < leaf.quad_count; first += 4) {
    Float4 x[4], y[4];
    for (int corner = 0; corner < 4; ++corner) {
      const auto at = [&](int k, int quad) {
        const int vertex = leaf.corners[first + quad] >> 4 * corner & 15;
        return across[k][vertex / 4][vertex % 4];
      };
      x[corner] = Float4{at(0, 0), at(0, 1), at(0, 2), at(0, 3)};
      y[corner] = Float4{at(1, 0), at(1, 1), at(1, 2), at(1, 3)};
    }
    const auto side = [&](int from, int to) { return x[from] * y[to] - y[from] * x[to]; };
    const auto inside = [&](Float4 u, Float4 v) {
      return sign_bits((min4(min4(u, v), side(2, 0)) >= 0) ^ (max4(max4(u, v), side(2, 0)) <= 0));
    };
    pierced |= (inside(side(0, 1), side(1, 2)) | inside(side(3, 2), side(0, 3)) << QuadLeaf::max_quads) << first;
  }
  return pierced;
}

/// Closes up a stack without the entries whose keys are over `limit`, and returns how many are left.
inline int keep_keys_up_to(std::uint32_t limit, std::uint32_t* keys, Ref* firsts, int count) {
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    keys[kept] = keys[i];
    firsts[kept] = firsts[i];
    kept += keys[i] <= limit;
  }
  return kept;
}

/// Bit i is bit `bit` of `refs[i]`.
template <int count>
inline std::uint64_t refs_with_bit(const Ref* refs, int bit) {
  std::uint64_t set = 0;
  for (int i = 0; i < count; i += 4) set |= std::uint64_t{sign_bits(((Int4)load4(refs + i) & 1 << bit) != 0)} << i;
  return set;
}

}  // namespace motu::inline MOTU_TARGET
