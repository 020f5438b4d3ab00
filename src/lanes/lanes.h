// `Float`, `Int`, `UInt` and `Mask` for the target that this file is compiled for: scalar unless the build says
// otherwise.
#pragma once
#include <cstdint>
#include <limits>

#ifndef MOTU_TARGET
#define MOTU_TARGET scalar
#define MOTU_LANES 1
#endif

#ifdef __CUDACC__
#define MOTU_UNROLL  // nvcc unrolls loops of a fixed length by itself.
#else
#define MOTU_UNROLL _Pragma("GCC unroll 32")
#endif

#if MOTU_LANES == 1
#include "lanes/scalar.h"
#else
#include "lanes/simd.h"
#endif

namespace motu::inline MOTU_TARGET {

constexpr int lane_count = MOTU_LANES;
constexpr float infinity = std::numeric_limits<float>::infinity();

using Vec2 = Vector2<Float>;
using Vec3 = Vector3<Float>;
using Color = Vec3;

MOTU_FN bool none(Mask m) { return !any(m); }
MOTU_FN Mask first_lanes(int n) { return lane_index() < n; }

MOTU_FN Vec2 select(Mask m, const Vec2& yes, const Vec2& no) {
  return {select(m, yes.x, no.x), select(m, yes.y, no.y)};
}
MOTU_FN Vec3 select(Mask m, const Vec3& yes, const Vec3& no) {
  return {select(m, yes.x, no.x), select(m, yes.y, no.y), select(m, yes.z, no.z)};
}

MOTU_FN Vec3 splat(Float v) { return {v, v, v}; }
MOTU_FN Vec3 broadcast(const Vec3f& v) { return v.as<Float>(); }

/// One member of `table[index]` in each active lane, and zero in the others. The table is under 8 GB.
template <class Record, class T>
MOTU_FN auto gather(const Record* table, T Record::* member, Int index, Mask active) {
  static_assert(sizeof(Record) % 4 == 0);
  const Int word = index * static_cast<std::int32_t>(sizeof(Record) / 4);
  const T* first = &(table->*member);
  if constexpr (std::is_same_v<T, Vec3f>) {
    return Vec3{gather(&first->x, word, active), gather(&first->y, word, active), gather(&first->z, word, active)};
  } else if constexpr (std::is_same_v<T, Vec2f>) {
    return Vec2{gather(&first->x, word, active), gather(&first->y, word, active)};
  } else {
    return gather(first, word, active);
  }
}

}  // namespace motu::inline MOTU_TARGET
