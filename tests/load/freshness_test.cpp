// What keeps an entry, and what must not. `SceneCache::load` compares every load with one from the files.
#include <thread>

#include "cache_fixture.h"
#include "load/inputs.h"
#include "scene/scene_data.h"

namespace motu::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* square_ply = R"(ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
property float u
property float v
element face 1
property list uchar int vertex_indices
end_header
-1 -1 0 0 0
1 -1 0 1 0
1 1 0 1 1
-1 1 0 0 1
4 0 1 2 3
)";

/// In place, with the same size and date.
void overwrite_slyly(const fs::path& path, const std::string& bytes) {
  ASSERT_EQ(bytes.size(), fs::file_size(path));
  const auto date = fs::last_write_time(path);
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary) << bytes;
  fs::last_write_time(path, date);
}

TEST_F(SceneCache, KeepsEveryKindOfLightMaterialAndName) {
  folder.write("set/sky.pfm", std::string("PF\n2 2\n-1\n") + std::string(24, '\0') + std::string(24, '\x41'));
  folder.write("set/paint.ppm", ppm('z'));
  write_scene(fmt::format(R"(LightSource "infinite" "string filename" "sky.pfm"
LightSource "distant"
LightSource "point" "point3 from" [0 1 -1]
LightSource "spot" "point3 from" [0 0 -2]
ObjectBegin "lamp"
  AreaLightSource "diffuse" "string filename" "paint.ppm"
  Scale 0.2 0.2 0.2
  Shape "sphere"
  {0}
ObjectEnd
AttributeBegin
  ActiveTransform EndTime Translate 0.5 0 0 ActiveTransform All
  ObjectInstance "lamp"
AttributeEnd
MakeNamedMaterial "gold" "string type" "conductor" "float roughness" 0.3
NamedMaterial "gold"
{0} "float alpha" 0.5
Shape "sphere" "float radius" 0.1 #motu "string name" "pea"
)",
                          wall));
  expect_miss();
  LoadedScene cached = load_scene(SceneSource(scene), options);
  options.use_cache = false;
  LoadedScene fresh = load_scene(SceneSource(scene), options);
  for (std::uint32_t shape = 0; shape < 4; ++shape)
    EXPECT_EQ(cached.scene->shape_name(shape), fresh.scene->shape_name(shape));
  EXPECT_EQ(cached.scene->shape_name(3), "pea");
  EXPECT_THROW(cached.scene->shape_name(4), Error);
  EXPECT_EQ(cached.scene->summary().object_names, fresh.scene->summary().object_names);
  EXPECT_EQ(cached.scene->summary().bytes.packed(), fresh.scene->summary().bytes.packed());
  for (LoadedScene* loaded : {&cached, &fresh}) {
    loaded->settings.render.grey = true;
    loaded->settings.render.light_selection = LightSelection::power;
  }
  EXPECT_EQ(Seen(cached).picture, Seen(fresh).picture);
}

TEST_F(SceneCache, KeepsTheDemoWithItsTextures) {
  scene = "demo:0.0001";
  const Seen generated(load_scene(SceneSource(scene), options));
  const LoadedScene cached = load_scene(SceneSource(scene), options);
  EXPECT_EQ(cached.cache, CacheUse::hit);
  EXPECT_TRUE(Seen(cached).picture == generated.picture);
  EXPECT_GT(cached.settings.cameras.size(), 1);
}

