#include "load/cache_fixture.h"

namespace motu::testing {
namespace {

TEST_F(SceneCache, KeepsSurfacesOfRevolutionAndTangents) {
  write_scene(R"(Material "conductor" "float uroughness" 0.01 "float vroughness" 0.5
      LightSource "point" "point3 from" [1 1 -2]
      Shape "cone" "float phimax" 200 "float radius" 0.5)" +
              std::string(" ") + wall + R"("vector3 S" [1 1 0  1 1 0  0 1 0  0 1 0])");
  EXPECT_EQ(load(), CacheUse::miss);
  EXPECT_EQ(load(), CacheUse::hit);
}

}  // namespace
}  // namespace motu::testing
