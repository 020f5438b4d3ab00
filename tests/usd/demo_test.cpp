// The demo's USD form, beside the island that is built in memory.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "motu/import_usd.h"
#include "motu/refine.h"
#include "motu/usd_writer.h"
#include "support/same_picture.h"
#include "usd/usd_fixture.h"

namespace motu {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Where everything ends up when the shutter opens and closes, whatever the hierarchy and order.
class Placements final : public SceneSink {
 public:
  using Ends = std::array<Transform, 2>;
  /// What tells one model from another.
  struct Contents {
    std::size_t triangles = 0, painted_triangles = 0, deforming_triangles = 0, strands = 0;
    /// Of the quads' corners, and of a point on each strand's first and last segment, at every key.
    Vec3d sum{0, 0, 0};
    double widths = 0;
    bool is_linked = false;
  };
  struct Placed {
    Contents contents;
    Ends world_from_object;
    bool is_linked;
  };

  std::set<MaterialId> mesh_materials;

  /// All but the world's own shapes, by their x.
  std::multimap<double, Placed> instances() const {
    std::multimap<double, Placed> all;
    expand(objects_.front(), {}, false, all);
    return all;
  }
  const Contents& world() const { return objects_.front().contents; }

  TextureId add_texture(const Texture&) override { return TextureId{0}; }
  MaterialId add_material(const Material&, std::string_view) override { return static_cast<MaterialId>(materials_++); }
  void add_light(const Light&) override {}
  ObjectId add_object(std::string_view) override {
    objects_.emplace_back();
    return static_cast<ObjectId>(objects_.size() - 1);
  }
  void close_object(ObjectId) override {}

  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& transform, const Appearance& looks) override {
    if (looks.emission) return;
    Contents& contents = object(parent).contents;
    mesh_materials.insert(looks.material);
    contents.is_linked |= looks.lit_by != default_channels;
    contents.triangles += mesh.indices.size() / 3;
    if (looks.color != TextureId::none) contents.painted_triangles += mesh.indices.size() / 3;
    if (mesh.keys > 1) contents.deforming_triangles += mesh.indices.size() / 3;
    for (int key = 0; key < mesh.keys; ++key)
      for (std::size_t quad = 0; quad < mesh.indices.size(); quad += 6)
        for (const int corner : {0, 1, 2, 5})  // The importer cuts a concave quad along its other diagonal.
          contents.sum +=
              transform.point(mesh.positions[key * mesh.vertex_count() + mesh.indices[quad + corner]].as<double>());
  }

  void add_curves(ObjectId parent, const Curves& curves, const Transform& transform, const Appearance&) override {
    ASSERT_EQ(curves.basis, Curves::Basis::bspline);
    // The B-spline's weights halfway along a segment.
    const std::vector<double> weights =
        curves.degree == 2 ? std::vector{1 / 8., 6 / 8., 1 / 8.} : std::vector{1 / 48., 23 / 48., 23 / 48., 1 / 48.};
    Contents& contents = object(parent).contents;
    contents.strands += curves.point_counts.size();
    std::span<const Vec3f> points = curves.points;
    for (int key = 0; key < curves.keys; ++key)
      for (const std::uint32_t count : curves.point_counts) {
        for (const std::size_t first : {std::size_t{0}, count - weights.size()})
          for (std::size_t i = 0; i < weights.size(); ++i)
            contents.sum += transform.point(points[first + i].as<double>()) * weights[i];
        points = points.subspan(count);
      }
    // Widths taper evenly, so their mean is the same for two a strand and for one a point.
    for (const float width : curves.widths) contents.widths += width / static_cast<double>(curves.widths.size());
  }

  void add_sphere(ObjectId, double, const Transform&, const Appearance&) override { FAIL(); }
  void add_disk(ObjectId, double, const Transform&, const Appearance&) override { FAIL(); }
  void add_instance(ObjectId parent, ObjectId shown, TransformKeys keys, const InstanceControls& controls) override {
    const bool is_linked = controls.lit_by.value_or(default_channels) != default_channels;
    object(parent).instances.push_back({shown, {keys.front(), keys.back()}, is_linked});
  }

 private:
  struct Instance {
    ObjectId object;
    Ends ends;
    bool is_linked;
  };
  struct Object {
    Contents contents;
    std::vector<Instance> instances;
  };

  Object& object(ObjectId id) { return objects_.at(static_cast<std::size_t>(id)); }

  void expand(const Object& parent, const Ends& placed, bool is_linked, std::multimap<double, Placed>& all) const {
    for (const Instance& instance : parent.instances) {
      const Object& shown = objects_.at(static_cast<std::size_t>(instance.object));
      const Placed child{shown.contents,
                         {placed[0] * instance.ends[0], placed[1] * instance.ends[1]},
                         is_linked || instance.is_linked || shown.contents.is_linked};
      if (shown.contents.triangles + shown.contents.strands > 0)
        all.emplace(child.world_from_object[0].translation.x, child);
      expand(shown, child.world_from_object, child.is_linked, all);
    }
  }

  int materials_ = 0;
  std::vector<Object> objects_ = std::vector<Object>(1);
};

bool are_alike(const Placements::Contents& a, const Placements::Contents& b) {
  return a.triangles == b.triangles && a.painted_triangles == b.painted_triangles &&
         a.deforming_triangles == b.deforming_triangles && a.strands == b.strands &&
         length(a.sum - b.sum) <= 1e-6 * (static_cast<double>(a.strands) + length(a.sum)) &&
         std::abs(a.widths - b.widths) <= 1e-5 * a.widths;
}

