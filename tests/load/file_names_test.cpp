// The cache follows whatever decides which file a name means.
#include "cache_fixture.h"

namespace motu::testing {
namespace {

TEST_F(SceneCache, FollowsANameInTheWrongCase) {
  write_ball("0.3", "set/parts/ball.pbrt");
  write_scene(R"(Include "Parts\Ball.pbrt")");
  expect_miss();
  write_ball("0.8", "set/parts/ball.pbrt");
  expect_miss();
  write_ball("0.5", "set/parts/BALL.pbrt");  // A rival.
  expect_miss();
  write_ball("0.4", "set/Parts/Ball.pbrt");  // The right case.
  expect_miss();
  write_ball("0.9", "set/Parts\\Ball.pbrt");  // The name as it is written.
  expect_miss();
}

TEST_F(SceneCache, NoticesAMissingFileComeInAnotherCase) {
  write_scene(R"(Include "Later.pbrt")");
  expect_miss();
  write_ball("0.3", "set/later.pbrt");
  expect_miss();
}

TEST_F(SceneCache, FollowsAFileInTheWorkingFolder) {
  scene = folder.path() / "set/scene.pbrt";
  write_scene(R"(Include "near.pbrt")");
  write_ball("0.3", "one/near.pbrt");
  write_ball("0.8", "two/near.pbrt");
  for (const char* working_folder : {"one", "two", ".", "one"}) {
    fs::current_path(folder.path() / working_folder);
    expect_miss();
  }
}

TEST_F(SceneCache, HasAnEntryAndAnIdentityForEachDialect) {
  options.identify = true;
  expect_miss();
  const SceneIdentity guessed = load_scene(SceneSource(scene), options).identity.value();
  options.dialect = PbrtDialect::v3;
  expect_miss();
  EXPECT_NE(load_scene(SceneSource(scene), options).identity.value().parts, guessed.parts);
  options.dialect.reset();
  expect_hit_with_new_picture();
}

}  // namespace
}  // namespace motu::testing