TEST_F(SceneCache, PagesASceneThatDoesNotFitAndShrinksTheTextureCache) {
  folder.write("set/paint.pfm", "PF\n1024 1024\n-1\n" + std::string(12 << 20, '\x3e'));
  write_scene(std::string(R"(Texture "t" "spectrum" "imagemap" "string filename" "paint.pfm"
Material "diffuse" "texture reflectance" "t" Scale 1.8 1.8 1 )") +
              wall);
  const auto render_with = [&](std::uint64_t memory) {
    options.cache->memory = memory;
    LoadedScene loaded = load_scene(SceneSource(scene), options);
    loaded.settings.render.width = loaded.settings.render.height = 700;
    loaded.settings.render.samples_per_pixel = 1;
    EXPECT_EQ(loaded.scene->data().packed->is_paged, loaded.cache == CacheUse::hit && memory < 1e9);
    return render(*loaded.scene, loaded.settings.render);
  };
  const RenderResult generated = render_with(1), roomy = render_with(8'000'000'000), paged = render_with(1'000'000);
  EXPECT_TRUE(roomy.picture.rgba == generated.picture.rgba);
  EXPECT_TRUE(paged.picture.rgba == generated.picture.rgba);
  EXPECT_LT(paged.stats.texture_cache.peak_bytes, roomy.stats.texture_cache.peak_bytes);
}

TEST_F(SceneCache, WatchesAnIslandInItsOwnFormButNotItsCameras) {
  const auto write_camera = [&](int x) {
    folder.write("isle/json/cameras/shotCam.json",
                 fmt::format(R"({{"eye": [{}, 0, 3], "look": [0, 0, 0], "up": [0, 1, 0], "fov": 60}})", x));
  };
  const auto write_element = [&](const std::string& name, int left) {
    folder.write(
        fmt::format("isle/json/{0}/{0}.json", name),
        fmt::format(R"({{"name": "{0}", "matFile": "json/materials.json", "geomObjFile": "obj/{0}.obj"}})", name));
    folder.write("isle/obj/" + name + ".obj",
                 fmt::format("v {0} 0 0\nv 1 0 0\nv 1 1 0\nv {0} 1 0\ng leaf_geo\nusemtl leaf\nf 1 2 3 4\n", left));
  };
  folder.write("isle/json/lights/lights.json", "{}");
  folder.write("isle/json/materials.json", R"({"leaf": {"type": "solid", "colorMap": "textures/leaf"}})");
  write_camera(0);
  write_element("isFern", 0);
  scene = "isle";
  expect_miss();
  write_camera(1);
  expect_hit_with_new_picture();
  write_element("isPalm", -1);
  expect_miss();
  write_element("isPalm", -2);
  expect_miss();
  folder.write("isle/textures/leaf/leaf_geo.ptx", ptex_file(200));
  expect_miss(false);
  folder.write("isle/textures/leaf/leaf_geo.ptx", ptex_file(100));
  scene = folder.path() / "isle/";
  EXPECT_EQ(load(), CacheUse::hit);
}

TEST_F(SceneCache, NoticesAChangeOfTheSameSizeAndDate) {
  expect_miss();
  overwrite_slyly("set/ball.pbrt", "Shape \"sphere\" \"float radius\" 0.9\n");
  expect_miss();
  std::string text = file_bytes(scene);
  overwrite_slyly(scene, text.replace(text.find("Include"), 1, "#"));
  expect_miss();
}

TEST_F(SceneCache, NoticesChangesToFilesThatWereOldEnoughToGoUnhashed) {
  while (FileIdentity::of(fs::path(scene)).is_recent()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  InputRecorder recorder;
  recorder.will_use(scene, InputLog::Use::contents);
  EXPECT_FALSE(recorder.files().at(0).digest);
  expect_miss();
  write_scene("Include \"ball.pbrt\"", std::string("Translate 0.5 0 0\n") + usual_preamble);
  expect_hit_with_new_picture();
  overwrite_slyly("set/ball.pbrt", "Shape \"sphere\" \"float radius\" 0.9\n");
  expect_miss();
}

TEST_F(SceneCache, HashesAFileWhoseTimesMayNotShowAChange) {
  InputRecorder recorder;
  recorder.will_use("set/ball.pbrt", InputLog::Use::contents);
  std::vector<WatchedPath> files = recorder.files();
  EXPECT_TRUE(InputSurvey(files).finds_no_change({}));
  EXPECT_FALSE(InputSurvey(files).fingerprint());
  write_ball("0.9");
  files.at(0).identity = FileIdentity::of(files[0].path);  // As on a disk whose clock has not ticked.
  EXPECT_FALSE(InputSurvey(files).finds_no_change({}));
}

TEST_F(SceneCache, WatchesTheNamesInAFolderAndNotItsDate) {
  InputRecorder recorder;
  recorder.will_use("set", InputLog::Use::contents);
  const std::vector<WatchedPath> files = recorder.files();
  folder.write("set/new.ptx", "");
  EXPECT_FALSE(InputSurvey(files).finds_no_change({}));
  fs::remove("set/new.ptx");
  EXPECT_TRUE(InputSurvey(files).finds_no_change({}));
}

TEST_F(SceneCache, NoticesFilesThatComeAndGo) {
  write_scene(R"(Include "ball.pbrt" Translate 1 0 0 Shape "plymesh" "string filename" "later/square.ply")");
  expect_miss();
  EXPECT_THAT(findings, Contains(HasSubstr("set/later/square.ply")));
  folder.write("set/later/square.ply", square_ply);
  expect_miss();
  fs::remove("set/ball.pbrt");
  expect_miss();
}

TEST_F(SceneCache, NoticesALinkThatLeadsElsewhere) {
  write_ball("0.3", "small.pbrt");
  write_ball("0.8", "large.pbrt");
  for (const char* target : {"../small.pbrt", "../large.pbrt"}) {
    fs::remove("set/ball.pbrt");
    fs::create_symlink(target, "set/ball.pbrt");
    expect_miss();
  }
}

TEST_F(SceneCache, TellsALinkToTheSceneFromTheScene) {
  expect_miss();
  write_ball("0.9", "other/ball.pbrt");
  fs::create_symlink("../set/scene.pbrt", "other/scene.pbrt");
  scene = "other/scene.pbrt";
  expect_miss();
}

TEST_F(SceneCache, FindsASceneFromAnyWorkingFolder) {
  folder.write("set/paint.ppm", ppm('z'));
  write_scene(std::string(R"(Include "ball.pbrt" Include "absent.pbrt"
Texture "t" "spectrum" "imagemap" "string filename" "paint.ppm" Material "diffuse" "texture reflectance" "t"
)") + wall);
  fs::current_path("set");
  scene = "scene.pbrt";
  expect_miss();
  fs::current_path("../caches");
  for (const fs::path& name : {fs::path("../set/scene.pbrt"), folder.path() / "set/scene.pbrt"}) {
    scene = name;
    EXPECT_EQ(load(), CacheUse::hit);
  }
  write_ball("0.1", "set/absent.pbrt");
  expect_miss(false);

  fs::create_directory("../copy");
  fs::current_path("../copy");
  fs::copy("../set/scene.pbrt", "scene.pbrt");
  scene = "scene.pbrt";
  expect_miss();
}

TEST_F(SceneCache, KeepsNothingOfAFileThatChangesWhileItLoads) {
  options.accept = [&](const SceneSettings&, const Diagnostics&) {
    overwrite_slyly("set/ball.pbrt", "Shape \"sphere\" \"float radius\" 0.9\n");
    return true;
  };
  EXPECT_THAT(load_scene(SceneSource(scene), options).writing->problem(), HasSubstr("ball.pbrt changed while"));
  options.accept = {};
  expect_miss();
}

TEST_F(SceneCache, OfAFolderWatchesOnlyTheNamesThatWereLookedForInOtherCase) {
  write_scene("Include \"BALL.pbrt\"");
  expect_miss();
  folder.write("set/picture.0001.exr", "");
  EXPECT_EQ(load(), CacheUse::hit);
  folder.write("set/Ball.pbrt", "# A rival, so that neither is taken.");
  expect_miss();
}

TEST_F(SceneCache, OutlivesTheCameraFilmAndSampler) {
  const std::string world = "Include \"ball.pbrt\"\nInclude \"absent.pbrt\"";
  write_scene(world);
  expect_miss();
  write_scene(world, R"(# More lines, which move the findings.

LookAt 0 1 -2  0 0 0  0 1 0
Camera "perspective" "float fov" 70
Film "rgb" "integer xresolution" 9 "integer yresolution" 7
Sampler "halton" "integer pixelsamples" 3
)");
  expect_hit_with_new_picture();
  EXPECT_THAT(findings, Contains(HasSubstr("scene.pbrt:10")));
  for (const char* shift : {"Translate 0.3 0 0\n", "Translate 0.6 0 0\n"}) {
    folder.write("set/camera.pbrt", std::string(shift) + usual_preamble);
    write_scene(world, "Include \"camera.pbrt\"\n");
    expect_hit_with_new_picture();
  }
}

TEST_F(SceneCache, FollowsTheCameraIfTheWorldDoes) {
  const std::string world = R"(CoordSysTransform "camera" Translate 0 0 3 Include "ball.pbrt")";
  write_scene(world);
  expect_miss();
  write_scene(world, std::string("Translate 0.5 0 0\n") + usual_preamble);
  expect_miss(false);
}

TEST_F(SceneCache, WatchesAllOfASceneWhoseWorldBeginsInAnotherFile) {
  scene = "set/top.pbrt";
  folder.write(scene, "Include \"scene.pbrt\"\n");
  expect_miss();
  folder.write(scene, "Include \"scene.pbrt\"\nTranslate 1 0 0 Include \"ball.pbrt\"\n");
  expect_miss();
  write_scene("");
  expect_miss();
}

TEST_F(SceneCache, NoticesAWorldThatBeginsEarlierInAnIncludedFile) {
  folder.write("set/camera.pbrt", usual_preamble);
  write_scene("Include \"ball.pbrt\"", "Include \"camera.pbrt\"\n");
  while (FileIdentity::of(fs::path(scene)).is_recent()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  expect_miss();
  folder.write("set/camera.pbrt", std::string(usual_preamble) + "WorldBegin\n");
  EXPECT_THROW(load_scene(SceneSource(scene), options), Error) << "the scene's own WorldBegin is now out of place";
}

TEST_F(SceneCache, HasAnEntryForEachSetOfRulesAndPatterns) {
  folder.write("set/ball.pbrt", "Shape \"sphere\" \"float radius\" 0.5 #motu \"string name\" \"ball\"\n");
  write_scene(std::string("Include \"ball.pbrt\"\n") + wall);
  expect_miss();
  options.refinement.rules = {{.level = 1}};
  expect_miss(false);
  options.selection.only = {"ball"};
  expect_miss();
  std::swap(options.selection.only, options.selection.exclude);
  expect_miss();
  options.selection = {};
  options.refinement = {.texture_memory = 1 << 20};
  EXPECT_EQ(load(), CacheUse::hit);
  EXPECT_EQ(list_cache(cache).size(), 4);
}

TEST_F(SceneCache, OutlivesARepaintedImage) {
  folder.write("set/paint.ppm", ppm('z'));
  write_scene(std::string(R"(Texture "t" "spectrum" "imagemap" "string filename" "paint.ppm"
Material "diffuse" "texture reflectance" "t" )") +
              wall);
  expect_miss();
  folder.write("set/paint.ppm", ppm('!', 6));
  expect_hit_with_new_picture();
  // Floats are linear, where bytes were sRGB.
  folder.write("set/paint.ppm", "PF\n1 1\n-1\n" + std::string(12, '\x3f'));
  expect_miss();
  folder.write("set/paint.ppm", "no image");
  expect_miss();
  folder.write("set/paint.ppm", ppm('z'));
  expect_miss();
  fs::remove("set/paint.ppm");
  expect_miss();
}

TEST_F(SceneCache, OutlivesARepaintedPtexFile) {
  folder.write("set/paint.ptx", ptex_file(200));
  write_scene(std::string(R"(Texture "t" "spectrum" "ptex" "string filename" "paint.ptx"
Material "diffuse" "texture reflectance" "t" )") +
              wall);
  expect_miss();
  folder.write("set/paint.ptx", ptex_file(100));
  expect_hit_with_new_picture();
  folder.write("set/paint.ptx", ptex_file(50, 2));
  expect_miss();
}

TEST_F(SceneCache, NoticesThatTwoNamesOfATextureHaveParted) {
  folder.write("set/a.ppm", ppm('z'));
  fs::create_symlink("a.ppm", "set/b.ppm");
  write_scene(fmt::format(R"(Texture "a" "spectrum" "imagemap" "string filename" "a.ppm"
Texture "b" "spectrum" "imagemap" "string filename" "b.ppm"
Material "diffuse" "texture reflectance" "a" Include "ball.pbrt" Material "diffuse" "texture reflectance" "b" {})",
                          wall));
  expect_miss();
  fs::remove("set/b.ppm");
  folder.write("set/b.ppm", ppm('!'));
  expect_miss();
}

TEST_F(SceneCache, NoticesARepaintedTextureThatWentIntoThePackedScene) {
  folder.write("set/square.ply", square_ply);
  for (const std::string& world : {
           std::string(R"(AreaLightSource "diffuse" "string filename" "map.ppm" "bool twosided" true )") + wall,
           std::string(R"(Texture "t" "float" "imagemap" "string filename" "map.ppm"
Shape "plymesh" "string filename" "square.ply" "texture displacement" "t" "float edgelength" 0.5)"),
           std::string(R"(LightSource "infinite" "string filename" "map.ppm")"),
       }) {
    SCOPED_TRACE(world);
    folder.write("set/map.ppm", ppm('z'));
    write_scene(world);
    expect_miss();
    overwrite_slyly("set/map.ppm", ppm('\xff'));
    expect_miss();
  }
}

TEST_F(SceneCache, GivesNoSceneThatIsNotAccepted) {
  expect_miss();
  options.accept = [](const SceneSettings& settings, const Diagnostics&) { return settings.render.width != 12; };
  EXPECT_FALSE(load_scene(SceneSource(scene), options).scene);
  write_ball("0.9");
  const LoadedScene refused = load_scene(SceneSource(scene), options);
  EXPECT_FALSE(refused.scene || refused.writing);
}

}  // namespace
}  // namespace motu::testing
