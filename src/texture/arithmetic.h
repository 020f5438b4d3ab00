// What a `MathTexture` does: in the kernels for textures, on the host for constants.
#pragma once
#include "math/math.h"
#include "packed/texture_records.h"

namespace motu::inline MOTU_TARGET {

/// The step for an enumerator of `MathTexture::Operation`, which are in the same order.
template <class Operation>
constexpr TextureStep::Op step_of(Operation operation) {
  return static_cast<TextureStep::Op>(static_cast<int>(TextureStep::Op::sum) + static_cast<int>(operation));
}

/// For one channel.
[[gnu::noinline]] MOTU_FN Float calculate(TextureStep::Op op, Float a, Float b) {
  using Op = TextureStep::Op;
  if (op == Op::sum) return a + b;
  if (op == Op::quotient) return select(b == 0.f, 0.f, a / b);
  if (op == Op::minimum) return min(a, b);
  if (op == Op::maximum) return max(a, b);
  if (op == Op::threshold) return select(a >= b, Float(1.f), Float(0.f));
  const Mask positive = a > 0.f;
  return select(positive, exp(clamp(b * log(select(positive, clamp(a, 1e-30f, 1e30f), 1.f)), -80.f, 80.f)), a);
}

}  // namespace motu::inline MOTU_TARGET
