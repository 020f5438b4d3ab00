// Many lanes: thin structs over Highway vectors, which behave like float, int32_t, uint32_t and bool.
#pragma once
#include <hwy/highway.h>
// Highway's math needs highway.h before it.
#include <hwy/contrib/math/math-inl.h>

#include <concepts>
#include <cstdint>

#include "motu/vector.h"

namespace motu::inline MOTU_TARGET {

namespace hn = hwy::HWY_NAMESPACE;
static_assert(HWY_MAX_BYTES >= 4 * MOTU_LANES, "Highway fell back to a narrower instruction set");

template <class T>
using Tag = hn::FixedTag<T, MOTU_LANES>;

struct Mask {
  hn::Mask<Tag<float>> raw;

  Mask() = default;
  Mask(hn::Mask<Tag<float>> m) : raw(m) {}
  Mask(std::same_as<bool> auto on) : raw(hn::FirstN(Tag<float>(), on ? MOTU_LANES : 0)) {}
  template <class T>
  auto of() const {
    return hn::RebindMask(Tag<T>(), raw);
  }

  friend Mask operator!(Mask a) { return hn::Not(a.raw); }
  friend Mask operator&(Mask a, Mask b) { return hn::And(a.raw, b.raw); }
  friend Mask operator|(Mask a, Mask b) { return hn::Or(a.raw, b.raw); }
  friend Mask operator^(Mask a, Mask b) { return hn::Xor(a.raw, b.raw); }
};

template <class T>
struct Lanes {
  hn::Vec<Tag<T>> raw;

  Lanes() = default;
  Lanes(hn::Vec<Tag<T>> v) : raw(v) {}
  /// Only from exactly `T`, so that overloads resolve as they do for scalars: write 1.f, 1 or 1u.
  Lanes(std::same_as<T> auto value) : raw(hn::Set(Tag<T>(), value)) {}

  friend Lanes operator-(Lanes a) { return hn::Neg(a.raw); }
  friend Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.raw, b.raw); }
  friend Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.raw, b.raw); }
  friend Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.raw, b.raw); }
  friend Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.raw, b.raw); }
  friend Lanes operator&(Lanes a, Lanes b) { return hn::And(a.raw, b.raw); }
  friend Lanes operator|(Lanes a, Lanes b) { return hn::Or(a.raw, b.raw); }
  friend Lanes operator^(Lanes a, Lanes b) { return hn::Xor(a.raw, b.raw); }
  friend Lanes operator<<(Lanes a, int bits) { return hn::ShiftLeftSame(a.raw, bits); }
  friend Lanes operator>>(Lanes a, int bits) { return hn::ShiftRightSame(a.raw, bits); }
  friend Lanes operator<<(Lanes a, Lanes bits) { return hn::Shl(a.raw, bits.raw); }
  friend Lanes operator>>(Lanes a, Lanes bits) { return hn::Shr(a.raw, bits.raw); }
  Lanes& operator+=(Lanes b) { return *this = *this + b; }
  Lanes& operator-=(Lanes b) { return *this = *this - b; }
  Lanes& operator*=(Lanes b) { return *this = *this * b; }
  Lanes& operator^=(Lanes b) { return *this = *this ^ b; }

  friend Mask operator==(Lanes a, Lanes b) { return hn::RebindMask(Tag<float>(), hn::Eq(a.raw, b.raw)); }
  friend Mask operator<(Lanes a, Lanes b) { return hn::RebindMask(Tag<float>(), hn::Lt(a.raw, b.raw)); }
  friend Mask operator<=(Lanes a, Lanes b) { return hn::RebindMask(Tag<float>(), hn::Le(a.raw, b.raw)); }
  friend Mask operator!=(Lanes a, Lanes b) { return !(a == b); }
  friend Mask operator>(Lanes a, Lanes b) { return b < a; }
  friend Mask operator>=(Lanes a, Lanes b) { return b <= a; }
};

using Float = Lanes<float>;
using Int = Lanes<std::int32_t>;
using UInt = Lanes<std::uint32_t>;  ///< For hashes and bit fields: it wraps.

