#include <gmock/gmock.h>

#include <future>

#include "cluster/local_cluster.h"
#include "cluster/scenes/head_shelf.h"
#include "cluster/scenes/worker_shelf.h"
#include "motu/image_source.h"
#include "motu/render.h"
#include "scene/scene_data.h"
#include "support/scratch_folder.h"

namespace motu::cluster {
namespace {

namespace fs = std::filesystem;
using testing::eventually;

/// One job's shelves. Each rank is on the node that its letter names, and each node has a cache of its own.
class Shelves {
 public:
  Shelves(const fs::path& folder, const std::string& nodes, bool use_cache = true,
          std::chrono::milliseconds patience = std::chrono::minutes(1))
      : ranks(static_cast<int>(nodes.size())), source_(folder / "scene.pbrt") {
    for (Rank rank = ranks[head].size() - 1; rank >= head; --rank) {
      loading_ = {.use_cache = use_cache,
                  .cache = CacheOptions{.folder = folder / nodes.substr(rank, 1), .min_seconds = 0}};
      ShelfOptions options{.cache = CacheSlot::of(source_, loading_), .patience = patience};
      for (Rank lower = 0; lower < rank; ++lower)
        if (nodes[lower] == nodes[rank]) options.neighbours.push_back(lower);
      if (rank != head) workers_.try_emplace(rank, ranks[rank], options);
      if (rank == head) loading_.sharer = head_ = std::make_shared<HeadShelf>(ranks[head], options, HeadShelf::Hooks{});
    }
  }
  ~Shelves() { head_->close(); }
  Shelves(const Shelves&) = delete;
  Shelves& operator=(const Shelves&) = delete;

  Scene load() {
    loaded_ = load_scene(source_, loading_);
    loaded_.settings.render.samples_per_pixel = 2;
    return std::exchange(loaded_.scene, {}).value();
  }

  Scene copy_on(Rank worker, const Scene& scene) {
    std::promise<Scene> promise;
    std::future<Scene> copy = promise.get_future();
    workers_.at(worker).ask_for(scene.version(), [&](const Scene& own) { promise.set_value(own); });
    const bool has_come = eventually([&] {
      ranks[head].check();
      return copy.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
             head_->has_arrived(worker, scene.version());
    });
    workers_.at(worker).ask_for(0, {});
    if (!has_come) throw std::runtime_error(fmt::format("rank {} does not get the scene", worker));
    return copy.get();
  }

  std::vector<float> picture_of(const Scene& scene) const {
    const Picture picture = render(scene, loaded_.settings.render).picture;
    return {picture.rgba.begin(), picture.rgba.end()};
  }
  void expect_copies(const Scene& scene, const std::vector<Rank>& workers) {
    const std::vector<float> picture = picture_of(scene);
    for (const Rank worker : workers) EXPECT_TRUE(picture_of(copy_on(worker, scene)) == picture) << "rank " << worker;
  }

  testing::LocalCluster ranks;

 private:
  SceneSource source_;
  LoadOptions loading_;
  LoadedScene loaded_;
  std::shared_ptr<HeadShelf> head_;
  std::map<Rank, WorkerShelf> workers_;
};

class SharedScenes : public ::testing::Test {
 protected:
  SharedScenes() { write_scene(2); }

  /// The sky takes about 4 bytes a texel in the entry.
  void write_scene(int sky_side) const {
    std::string sky = fmt::format("P6 {0} {0} 255\n", sky_side);
    for (int i = 0; i < 3 * sky_side * sky_side; ++i) sky += static_cast<char>(100 + i % 151);
    folder.write("sky.ppm", sky);
    folder.write("scene.pbrt", R"(LookAt 0 0 -4  0 0 0  0 1 0  Camera "perspective" "float fov" 50
Film "rgb" "integer xresolution" 24 "integer yresolution" 24
WorldBegin LightSource "infinite" "string filename" "sky.ppm"
ObjectBegin "ball" Shape "sphere" "float radius" 0.4 ObjectEnd ObjectInstance "ball")");
  }
  CacheListing entry_on(const std::string& node) const { return list_cache(folder.path() / node).at(0); }

