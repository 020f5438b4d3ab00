#pragma once
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "lanes/lanes.h"

namespace motu::inline MOTU_TARGET {

/// Treats subnormal numbers as zero on this thread while it lives. Only x86 CPUs are slowed by them.
class FlushToZero {
 public:
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
#ifdef __SSE__
  FlushToZero() { _mm_setcsr(saved_ | results_and_inputs); }
  ~FlushToZero() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned results_and_inputs = 0x8040;
  unsigned saved_ = _mm_getcsr();
#else
  FlushToZero() {}
#endif
};

}  // namespace motu::inline MOTU_TARGET
