// Unit vectors in 32 bits (Meyer et al. 2010). The axes are exact, and other directions within 0.004 degrees.
#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// `v` may have any length but zero.
MOTU_FN UInt encode_octahedral(const Vec3& v) {
  const Vec3 p = v / (abs(v.x) + abs(v.y) + abs(v.z));
  const auto bits = [&](Float own, Float other) {
    const Float folded = select(p.z < 0.f, copysign(1.f - abs(other), own), own);
    return as_uint(to_int(folded * 32767.f + 32768.5f));
  };
  return bits(p.x, p.y) | bits(p.y, p.x) << 16;
}

MOTU_FN Vec3 decode_octahedral(UInt bits) {
  const Float x = to_float(as_int(bits & 0xffffu) - 32768), y = to_float(as_int(bits >> 16) - 32768);
  const Float z = 32767.f - abs(x) - abs(y), fold = max(-z, 0.f);
  return normalize(Vec3{x - copysign(fold, x), y - copysign(fold, y), z});
}

}  // namespace motu::inline MOTU_TARGET