  testing::ScratchFolder folder;
};

TEST_F(SharedScenes, TheHeadSendsOneCopyEachNodeReceivesOneAndCachesKeepIt) {
  write_scene(512);
  {
    Shelves job(folder.path(), "aabbcdee");
    job.expect_copies(job.load(), {1, 2, 3, 4, 5, 6, 7});
    const auto copies = [bytes = entry_on("a").bytes](std::size_t moved) { return (moved + bytes / 2) / bytes; };
    EXPECT_EQ(copies(job.ranks.bytes_sent(head)), 1);
    for (const Rank rank : {2, 4, 5, 6}) EXPECT_EQ(copies(job.ranks.bytes_received(rank)), 1) << rank;
    for (const Rank rank : {1, 3, 7}) EXPECT_EQ(copies(job.ranks.bytes_received(rank)), 0) << rank;
  }
  std::fstream(entry_on("c").file, std::ios::in | std::ios::out).seekp(100) << "damage";
  Shelves next(folder.path(), "abc");
  next.expect_copies(next.load(), {1, 2});
  EXPECT_LT(next.ranks.bytes_received(1), entry_on("a").bytes / 100);
  EXPECT_GT(next.ranks.bytes_received(2), entry_on("a").bytes);
}

TEST_F(SharedScenes, TheyNeedNoCacheOnAnyNode) {
  {
    Shelves job(folder.path(), "aabb", false);
    job.expect_copies(job.load(), {1, 2, 3});
    EXPECT_FALSE(fs::exists(folder.path() / "b"));
  }
  folder.write("b", "no folder can be made here");
  for (const char* nodes : {"abb", "bba"}) {
    Shelves job(folder.path(), nodes);
    job.expect_copies(job.load(), {1, 2});
  }
}

TEST_F(SharedScenes, ARelayOrNeighbourThatDiesOrStallsHalfwayIsPassedOver) {
  write_scene(2048);
  for (const bool dies : {true, false}) {
    Shelves job(folder.path(), "abbcd", false, std::chrono::milliseconds(dies ? 600'000 : 200));
    job.ranks.stall_after(1, 5 << 20);
    for (const Rank later : {2, 3, 4}) job.ranks.stall(later);
    const Scene scene = job.load();
    ASSERT_TRUE(eventually([&] { return job.ranks.is_stalled(1); }));
    for (const Rank later : {2, 3, 4}) job.ranks.resume(later);
    if (dies) job.ranks.kill(1);
    job.expect_copies(scene, {2, 3, 4});
    if (dies) continue;
    job.ranks.resume(1);
    job.expect_copies(scene, {1});
  }
}

TEST_F(SharedScenes, EveryKindOfEditGivesAWorkerTheSameBits) {
  Shelves job(folder.path(), "ab");
  Scene scene = job.load();
  std::vector<float> last = job.picture_of(scene);
  const auto step = [&](const char* name, const std::function<void(SceneEdit&)>& change) {
    SCOPED_TRACE(name);
    SceneEdit edit(scene);
    change(edit);
    edit.commit();
    EXPECT_FALSE(std::exchange(last, job.picture_of(scene)) == job.picture_of(scene));
    job.expect_copies(scene, {1});
  };
  const auto at = [](double x, double y) { return Transform::translate({x, y, 0}); };
  const std::vector<Vec3f> corners{{0, 0, 0}, {0.8f, 0, 0}, {0, 0.8f, 0}, {0.8f, 0.8f, 0}};
  const std::vector<std::uint32_t> triangle{0, 2, 1}, four{4};
  const std::vector<float> widths{0.2f, 0.1f};
  const Mesh mesh{corners, triangle};
  const Curves curves{.points = corners, .point_counts = four, .widths = widths};
  const InstancePath ball{{ObjectId{1}, 0}};
  // Large enough to go as a parcel.
  const auto image = std::make_shared<Image>(1024, 1024, 3, TexelType::u8, std::vector(3 << 20, std::byte{200}));
  TextureId texture = TextureId::none;
  MaterialId material{};
  LightId light{};
  ShapeId shape{}, lamp{};
  ObjectId object{}, assembly{};

  step("looks", [&](SceneEdit& edit) {
    texture = edit.add_texture(ImageTexture{.image = image});
    EXPECT_THROW(edit.add_texture(ImageTexture{}), Error);
    material = edit.add_material(DiffuseMaterial{.reflectance = {.texture = texture}}, "painted");
    edit.set_material(ShapeId{0}, material);
  });
  step("a file", [&](SceneEdit& edit) {
    edit.set_texture(texture, ImageTexture{.source = open_image(folder.path() / "sky.ppm")});
  });
  step("a material",
       [&](SceneEdit& edit) { edit.set_material(material, DiffuseMaterial{.reflectance = {{1, 0, 0}}}); });
  step("a sky", [&](SceneEdit& edit) { light = edit.add_light(EnvironmentLight{.map = image}); });
  step("a light", [&](SceneEdit& edit) { edit.set_light(light, PointLight{{0, 1, -2}}); });
  step("no light", [&](SceneEdit& edit) { edit.remove(light); });
  step("shapes", [&](SceneEdit& edit) {
    shape = edit.add_shape({{mesh, at(0.6, 0.6)}, {.material = material, .color = texture, .name = "leaf"}});
    lamp = edit.add_shape({{Sphere{0.2}, at(-1, 1)}, {.emission = Emission{}}});
  });
  step("shape colours", [&](SceneEdit& edit) { edit.set_shape_colors(material, {.tint = {0, 1, 0}}); });
  step("replaced", [&](SceneEdit& edit) { shape = edit.replace(shape, {curves, at(0.6, 0.6)}); });
  step("a moved shape", [&](SceneEdit& edit) { edit.set_transform(shape, at(0, -0.5)); });
  step("unlit", [&](SceneEdit& edit) { edit.set_lit_by(shape, 2); });
  step("a brighter lamp", [&](SceneEdit& edit) { edit.set_emission(lamp, {.radiance = {5, 5, 5}}); });
  step("hidden", [&](SceneEdit& edit) { edit.set_visibility(shape, invisible); });
  step("no lamp", [&](SceneEdit& edit) { edit.remove(lamp); });
  step("an object", [&](SceneEdit& edit) {
    const NewShape shapes[] = {{{mesh, {}}, {}}, {{Disk{0.3}, at(0, 1)}, {}}};
    object = edit.add_object("pair", shapes);
    edit.add_instance(object, std::vector{at(-1.5, -1), at(-1.2, -1)});
  });
  step("a moved instance", [&](SceneEdit& edit) { edit.set_transform(ball, at(0.3, 0)); });
  step("controls", [&](SceneEdit& edit) { edit.set_controls(ball, {.lit_by = 2}); });
  step("no instance", [&](SceneEdit& edit) { edit.remove(ball); });
  step("an assembly", [&](SceneEdit& edit) {
    const auto fill = [&](SceneSink& sink) {
      const TextureId checks = sink.add_texture(CheckerTexture{{{0, 0, 1}}, {{1, 1, 0}}});
      const Appearance look{sink.add_material(DiffuseMaterial{.reflectance = {.texture = checks}}, "checks")};
      sink.add_light(PointLight{{0, 0, -2}});
      const ObjectId part = sink.add_object("part");
      sink.add_mesh(part, mesh, {}, look);
      EXPECT_THROW(sink.add_mesh(part, mesh, {}, {MaterialId{99}}), Error);
      sink.add_curves(part, curves, at(0, -1), look);
      sink.close_object(part);
      sink.keep_object(part, 1);
      sink.add_instance(ObjectId::world, part, at(0.5, 0));
      sink.add_sphere(ObjectId::world, 0.2, {}, look);
      sink.add_disk(ObjectId::world, 0.2, at(0, 1), look);
    };
    Diagnostics findings;
    assembly = edit.add_assembly("frame", fill, findings);
    edit.add_instance(assembly, {});
  });
  step("no assembly", [&](SceneEdit& edit) { edit.remove(assembly); });
}

TEST_F(SharedScenes, AWorkerKeepsAVersionForAsLongAsTheHeadDoes) {
  Shelves job(folder.path(), "ab");
  const Scene loaded = job.load();
  const auto lit = [&](double x) {
    Scene scene = loaded;
    SceneEdit edit(scene);
    edit.add_light(PointLight{{x, 0, -2}});
    edit.commit();
    return scene;
  };
  std::optional<Scene> undone = lit(1);
  const std::weak_ptr lights = job.copy_on(1, *undone).data().edits;
  job.expect_copies(lit(-1), {1});
  EXPECT_FALSE(lights.expired());
  undone.reset();
  EXPECT_TRUE(eventually([&] { return lights.expired(); }));

  write_scene(4);
  const Scene reloaded = job.load();
  job.expect_copies(reloaded, {1});
  job.expect_copies(loaded, {1});
  EXPECT_FALSE(job.picture_of(reloaded) == job.picture_of(loaded));
}

}  // namespace
}  // namespace motu::cluster
