// One lane: the scalar and CUDA targets. lanes/simd.h gives the same names, and documents them.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>

#include "motu/vector.h"

namespace motu::inline MOTU_TARGET {

using Float = float;
using Int = std::int32_t;
using UInt = std::uint32_t;
using Mask = bool;

MOTU_FN bool any(Mask m) { return m; }
MOTU_FN bool all(Mask m) { return m; }
MOTU_FN int count(Mask m) { return m ? 1 : 0; }
MOTU_FN Int lane_index() { return 0; }
MOTU_FN Int first_active(Int v, Mask /*active*/) { return v; }

MOTU_FN Float select(Mask m, Float yes, Float no) { return m ? yes : no; }
MOTU_FN Int select(Mask m, Int yes, Int no) { return m ? yes : no; }
MOTU_FN UInt select(Mask m, UInt yes, UInt no) { return m ? yes : no; }

MOTU_FN Float min(Float a, Float b) { return a < b ? a : b; }
MOTU_FN Float max(Float a, Float b) { return a > b ? a : b; }
MOTU_FN Int min(Int a, Int b) { return a < b ? a : b; }
MOTU_FN Int max(Int a, Int b) { return a > b ? a : b; }
MOTU_FN Float abs(Float a) { return ::fabsf(a); }
MOTU_FN Float sqrt(Float a) { return ::sqrtf(a); }
MOTU_FN Float floor(Float a) { return ::floorf(a); }
MOTU_FN Float copysign(Float magnitude, Float sign) { return ::copysignf(magnitude, sign); }
MOTU_FN Float sin(Float a) { return ::sinf(a); }
MOTU_FN Float cos(Float a) { return ::cosf(a); }
MOTU_FN Float acos(Float a) { return ::acosf(a); }
MOTU_FN Float atan2(Float y, Float x) { return ::atan2f(y, x); }
MOTU_FN Float exp(Float a) { return ::expf(a); }
MOTU_FN Float log(Float a) { return ::logf(a); }

MOTU_FN Float to_float(Int a) { return static_cast<float>(a); }
MOTU_FN Int to_int(Float a) { return abs(a) < 0x1p31f ? static_cast<Int>(a) : 0; }
MOTU_FN Int as_int(UInt a) { return static_cast<Int>(a); }
MOTU_FN UInt as_uint(Int a) { return static_cast<UInt>(a); }
MOTU_FN UInt as_uint(Float a) {
  UInt bits;
  std::memcpy(&bits, &a, sizeof bits);
  return bits;
}
MOTU_FN Float as_float(UInt bits) {
  Float a;
  std::memcpy(&a, &bits, sizeof a);
  return a;
}

MOTU_FN UInt reverse_bits(UInt a) {
  a = (a >> 1 & 0x55555555u) | (a & 0x55555555u) << 1;
  a = (a >> 2 & 0x33333333u) | (a & 0x33333333u) << 2;
  a = (a >> 4 & 0x0f0f0f0fu) | (a & 0x0f0f0f0fu) << 4;
  return a >> 24 | (a >> 8 & 0xff00u) | (a & 0xff00u) << 8 | a << 24;
}

template <class T>
MOTU_FN T load(const T* from) {
  return *from;
}
template <class T>
MOTU_FN void store(T* to, T v) {
  *to = v;
}
template <class T>
MOTU_FN void store_active(T* to, T v, Mask active) {
  if (active) *to = v;
}
template <class T>
MOTU_FN T gather(const T* table, Int index, Mask active) {
  return active ? table[index] : T{};
}

}  // namespace motu::inline MOTU_TARGET
