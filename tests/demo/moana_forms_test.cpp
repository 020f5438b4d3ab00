// The demo's JSON form, beside its two pbrt forms.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "motu/import.h"
#include "motu/import_moana.h"
#include "motu/moana_writer.h"
#include "motu/render.h"
#include "support/same_picture.h"
#include "support/scratch_folder.h"

namespace motu {
namespace {

/// Reduces a scene to what is where, whatever its hierarchy and order, and however vertices are shared.
class FormDigest final : public SceneSink {
 public:
  using Hash = std::uint64_t;
  struct Counts {
    std::size_t triangles = 0, painted_triangles = 0, strands = 0;
  };
  /// Of what the world shows. An object that is never placed is in some forms and not in others.
  struct Summary : Counts {
    std::size_t deepest = 0;
    Hash unmoved = 0;  ///< Of all that is drawn where it was modelled.
    /// For each other set of shapes, a number that depends on all of each instance's matrix.
    std::map<Hash, std::vector<double>> instances;
  };

  std::size_t lamps = 0;

  Summary summary() {
    Summary all;
    expand(0, {}, 0, all);
    for (auto& [shapes, numbers] : all.instances) std::ranges::sort(numbers);
    return all;
  }

  TextureId add_texture(const Texture& texture) override {
    Hash hash = 0;
    if (const auto* ptex = std::get_if<PtexTexture>(&texture)) {
      std::ostringstream bytes;
      if (!ptex->contents) bytes << std::ifstream(ptex->file, std::ios::binary).rdbuf();
      hash = std::hash<std::string>()(ptex->contents ? *ptex->contents : bytes.str()) + of(ptex->encoding.gamma);
    } else if (const auto* image = std::get_if<ImageTexture>(&texture)) {
      const auto take = [&](const Image& rows) { hash += of(rows.value(0, 0, 0), rows.value(rows.width - 1, 0, 1)); };
      image->image ? take(*image->image) : image->source->read_strips(take);
    } else if (const auto* product = std::get_if<ProductTexture>(&texture)) {
      hash = texture_hash(product->a.texture) + texture_hash(product->b.texture);  // pbrt-v4's materials scale it.
    }
    textures_.push_back(hash);
    return static_cast<TextureId>(textures_.size() - 1);
  }

  MaterialId add_material(const Material& material, std::string_view) override {
    TextureId color = TextureId::none;
    std::visit(
        [&](const auto& each) {
          if constexpr (requires { each.reflectance; }) color = each.reflectance.texture;
          if constexpr (requires { each.color; }) color = each.color.texture;
        },
        material);
    material_colors_.push_back(color);
    return static_cast<MaterialId>(material_colors_.size() - 1);
  }

  void add_light(const Light&) override {}
  ObjectId add_object(std::string_view) override {
    objects_.emplace_back();
    return static_cast<ObjectId>(objects_.size() - 1);
  }
  void close_object(ObjectId) override {}

  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& transform, const Appearance& looks) override {
    lamps += looks.emission.has_value();
    if (looks.emission) return;
    EXPECT_EQ(transform, Transform());
    const Hash color = color_of(looks);
    constexpr std::array<Vec2f, 6> in_quad{{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}}};
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
      Hash hash = color ? of(color, mesh.face_ids.empty() ? 0 : mesh.face_ids[i / 3]) : 0;
      for (std::size_t corner = i; corner < i + 3; ++corner) {
        const std::uint32_t vertex = mesh.indices[corner];
        hash = of(hash, mesh.positions[vertex], mesh.normals[vertex]);
        if (color) hash = of(hash, mesh.face_level == 0 ? in_quad[corner % 6] : mesh.uvs[vertex]);
      }
      Object& object = objects_[static_cast<int>(parent)];
      object.shapes += hash;
      ++object.triangles;
      object.painted_triangles += color != 0;
    }
  }

  void add_curves(ObjectId parent, const Curves& curves, const Transform&, const Appearance& looks) override {
    std::size_t point = 0, normal = 0, width = 0;
    for (const std::uint32_t count : curves.point_counts) {
      Hash hash = of(color_of(looks), curves.basis, curves.degree, curves.form, curves.like_pbrt);
      hash = of(hash, curves.widths[width], curves.widths[width + 1]);
      width += 2;
      for (std::uint32_t i = 0; i < count; ++i) hash = of(hash, curves.points[point++]);
      for (std::uint32_t i = 0; !curves.normals.empty() && i <= count - curves.degree; ++i)
        hash = of(hash, curves.normals[normal++]);
      objects_[static_cast<int>(parent)].shapes += hash;
      ++objects_[static_cast<int>(parent)].strands;
    }
  }

  void add_sphere(ObjectId, double, const Transform&, const Appearance&) override { FAIL(); }
  void add_disk(ObjectId, double, const Transform&, const Appearance&) override { FAIL(); }
  void add_instance(ObjectId parent, ObjectId object, TransformKeys keys, const InstanceControls& controls) override {
    objects_[static_cast<int>(parent)].instances.push_back({object, keys.front(), controls.lit_by.value_or(0)});
  }

 private:
  struct Instance {
    ObjectId object;
    Transform transform;
    LightChannels lit_by;
  };
  struct Object : Counts {
    Hash shapes = 0;
    std::vector<Instance> instances;
  };

  static Hash of(const auto&... values) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    return std::hash<std::string>()(bytes);
  }

  Hash texture_hash(TextureId id) const { return id == TextureId::none ? 0 : textures_.at(static_cast<int>(id)); }
  Hash color_of(const Appearance& looks) const {
    return texture_hash(looks.color != TextureId::none ? looks.color
                                                       : material_colors_[static_cast<int>(looks.material)]);
  }

  void expand(int index, const Transform& placed, std::size_t depth, Summary& all, LightChannels lit_by = 0) {
    const Object& object = objects_[index];
    all.deepest = std::max(all.deepest, depth);
    all.triangles += object.triangles;
    all.painted_triangles += object.painted_triangles;
    all.strands += object.strands;
    if (placed == Transform())
      all.unmoved += object.shapes;
    else if (object.shapes != 0)
      all.instances[object.shapes + lit_by].push_back(dot(placed.point({3, 5, 7}), Vec3d{0.31, 0.57, 0.76}));
    for (const Instance& instance : object.instances)
      expand(static_cast<int>(instance.object), placed * instance.transform, depth + 1, all, instance.lit_by);
  }

  std::vector<Hash> textures_;
  std::vector<TextureId> material_colors_;
  std::vector<Object> objects_ = std::vector<Object>(1);
};