inline bool any(Mask m) { return !hn::AllFalse(Tag<float>(), m.raw); }
inline bool all(Mask m) { return hn::AllTrue(Tag<float>(), m.raw); }
inline int count(Mask m) { return static_cast<int>(hn::CountTrue(Tag<float>(), m.raw)); }
/// 0, 1, 2...
inline Int lane_index() { return hn::Iota(Tag<std::int32_t>(), 0); }
/// The value in the first active lane, of which there must be one.
inline std::int32_t first_active(Int v, Mask active) {
  return hn::ExtractLane(v.raw, hn::FindKnownFirstTrue(Tag<float>(), active.raw));
}

inline Float select(Mask m, Float yes, Float no) { return hn::IfThenElse(m.raw, yes.raw, no.raw); }
inline Int select(Mask m, Int yes, Int no) { return hn::IfThenElse(m.of<std::int32_t>(), yes.raw, no.raw); }
inline UInt select(Mask m, UInt yes, UInt no) { return hn::IfThenElse(m.of<std::uint32_t>(), yes.raw, no.raw); }

/// What `min` and `max` make of NaN depends on the CPU.
inline Float min(Float a, Float b) { return hn::Min(a.raw, b.raw); }
inline Float max(Float a, Float b) { return hn::Max(a.raw, b.raw); }
inline Int min(Int a, Int b) { return hn::Min(a.raw, b.raw); }
inline Int max(Int a, Int b) { return hn::Max(a.raw, b.raw); }
inline Float abs(Float a) { return hn::Abs(a.raw); }
inline Float sqrt(Float a) { return hn::Sqrt(a.raw); }
inline Float floor(Float a) { return hn::Floor(a.raw); }
inline Float copysign(Float magnitude, Float sign) { return hn::CopySign(magnitude.raw, sign.raw); }
inline Float sin(Float a) { return hn::Sin(Tag<float>(), a.raw); }    ///< For |a| < 39000.
inline Float cos(Float a) { return hn::Cos(Tag<float>(), a.raw); }    ///< For |a| < 39000.
inline Float acos(Float a) { return hn::Acos(Tag<float>(), a.raw); }  ///< For |a| <= 1.
inline Float atan2(Float y, Float x) { return hn::Atan2(Tag<float>(), y.raw, x.raw); }
inline Float exp(Float a) { return hn::Exp(Tag<float>(), a.raw); }  ///< For a < 88.
inline Float log(Float a) { return hn::Log(Tag<float>(), a.raw); }  ///< For a > 0.

inline Float to_float(Int a) { return hn::ConvertTo(Tag<float>(), a.raw); }
/// Rounds towards zero. Out of range or NaN gives some integer.
inline Int to_int(Float a) { return hn::ConvertInRangeTo(Tag<std::int32_t>(), a.raw); }
/// The `as_` functions keep the bits.
inline Int as_int(UInt a) { return hn::BitCast(Tag<std::int32_t>(), a.raw); }
inline UInt as_uint(Int a) { return hn::BitCast(Tag<std::uint32_t>(), a.raw); }
inline UInt as_uint(Float a) { return hn::BitCast(Tag<std::uint32_t>(), a.raw); }
inline Float as_float(UInt a) { return hn::BitCast(Tag<float>(), a.raw); }
inline UInt reverse_bits(UInt a) { return hn::ReverseBits(a.raw); }

template <class T>
Lanes<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}
template <class T>
void store(T* to, Lanes<T> v) {
  hn::StoreU(v.raw, Tag<T>(), to);
}
/// Stores the active lanes side by side. It may write a whole vector.
template <class T>
void store_active(T* to, Lanes<T> v, Mask active) {
  // Not CompressStore: AMD's Zen 4 runs its AVX-512 instruction in microcode.
  hn::StoreU(hn::Compress(v.raw, active.of<T>()), Tag<T>(), to);
}
/// `table[index]` in active lanes, and zero in the others, which read nothing.
template <class T>
Lanes<T> gather(const T* table, Int index, Mask active) {
  if constexpr (MOTU_LANES == 4) index = select(active, index, 0);  // Highway's emulation wants every index valid.
  return hn::MaskedGatherIndex(active.of<T>(), Tag<T>(), table, index.raw);
}

}  // namespace motu::inline MOTU_TARGET
