// Owen-scrambled Sobol points, padded in pairs of dimensions (Burley 2020).
#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// A bijection in which each bit of the result depends on every bit of `x` (Wellons's lowbias32).
MOTU_FN UInt mix_bits(UInt x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

/// The top 24 bits, as a number in [0, 1).
MOTU_FN Float unit_float(UInt bits) { return to_float(as_int(bits >> 8)) * 0x1p-24f; }

MOTU_FN UInt hash_in(UInt hash, const Vec3& v) {
  return mix_bits(mix_bits(mix_bits(hash ^ as_uint(v.x)) ^ as_uint(v.y)) ^ as_uint(v.z));
}

/// Independent numbers in [0, 1), for what needs too many to gain from strata.
struct RandomStream {
  UInt state;

  MOTU_FN Float next() { return unit_float(mix_bits(state += 0x9e3779b9u)); }
};

/// No two pixels of a frame up to 65536 on a side share a seed.
MOTU_FN UInt pixel_seed(Int x, Int y, std::uint32_t seed) {
  return mix_bits(mix_bits(as_uint(x) ^ (as_uint(y) << 16)) + seed * 0x9e3779b9u);
}

/// Sample `index` of the sequence `seed`. Values are in [0, 1), and each aligned run of 2^k samples is stratified.
/// Different dimensions are uncorrelated; use each for `get1` or for `get2`, not both.
struct Sampler {
  UInt seed, index;

  MOTU_FN Float get1(UInt dimension) const {
    const UInt key = key_of(dimension);
    return scrambled(shuffled_index(key), next_key(key));
  }

  MOTU_FN Vec2 get2(UInt dimension) const {
    const UInt key = key_of(dimension), x_key = next_key(key), shuffled = shuffled_index(key);
    return {scrambled(shuffled, x_key), scrambled(times_pascal(shuffled), next_key(x_key))};
  }

  MOTU_FN RandomStream stream(UInt dimension) const { return {mix_bits(key_of(dimension) ^ mix_bits(index))}; }

 private:
  MOTU_FN UInt key_of(UInt dimension) const { return mix_bits(seed + dimension * 0x9e3779b9u); }
  MOTU_FN static UInt next_key(UInt key) { return (key ^ (key >> 15)) * 0x2c1b3c6du; }

  /// Flips each bit by a hash of the bits below it (Laine and Karras 2011, with Vegdahl's 2021 constants).
  MOTU_FN static UInt permute(UInt x, UInt key) {
    x ^= x * 0x3d20adeau;
    x = (x + key) * ((key >> 16) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
  }

  /// Sobol's first matrix is the identity. His second is Pascal's triangle modulo 2, which factors into five steps.
  MOTU_FN static UInt times_pascal(UInt x) {
    x ^= (x >> 1) & 0x55555555u;
    x ^= (x >> 2) & 0x33333333u;
    x ^= (x >> 4) & 0x0f0f0f0fu;
    x ^= (x >> 8) & 0x00ff00ffu;
    return x ^ (x >> 16);
  }

  MOTU_FN UInt shuffled_index(UInt key) const { return reverse_bits(permute(reverse_bits(index), key)); }
  /// `digits` has the first binary place in its lowest bit.
  MOTU_FN static Float scrambled(UInt digits, UInt key) { return unit_float(reverse_bits(permute(digits, key))); }
};

}  // namespace motu::inline MOTU_TARGET
