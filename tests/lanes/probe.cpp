#include "probe.h"

#include "lanes/columns.h"
#include "math/octahedral.h"

namespace motu::inline MOTU_TARGET {
namespace {

struct Results {
  Float of[probe_operations];
};

Results operate(Float a, Float b, const float* table, Mask active) {
  const UInt bits = as_uint(to_int(a * 1e6f));
  const auto low_bits = [](UInt value) { return to_float(as_int(value & 0xffffu)); };
  const Vec3 direction = decode_octahedral(encode_octahedral({a, b, a * b}));
  return {{a + b,
           a - b * a,
           a / b,
           min(a, b),
           max(-a, b),
           sqrt(abs(a)),
           floor(9.f * a),
           copysign(a, b),
           sin(9.f * a),
           cos(9.f * b),
           acos(a),
           atan2(a, b),
           exp(9.f * a),
           log(abs(b)),
           select((a < b) ^ !(a >= 0.f), a, b),
           to_float(clamp(to_int(9.f * a), -3, 4) * -2),
           low_bits(bits * 0x9e3779b9u >> 13),
           low_bits(reverse_bits(bits)),
           low_bits(bits << (bits & 7u)),
           select(bits < 0x80000000u, 1.f, 2.f),
           gather(table, to_int(abs(a) * 60.f), active & (b > 0.f)),
           direction.x,
           direction.y,
           direction.z}};
}

}  // namespace
}  // namespace motu::inline MOTU_TARGET

int probe(const float* a, const float* b, int count, float* results) {
  const motu::Columns<motu::Results> columns{results, probe_room};
  int kept = 0;
  for (int i = 0; i < count; i += motu::lane_count) {
    const motu::Mask active = motu::first_lanes(count - i) & (motu::load(a + i) > -0.5f);
    columns.append_at(kept, motu::operate(motu::load(a + i), motu::load(b + i), b, active), active);
    kept += motu::count(active);
  }
  return kept;
}
