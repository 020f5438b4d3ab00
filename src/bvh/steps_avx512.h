// The tracer's vector steps for AVX-512. bvh/steps_portable.h documents them.
#pragma once
#include "bvh/steps_x86.h"

namespace motu::inline MOTU_TARGET {

template <bool sorted>
inline int push_hit_children(const Node& node, const Space& space, float limit, Ref first_child, std::uint32_t* keys,
                             Ref* firsts) {
  const PlaneDistances planes = plane_distances(node, space);
  // Compared as integers, which is quicker; the order of negative distances does not matter.
  const auto distances = [&](int axis, const std::uint8_t* rows) {
    const __m512 bytes = _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(load_row(row_of(node, rows[axis]))));
    return _mm512_castps_si512(
        _mm512_fmadd_ps(bytes, _mm512_set1_ps(planes.slope[axis]), _mm512_set1_ps(planes.offset[axis])));
  };
  const __m512i enter = _mm512_max_epi32(_mm512_max_epi32(distances(0, space.near_row), distances(1, space.near_row)),
                                         _mm512_max_epi32(distances(2, space.near_row), _mm512_setzero_si512()));
  const __m512i leave =
      _mm512_min_epi32(_mm512_min_epi32(distances(0, space.far_row), distances(1, space.far_row)),
                       _mm512_min_epi32(distances(2, space.far_row), _mm512_castps_si512(_mm512_set1_ps(limit))));
  const __mmask16 hit = _mm512_mask_cmple_epi32_mask(_bzhi_u32(~0u, node.count),
                                                     _mm512_sub_epi32(enter, _mm512_set1_epi32(box_tolerance)), leave);
  __m512i pushed = _mm512_cvtepu8_epi32(load_row(node.child));
  if constexpr (sorted) pushed = _mm512_or_si512(pushed, _mm512_andnot_si512(_mm512_set1_epi32(key_child_bits), enter));
  pushed = _mm512_maskz_compress_epi32(hit, pushed);
  _mm512_storeu_si512(keys, pushed);
  if constexpr (sorted) _mm256_storeu_si256(reinterpret_cast<__m256i*>(keys), sort_eight(_mm512_castsi512_si256(pushed)));
  _mm512_storeu_si512(firsts, _mm512_set1_epi32(static_cast<int>(first_child)));
  return std::popcount(unsigned{hit});
}

inline unsigned pierced_triangles(const QuadLeaf& leaf, const Space& space) {
  const auto relative = [&](int k) {
    return _mm512_loadu_ps(leaf.coordinates(space.axes[k])) - _mm512_set1_ps(space.origin[space.axes[k]]);
  };
  const __m512 along = relative(2);
  const __m512 x = _mm512_fnmadd_ps(_mm512_set1_ps(space.shear[0]), along, relative(0));
  const __m512 y = _mm512_fnmadd_ps(_mm512_set1_ps(space.shear[1]), along, relative(1));
  const auto corner = [&](int k) {
    const __m512i index = _mm512_castsi256_si512(corner_indices(leaf, k));
    return Corners{_mm512_castps512_ps256(_mm512_permutexvar_ps(index, x)),
                   _mm512_castps512_ps256(_mm512_permutexvar_ps(index, y))};
  };
  return triangles_around_origin(corner(0), corner(1), corner(2), corner(3));
}

inline int keep_keys_up_to(std::uint32_t limit, std::uint32_t* keys, Ref* firsts, int count) {
  int kept = 0;
  for (int i = 0; i < count; i += 16) {
    const __m512i some_keys = _mm512_loadu_si512(keys + i), some_firsts = _mm512_loadu_si512(firsts + i);
    const __mmask16 near = _mm512_mask_cmple_epu32_mask(_bzhi_u32(~0u, std::min(count - i, 16)), some_keys,
                                                        _mm512_set1_epi32(static_cast<int>(limit)));
    _mm512_storeu_si512(keys + kept, _mm512_maskz_compress_epi32(near, some_keys));
    _mm512_storeu_si512(firsts + kept, _mm512_maskz_compress_epi32(near, some_firsts));
    kept += std::popcount(unsigned{near});
  }
  return kept;
}

template <int count>
inline std::uint64_t refs_with_bit(const Ref* refs, int bit) {
  std::uint64_t set = 0;
  for (int i = 0; i < count; i += 16) {
    set |= std::uint64_t{_mm512_test_epi32_mask(_mm512_load_si512(refs + i), _mm512_set1_epi32(1 << bit))} << i;
  }
  return set;
}

}  // namespace motu::inline MOTU_TARGET
