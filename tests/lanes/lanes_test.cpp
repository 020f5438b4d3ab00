#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "math/octahedral.h"
#include "probe.h"
#include "support/shapes.h"

namespace motu::testing {
namespace {

using Lanes = OnEachTarget;

TEST_P(Lanes, AgreeWithScalarsInAPartlyFilledBatch) {
  Rng rng(1);
  std::array<float, probe_room> a, b;
  std::ranges::generate(a, [&] { return rng.in(-1, 1); });
  std::ranges::generate(b, [&] { return rng.in(-1, 1); });
  const auto run = [&](Target target) {
    void* module = dlopen(("liblane_probe_" + std::string(name_of(target)) + ".so").c_str(), RTLD_NOW);
    std::vector<float> results(std::size_t{probe_operations} * probe_room);
    const int kept = reinterpret_cast<decltype(&probe)>(dlsym(module, "probe"))(a.data(), b.data(), 43, results.data());
    return std::pair(kept, results);
  };
  const auto [expected_count, expected] = run(Target::scalar);
  const auto [count, results] = run(GetParam());
  ASSERT_EQ(count, expected_count);
  ASSERT_GT(count, 25);
  for (int operation = 0; operation < probe_operations; ++operation) {
    for (int i = operation * probe_room; i < operation * probe_room + count; ++i) {
      EXPECT_NEAR(results[i], expected[i], 2e-6 * (1 + std::abs(expected[i]))) << "operation " << operation;
    }
  }
}

MOTU_INSTANTIATE_ON_TARGETS(Lanes, Target::portable, Target::avx2, Target::avx512);

TEST(Octahedral, KeepsAxesExactlyAndOthersClosely) {
  for (const Vec3f axis : {Vec3f{1, 0, 0}, Vec3f{0, -1, 0}, Vec3f{0, 0, 1}, Vec3f{0, 0, -1}}) {
    EXPECT_LT(length(decode_octahedral(encode_octahedral(axis)) - axis), 1e-7f);
  }
  Rng rng(2);
  for (int i = 0; i < 10000; ++i) {
    const Vec3f direction = normalize(random_point(rng, 1)).as<float>();
    ASSERT_LT(length(decode_octahedral(encode_octahedral(direction)) - direction), 0.004 * std::numbers::pi / 180);
  }
}

}  // namespace
}  // namespace motu::testing