void expect_same_form(FormDigest& found, FormDigest& expected) {
  FormDigest::Summary a = found.summary(), b = expected.summary();
  EXPECT_EQ(a.triangles, b.triangles);
  EXPECT_EQ(a.painted_triangles, b.painted_triangles);
  EXPECT_EQ(a.strands, b.strands);
  EXPECT_EQ(found.lamps, expected.lamps);
  EXPECT_EQ(a.unmoved, b.unmoved);
  ASSERT_EQ(a.instances.size(), b.instances.size());
  for (const auto& [shapes, numbers] : b.instances) {
    ASSERT_EQ(a.instances[shapes].size(), numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) ASSERT_NEAR(a.instances[shapes][i], numbers[i], 1e-6);
  }
}

TEST(DemoForms, PbrtV3PbrtV4AndJsonHaveTheSameGeometryFaceIdsAndTextures) {
  // A dense island has the copies and the tiny meshes of a large one.
  const DemoOptions options{.scale = 0.0001, .wind = false, .dense = true};
  FormDigest generated;
  const SceneSettings settings = generate_demo(options, generated);
  ASSERT_GT(generated.summary().painted_triangles, 10'000);
  ASSERT_GT(generated.summary().strands, 1'000);

  for (const PbrtDialect dialect : {PbrtDialect::v3, PbrtDialect::v4}) {
    SCOPED_TRACE(dialect == PbrtDialect::v3 ? "pbrt-v3" : "pbrt-v4");
    const testing::ScratchFolder folder;
    write_demo(options, folder.path(), dialect);
    FormDigest pbrt;
    Diagnostics diagnostics;
    import_pbrt(folder.path() / "island.pbrt", pbrt, diagnostics);
    expect_same_form(pbrt, generated);
  }

  const testing::ScratchFolder folder;
  write_demo_json(options, folder.path());
  FormDigest json;
  Diagnostics diagnostics;
  const SceneSettings read = import_moana(folder.path(), json, diagnostics);
  expect_same_form(json, generated);
  EXPECT_EQ(json.summary().deepest, 2) << "an element or copy, and what it scatters";
  for (const Diagnostics::Entry& entry : diagnostics.entries()) EXPECT_EQ(entry.kind, Finding::note) << entry.message;
  EXPECT_EQ(read.cameras.size(), settings.cameras.size());
  EXPECT_EQ(read.render.camera.name, settings.render.camera.name);
  EXPECT_EQ(read.render.height, settings.render.height);
}

TEST(DemoForms, JsonGivesTheDemosPicture) {
  const DemoOptions options{.scale = 0.0001, .wind = false};
  const testing::ScratchFolder folder;
  write_demo_json(options, folder.path());
  Diagnostics diagnostics;
  SceneBuilder generated(diagnostics), imported(diagnostics);
  constexpr int width = 192, height = 96;
  const auto thumbnail = [](const RenderSettings& given, SceneBuilder& builder) {
    RenderSettings settings = given;
    settings.width = width;
    settings.height = height;
    settings.samples_per_pixel = 16;
    return render(builder.finish(), settings).picture;
  };
  SceneSettings demo = generate_demo(options, generated);
  demo.render.camera = demo.cameras.front();  // The same view, but by its horizontal angle, as in a camera file.
  const Picture expected = thumbnail(demo.render, generated);
  const Picture found = thumbnail(import_moana(folder.path(), imported, diagnostics).render, imported);

  // Lights and textures come in another order, which changes the noise.
  testing::expect_same_within_noise(found, expected, 48, 0.1);
}

TEST(DemoForms, JsonIsNeverWrittenOverAnotherIsland) {
  const testing::ScratchFolder folder;
  const std::filesystem::path lights = folder.write("json/lights/lights.json", "{}");
  EXPECT_THAT([&] { write_demo_json({.scale = 0.0001}, folder.path()); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("would be overwritten")));
  EXPECT_EQ(file_size(lights), 2);
}

}  // namespace
}  // namespace motu
