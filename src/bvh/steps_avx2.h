// The tracer's vector steps for AVX2, which takes a node as two halves. bvh/steps_portable.h documents them.
#pragma once
#include <array>

#include "bvh/steps_x86.h"

namespace motu::inline MOTU_TARGET {

/// For each mask of 8 bits, the places of its set bits, a byte each.
inline constexpr std::array<std::uint64_t, 256> set_bit_places = [] {
  std::array<std::uint64_t, 256> table{};
  for (unsigned mask = 0; mask < 256; ++mask) {
    for (int bit = 7; bit >= 0; --bit) {
      if (mask >> bit & 1) table[mask] = table[mask] << 8 | bit;
    }
  }
  return table;
}();

inline __m256i widen_eight(const void* bytes) { return _mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)); }
inline __m256i load_eight(const std::uint32_t* from) { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)); }
inline void store_eight(std::uint32_t* to, __m256i v) { _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), v); }
inline unsigned sign_bits(__m256i v) { return _mm256_movemask_ps(_mm256_castsi256_ps(v)); }
inline __m256i compress(__m256i v, unsigned mask) {
  return _mm256_permutevar8x32_epi32(v, widen_eight(&set_bit_places[mask]));
}

/// Entry `index % 16` of a table of two vectors.
inline __m256 look_up(__m256 low, __m256 high, __m256i index) {
  return _mm256_blendv_ps(_mm256_permutevar8x32_ps(low, index), _mm256_permutevar8x32_ps(high, index),
                          _mm256_castsi256_ps(_mm256_slli_epi32(index, 28)));
}

template <bool sorted>
inline int push_hit_children(const Node& node, const Space& space, float limit, Ref first_child, std::uint32_t* keys,
                             Ref* firsts) {
  const PlaneDistances planes = plane_distances(node, space);
  __m256i pushed[2];
  unsigned hit = 0;
  for (int half = 0; half < 2; ++half) {
    // Compared as integers, which is quicker; the order of negative distances does not matter.
    const auto distances = [&](int axis, const std::uint8_t* rows) {
      const __m256 bytes = _mm256_cvtepi32_ps(widen_eight(row_of(node, rows[axis]) + std::ptrdiff_t{8} * half));
      return _mm256_castps_si256(
          _mm256_fmadd_ps(bytes, _mm256_set1_ps(planes.slope[axis]), _mm256_set1_ps(planes.offset[axis])));
    };
    const __m256i enter = _mm256_max_epi32(_mm256_max_epi32(distances(0, space.near_row), distances(1, space.near_row)),
                                           _mm256_max_epi32(distances(2, space.near_row), _mm256_setzero_si256()));
    const __m256i leave =
        _mm256_min_epi32(_mm256_min_epi32(distances(0, space.far_row), distances(1, space.far_row)),
                         _mm256_min_epi32(distances(2, space.far_row), _mm256_castps_si256(_mm256_set1_ps(limit))));
    hit |= sign_bits(_mm256_cmpgt_epi32(_mm256_add_epi32(leave, _mm256_set1_epi32(box_tolerance)), enter)) << 8 * half;
    pushed[half] = widen_eight(node.child + std::ptrdiff_t{8} * half);
    if constexpr (sorted) {
      pushed[half] = _mm256_or_si256(pushed[half], _mm256_andnot_si256(_mm256_set1_epi32(key_child_bits), enter));
    }
  }
  hit = _bzhi_u32(hit, node.count);
  const int count = std::popcount(hit), low_count = std::popcount(hit & 0xff);
  const __m256i low = compress(pushed[0], hit & 0xff);
  store_eight(firsts, _mm256_set1_epi32(static_cast<int>(first_child)));
  store_eight(firsts + 8, _mm256_set1_epi32(static_cast<int>(first_child)));
  if (!sorted || count > 8) {
    store_eight(keys, low);
    store_eight(keys + low_count, compress(pushed[1], hit >> 8));
    if constexpr (sorted) store_eight(keys, sort_eight(load_eight(keys)));
    return count;
  }
  // Read from 8 - n, this has n lanes set.
  alignas(64) static constexpr std::uint32_t ramp[16] = {~0u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u};
  const std::uint64_t high_places = set_bit_places[hit >> 8] << (8 * low_count & 63);
  const __m256i high = _mm256_permutevar8x32_epi32(pushed[1], widen_eight(&high_places));
  const __m256i merged = _mm256_blendv_epi8(high, low, load_eight(ramp + 8 - low_count));
  store_eight(keys, sort_eight(_mm256_and_si256(merged, load_eight(ramp + 8 - count))));
  return count;
}

inline unsigned pierced_triangles(const QuadLeaf& leaf, const Space& space) {
  __m256 x[2], y[2];
  for (int half = 0; half < 2; ++half) {
    const auto relative = [&](int k) {
      return _mm256_loadu_ps(leaf.coordinates(space.axes[k]) + std::ptrdiff_t{8} * half) -
             _mm256_set1_ps(space.origin[space.axes[k]]);
    };
    const __m256 along = relative(2);
    x[half] = _mm256_fnmadd_ps(_mm256_set1_ps(space.shear[0]), along, relative(0));
    y[half] = _mm256_fnmadd_ps(_mm256_set1_ps(space.shear[1]), along, relative(1));
  }
  const auto corner = [&](int k) {
    const __m256i index = corner_indices(leaf, k);
    return Corners{look_up(x[0], x[1], index), look_up(y[0], y[1], index)};
  };
  return triangles_around_origin(corner(0), corner(1), corner(2), corner(3));
}

inline int keep_keys_up_to(std::uint32_t limit, std::uint32_t* keys, Ref* firsts, int count) {
  int kept = 0;
  for (int i = 0; i < count; i += 8) {
    const __m256i some_keys = load_eight(keys + i), some_firsts = load_eight(firsts + i);
    const unsigned far = sign_bits(_mm256_cmpgt_epi32(some_keys, _mm256_set1_epi32(static_cast<int>(limit))));
    const unsigned near = _bzhi_u32(~far, std::min(count - i, 8));
    store_eight(keys + kept, compress(some_keys, near));
    store_eight(firsts + kept, compress(some_firsts, near));
    kept += std::popcount(near);
  }
  return kept;
}

template <int count>
inline std::uint64_t refs_with_bit(const Ref* refs, int bit) {
  std::uint64_t set = 0;
  for (int i = 0; i < count; i += 8) set |= std::uint64_t{sign_bits(_mm256_slli_epi32(load_eight(refs + i), 31 - bit))} << i;
  return set;
}

}  // namespace motu::inline MOTU_TARGET