/// The most that an axis differs.
double difference(const Matrix3<double>& a, const Matrix3<double>& b) {
  return std::max({length(a.x - b.x), length(a.y - b.y), length(a.z - b.z)});
}

class UsdDemo : public testing::UsdTest {
 protected:
  std::filesystem::path write(const DemoOptions& options) const {
    write_demo_usd(options, folder.path());
    return folder.path() / "usd/island.usda";
  }
  static LoadedScene open(const std::string& scene, const Selection& selection = {}) {
    return load_scene(SceneSource(scene), {.selection = selection, .use_cache = false});
  }
};

TEST_F(UsdDemo, HasEveryInstanceWhereTheDemoHasIt) {
  // A dense island has the copies and the tiny meshes of a large one.
  const DemoOptions options{.scale = 0.0001, .dense = true};
  Placements generated, imported;
  generate_demo(options, generated);
  Diagnostics diagnostics;
  Refiner refiner(imported, diagnostics);
  import_usd(write(options), refiner, diagnostics);
  refiner.finish();
  for (const Diagnostics::Entry& entry : diagnostics.entries()) EXPECT_EQ(entry.kind, Finding::note) << entry.message;
  EXPECT_TRUE(are_alike(imported.world(), generated.world()));
  EXPECT_LE(imported.mesh_materials.size(), generated.mesh_materials.size()) << "Ptex files make no more of them";

  std::multimap<double, Placements::Placed> found = imported.instances();
  const std::multimap<double, Placements::Placed> expected = generated.instances();
  ASSERT_EQ(found.size(), expected.size());
  int swaying = 0, linked = 0;
  for (const auto& [x, instance] : expected) {
    const auto& [opening, closing] = instance.world_from_object;
    swaying += opening != closing;
    linked += instance.is_linked;
    // The demo rounds each number of a matrix by up to 5e-6, which no rotation and scales can follow, and a stretch of
    // up to 3.5 magnifies that. Orientations in halves would be out by 5e-4 of the size.
    const double axis_error = 6e-5 + 1e-6 * length(opening.linear.y);
    const double position_error = 1e-6 + 0x1p-23 * length(opening.translation);  // A float's rounding.
    const auto is_it = [&, &wanted = instance](const auto& entry) {
      const Placements::Placed& other = entry.second;
      return other.is_linked == wanted.is_linked && are_alike(other.contents, wanted.contents) &&
             std::ranges::equal(other.world_from_object, wanted.world_from_object, [&](const auto& a, const auto& b) {
               return length(a.translation - b.translation) <= position_error &&
                      difference(a.linear, b.linear) <= axis_error;
             });
    };
    const auto end = found.upper_bound(x + position_error);
    const auto match = std::find_if(found.lower_bound(x - position_error), end, is_it);
    ASSERT_TRUE(match != end) << "the instance at x = " << x << ", of " << instance.contents.triangles << " triangles";
    found.erase(match);
  }
  EXPECT_GT(swaying, 100);
  EXPECT_EQ(linked, 7);
}

TEST_F(UsdDemo, GivesTheDemosPicture) {
  const LoadedScene expected = open("demo:0.0001"), found = open(write({.scale = 0.0001}));
  EXPECT_EQ(found.settings.cameras.size(), expected.settings.cameras.size());
  ASSERT_EQ(found.settings.products.size(), 1);
  EXPECT_EQ(found.settings.products[0].file, expected.settings.output);
  EXPECT_EQ(found.settings.render.window(), expected.settings.render.window());
  EXPECT_EQ(found.settings.render.samples_per_pixel, expected.settings.render.samples_per_pixel);
  EXPECT_EQ(found.settings.render.max_depth, expected.settings.render.max_depth);

  const auto thumbnail = [](const LoadedScene& loaded) {
    RenderSettings settings = loaded.settings.render;
    settings.width = 229;  // The frame's shape.
    settings.height = 96;
    settings.samples_per_pixel = 16;
    return shoot(loaded, settings);
  };
  testing::expect_same_within_noise(thumbnail(found), thumbnail(expected), 48, 0.1);
}

TEST_F(UsdDemo, PacksToThePbrtFormsBytes) {
  // Three palms are packed once more for their linked lights, which at this scale would outweigh any other difference.
  const Selection selection{.exclude = {"isPalms*"}};
  const DemoOptions options{.scale = 0.0001, .wind = false};
  write_demo(options, folder.path() / "pbrt");
  const LoadedScene expected = open(folder.path() / "pbrt/island.pbrt", selection),
                    found = open(write(options), selection);
  const auto bytes = [](const LoadedScene& loaded) {
    return static_cast<double>(loaded.scene->summary().bytes.packed());
  };
  EXPECT_NEAR(bytes(found) / bytes(expected), 1, 0.02);
}

TEST_F(UsdDemo, StandsStillWithoutWindAndReplacesAnEarlierOne) {
  const std::filesystem::path sway = folder.path() / "usd/elements/isDunes/xgenInstances/xgSway1.usd";
  write({.scale = 0.0001});
  ASSERT_TRUE(exists(sway));
  EXPECT_FALSE(open(write({.scale = 0.0001, .wind = false})).scene->summary().moves);
  EXPECT_FALSE(exists(sway));
}

TEST_F(UsdDemo, IsNeverWrittenOverAnotherIsland) {
  const std::filesystem::path theirs = folder.write("usd/island.usda", "#usda 1.0\n");
  EXPECT_THAT([&] { write({.scale = 0.0001}); }, ThrowsMessage<Error>(HasSubstr("would be overwritten")));
  EXPECT_EQ(file_size(theirs), 10);
}

}  // namespace
}  // namespace motu
