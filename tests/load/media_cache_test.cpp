#include "cache_fixture.h"

namespace motu::testing {
namespace {

TEST_F(SceneCache, KeepsMediaAndNoticesThoseBeforeTheWorld) {
  const auto write_fog = [&](const std::string& density, const std::string& integrator) {
    write_scene(
        R"(LightSource "point" "point3 from" [0 1 -2] MakeNamedMedium "smoke" "string type" "uniformgrid" "float density" 9
                   MediumInterface "smoke" "fog" Material "interface" Shape "sphere"
                   Material "subsurface" Shape "sphere" "float radius" 0.3)",
        R"(MakeNamedMedium "fog" "string type" "homogeneous" "float scale" )" + density +
            R"( MediumInterface "" "fog" Integrator ")" + integrator + "\"\n" + usual_preamble);
  };
  write_fog("0.01", "volpath");
  expect_miss();
  write_fog("0.02", "volpath");
  expect_miss();
  write_fog("0.02", "path");
  expect_miss();
}

}  // namespace
}  // namespace motu::testing
