#include <thread>

#include "cache_fixture.h"

namespace motu::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Identity : public SceneCache {
 protected:
  Identity() {
    folder.write("set/a/wood.ppm", ppm('a'));
    folder.write("set/b/wood.ppm", ppm('b'));
    folder.write("library/moss.ppm", ppm('c'));
    write_scene(world);
  }

  SceneIdentity identity(CacheUse expected) {
    options.identify = true;
    LoadedScene loaded = load_scene(SceneSource(scene), options);
    EXPECT_EQ(loaded.cache, expected);
    return loaded.identity.value();
  }
  static std::string painted(const std::string& file) {
    return fmt::format(R"(Texture "{0}" "spectrum" "imagemap" "string filename" "{0}"
Material "diffuse" "texture reflectance" "{0}"
Include "ball.pbrt"
)",
                       file);
  }

  std::string world = painted("a/wood.ppm") + painted("b/wood.ppm") + painted(folder.path() / "library/moss.ppm");
};

TEST_F(Identity, IsTheSameWhereverAndHoweverTheSceneIsLoaded) {
  EXPECT_FALSE(load_scene(SceneSource(scene), options).identity);
  const SceneIdentity first = identity(CacheUse::hit);
  write_scene(world, std::string("# A note\n") + usual_preamble);
  EXPECT_EQ(identity(CacheUse::hit), first);
  write_ball("0.5");
  EXPECT_EQ(identity(CacheUse::miss), first);

  fs::create_directory("far");
  fs::copy("set", "far/away", fs::copy_options::recursive);
  fs::rename("far/away/scene.pbrt", "far/away/shot.pbrt");
  scene = folder.path() / "far/away/shot.pbrt";
  options.use_cache = false;
  EXPECT_EQ(identity(CacheUse::off), first);
  EXPECT_THAT(differences(first, identity(CacheUse::off)), IsEmpty());
}

TEST_F(Identity, NoticesTexturesThatTheCacheDoesNot) {
  const SceneIdentity first = identity(CacheUse::miss);
  folder.write("library/moss.ppm", ppm('d'));
  EXPECT_THAT(differences(first, identity(CacheUse::hit)), ElementsAre("../library/moss.ppm has changed"));
  folder.write("library/moss.ppm", ppm('c'));
  folder.write("set/a/wood.ppm", ppm('b'));
  folder.write("set/b/wood.ppm", ppm('a'));
  EXPECT_THAT(differences(first, identity(CacheUse::hit)), ElementsAre("a/wood.ppm (and 1 more) has changed"));
}

TEST_F(Identity, NoticesWhatTheWorldTakesFromThePreamble) {
  write_scene("CoordSysTransform \"camera\"\n" + world);
  const SceneIdentity first = identity(CacheUse::miss);
  write_scene("CoordSysTransform \"camera\"\n" + world, std::string("Translate 1 0 0\n") + usual_preamble);
  EXPECT_NE(identity(CacheUse::miss), first);
}

TEST_F(Identity, RefusesAFileThatChangesDuringTheImport) {
  options.accept = [&](const SceneSettings&, const Diagnostics&) {
    write_ball("0.25");
    return true;
  };
  EXPECT_THROW(identity(CacheUse::miss), Error);
}

TEST_F(Identity, OfTheDemoFollowsItsOptions) {
  options.use_cache = false;
  scene = "demo:0.0001";
  const SceneIdentity first = identity(CacheUse::off);
  scene = "demo:1e-4";
  EXPECT_EQ(identity(CacheUse::off), first);
  scene = "demo:0.00011";
  EXPECT_THAT(differences(first, identity(CacheUse::off)),
              ::testing::Contains("the demo was demo:0.0001, and is now demo:0.00011"));
}

TEST_F(Identity, ReadsEachFileOnce) {
  const auto bytes_read = [] {
    std::string name;
    std::uint64_t count = 0;
    std::ifstream("/proc/self/io") >> name >> count;
    return count;
  };
  if (bytes_read() == 0) GTEST_SKIP() << "this kernel does not count reads";
  constexpr std::size_t large = 20 << 20;
  const auto write_large = [&](char last) { folder.write("set/large.pbrt", std::string(large, '\n') + "#" + last); };
  write_large('a');
  write_scene("Include \"large.pbrt\"\n" + world);
  std::this_thread::sleep_for(std::chrono::milliseconds(2100));  // Until its dates can be trusted.
  const SceneIdentity first = identity(CacheUse::miss);
  const std::uint64_t before = bytes_read();
  EXPECT_EQ(identity(CacheUse::hit), first);
  EXPECT_LT(bytes_read() - before, large / 10);

  const fs::file_time_type date = fs::last_write_time("set/large.pbrt");
  write_large('b');
  fs::last_write_time("set/large.pbrt", date);
  EXPECT_THAT(differences(first, identity(CacheUse::miss)), ElementsAre("large.pbrt has changed"));
  clear_cache(cache);
  EXPECT_EQ(files_in_cache(), 0u);
}

}  // namespace
}  // namespace motu::testing
