#include "motu/pbrt_writer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <array>
#include <csignal>
#include <functional>
#include <iterator>
#include <limits>
#include <map>

#include "motu/import.h"
#include "motu/ptex.h"
#include "motu/render.h"
#include "support/scratch_folder.h"

namespace motu {
namespace {

using ::testing::HasSubstr;
using testing::ScratchFolder;
using ::testing::ThrowsMessage;

constexpr std::array<Vec3f, 4> corners{{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}}};
constexpr std::array<Vec2f, 4> corner_uvs{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
constexpr std::array<std::uint32_t, 6> quad_indices{0, 1, 2, 0, 2, 3};
const Mesh quad{.positions = corners, .indices = quad_indices, .uvs = corner_uvs};

std::string contents(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Two by two texels, all different.
std::shared_ptr<const Image> swatch() {
  constexpr std::array<std::uint8_t, 12> bytes{250, 20, 20, 20, 250, 20, 20, 20, 250, 200, 200, 90};
  const auto texels = std::as_bytes(std::span(bytes));
  return std::make_shared<Image>(Image{2, 2, 3, TexelType::u8, {texels.begin(), texels.end()}});
}

/// Right-handed, looking along -z.
Camera front_camera() {
  return {.name = "front",
          .world_from_camera = {{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}, {0, 0.5, 8}},
          .fov_degrees = 90,
          .fov_axis = Camera::FovAxis::horizontal,
          .focus_distance = 8};
}

/// One face with the texels of `swatch`.
PtexTexture ptex_swatch(const std::string& name) {
  PtexWriter writer({}, {.indices = std::array<std::uint32_t, 4>{0, 1, 2, 3}});
  writer.set_face(0, 1, 1, swatch()->texels);
  return {.file = "textures/" + name + ".ptx",
          .encoding = {Encoding::Curve::gamma, 2.2f},
          .contents = std::make_shared<std::string>(writer.bytes())};
}

constexpr std::array<std::uint32_t, 2> first_face{0, 0};
const Mesh ptex_quad{.positions = corners, .indices = quad_indices, .face_ids = first_face, .face_level = 0};

std::vector<Material> materials_of(PbrtDialect dialect, SceneSink& sink) {
  const bool v3 = dialect == PbrtDialect::v3;
  const TextureId image = sink.add_texture(ImageTexture{.image = swatch(),
                                                        .encoding = {Encoding::Curve::srgb},
                                                        .mapping = {{1.5f, 0.75f}, {0.25f, 0}},
                                                        .nearest = !v3,
                                                        .scale = 0.8f});
  const TextureId checks = sink.add_texture(CheckerTexture{{{0.9f, 0.1f, 0.1f}}, {{0.1f, 0.2f, 0.6f}}, {{3, 3}}});
  const TextureId dimmed = sink.add_texture(ProductTexture{{.texture = checks}, {{0.5f, 0.5f, 0.5f}}});
  const ColorInput textured{.texture = sink.add_texture(MixTexture{{.texture = image}, {.texture = dimmed}, {0.3f}})};
  const Roughness rough{{0.2f}, {0.3f}, v3 ? Roughness::Mapping::log_polynomial : Roughness::Mapping::square_root};
  const DielectricMaterial water{.eta = {1.33f}, .passes_shadows = true};
  if (v3)
    return {DiffuseMaterial{textured, {20}},
            UberMaterial{.reflectance = {{0.1f, 0.2f, 0.3f}}, .roughness = rough},
            PrincipledMaterial{
                .color = {{0.2f, 0.6f, 0.1f}}, .sheen = {0.5f}, .thin = true, .diffuse_transmission = {0.3f}},
            SubstrateMaterial{.roughness = rough},
            water,
            TranslucentMaterial{.transmittance = {{0.2f, 0.4f, 0.6f}}}};
  const CoatInterior haze{{{0.5f, 0.25f, 0.75f}}, {0.25f}, 6, true};
  return {DiffuseMaterial{textured},
          DiffuseTransmissionMaterial{{{0.1f, 0.4f, 0.1f}}, {{0.4f, 0.2f, 0.1f}}, 0.9f},
          CoatedDiffuseMaterial{{{0.7f, 0.2f, 0.1f}}, {{0.2f}, {0.2f}}, {1.4f}, {0.25f}, {}, haze},
          ConductorMaterial{.reflectance = {{0.9f, 0.6f, 0.2f}}, .roughness = rough},
          water,
          DielectricMaterial{.thin = true},
          CoatedConductorMaterial{
              .roughness = {{0.25f}, {0.5f}}, .coat_roughness = {{0.125f}, {0.125f}}, .interior = haze}};
}

/// Below the rows of `build_showcase`: what moves, what is painted with Ptex, and what only some lights reach.
void add_film_features(SceneSink& sink) {
  const MaterialId grey = sink.add_material(DiffuseMaterial{}, "grey");
  const auto at = [](double x) { return Transform::translate({x, -3, 0}) * Transform::scale({0.75, 0.75, 0.75}); };
  sink.add_mesh(ObjectId::world, ptex_quad, at(-7), {.material = grey, .color = sink.add_texture(ptex_swatch("a"))});
  sink.add_disk(ObjectId::world, 1, at(-5), {.material = grey, .visibility = {.shadow = false}, .lit_by = 4});

  std::vector<Vec3f> keys(corners.begin(), corners.end());
  for (const Vec3f& corner : corners) keys.push_back(corner * 0.25f);
  sink.add_mesh(ObjectId::world, {.positions = keys, .indices = quad_indices, .keys = 2}, at(-3), {grey});
  keys = {{-1, -1, 0}, {0, 1, 0}, {1, -1, 0}, {2, 1, 0}, {-1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {2, 1, 0}};
  const std::array<std::uint32_t, 1> counts{4};
  const std::array<float, 4> widths{0.2f, 1, 0.6f, 0.1f};
  const std::array<Vec3f, 3> normals{{{0, 0, 1}, {0, 0.6f, 0.8f}, {0.6f, 0, 0.8f}}};
  sink.add_curves(ObjectId::world,
                  {Curves::Basis::bspline, 2, Curves::Form::ribbon, keys, counts, widths, normals, 2, true}, at(-1),
                  {grey});

  const ObjectId tile = sink.add_object("tile");
  sink.add_mesh(tile, quad, {}, {grey});
  sink.add_instance(ObjectId::world, tile, std::vector{at(2), at(3)}, {.lit_by = 5});
  sink.add_instance(ObjectId::world, tile, std::vector{at(5), at(7), at(6)}, {.visibility = {.bounce = false}});
  sink.add_light(PointLight{{0, -3, 3}, {30, 0, 30}, {.channels = 4}});
}

/// Rows of shapes that have most of what the writer knows. Textures come in the order of their use, as they do from a
/// file, since their numbers seed the noise of their lookups.
SceneSettings build_showcase(PbrtDialect dialect, SceneSink& sink) {
  const bool v3 = dialect == PbrtDialect::v3;
  add_film_features(sink);
  const std::vector<Material> materials = materials_of(dialect, sink);
  double x = -6;
  for (const Material& material : materials) {
    const Appearance appearance{sink.add_material(material, "the \"same\" name")};
    const ObjectId object = sink.add_object("../tile");
    sink.add_instance(ObjectId::world, object, Transform::translate({x, 2, 0}) * Transform::scale({-1.25, 1, 1}));
    sink.add_mesh(object, quad, {}, appearance);
    sink.add_sphere(ObjectId::world, 1.25, Transform::translate({x, -1, 0}), appearance);
    x += 3;
  }
  sink.add_mesh(ObjectId::world, quad, Transform::translate({0, 0, 3}),
                {.emission = Emission{{3, 2, 1}}, .reversed = true, .visibility = invisible});
  sink.add_light(PointLight{{-4, 3, 3}, {2, 4, 8}});
  sink.add_light(DistantLight{{1, 2, 2}, {2, 1, 1}});
  sink.add_light(SpotLight{.position = {3, 2, 4},
                           .world_from_light = {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
                           .intensity = {9, 9, 1},
                           .inner_degrees = 10,
                           .falloff = v3 ? SpotLight::Falloff::fourth_power : SpotLight::Falloff::smoothstep});
  constexpr Matrix3<double> y_up{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};
  using enum EnvironmentLight::Mapping;
  sink.add_light(
      EnvironmentLight{{0.5f, 0.4f, 0.3f}, swatch(), {}, v3 ? lat_long : equal_area, y_up, {{.camera = false}}});
  const auto strip = std::make_shared<Image>(Image{2, 1, 3, TexelType::u8, swatch()->texels});
  strip->texels.resize(6);
  sink.add_light(
      EnvironmentLight{{0.1f, 0.2f, 0.9f}, strip, {Encoding::Curve::srgb}, lat_long, y_up, {{.bounce = false}, 0}});
  return {.render = {.width = 48,
                     .height = 24,
                     .camera = front_camera(),
                     .filter = {Filter::Kind::triangle, {1, 1}},
                     .samples_per_pixel = 4,
                     .max_depth = 3,
                     .film_scale = 2},
          .cameras = {front_camera()},
          .output = "showcase.png"};
}

/// While it lives, writes fail once a file has a kilobyte.
class SmallDisk {
 public:
  SmallDisk() {
    getrlimit(RLIMIT_FSIZE, &limit_);
    const rlimit small{1024, limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~SmallDisk() {
    setrlimit(RLIMIT_FSIZE, &limit_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit limit_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

class PbrtWriterTest : public ::testing::Test {
 protected:
  const ScratchFolder scratch;
  const std::filesystem::path scene_file = scratch.path() / "scene.pbrt", parts = scratch.path() / "scene_files";
  PbrtWriter writer{scene_file};
};

class EitherDialect : public ::testing::TestWithParam<PbrtDialect> {};
INSTANTIATE_TEST_SUITE_P(PbrtWriter, EitherDialect, ::testing::Values(PbrtDialect::v3, PbrtDialect::v4),
                         [](const auto& test) { return test.param == PbrtDialect::v3 ? "v3" : "v4"; });

TEST_P(EitherDialect, ImportedSceneGivesTheSamePicture) {
  const ScratchFolder scratch;
  PbrtWriter writer(scratch.path() / "scene.pbrt", GetParam());
  writer.finish(build_showcase(GetParam(), writer));
  Diagnostics diagnostics;
  SceneBuilder direct(diagnostics), imported(diagnostics);
  const SceneSettings settings = build_showcase(GetParam(), direct);
  const SceneSettings imported_settings = import_pbrt(scratch.path() / "scene.pbrt", imported, diagnostics);
  for (const Diagnostics::Entry& entry : diagnostics.entries()) {
    EXPECT_EQ(entry.kind, Finding::note) << entry.message;
    EXPECT_THAT(entry.message, ::testing::Not(HasSubstr("not used")));
  }
  EXPECT_EQ(imported_settings.output, "showcase.png");

  // The paths are the same. Texels are decoded, and the field of view converted, with different rounding.
  const std::vector<float> expected = render(direct.finish(), settings.render).picture.rgba;
  EXPECT_THAT(render(imported.finish(), imported_settings.render).picture.rgba,
              ::testing::Pointwise(::testing::FloatNear(1e-3f), expected));
}

TEST_P(EitherDialect, BytesDoNotDependOnTheThreads) {
  const auto write = [&](int threads) {
    const ThreadLimit limit(threads);
    const ScratchFolder scratch;
    PbrtWriter writer(scratch.path() / "scene.pbrt", GetParam());
    const SceneSettings settings = build_showcase(GetParam(), writer);
    const ObjectId grain = writer.add_object("grain");
    for (int i = 0; i < 70'000; ++i) writer.add_instance(ObjectId::world, grain, Transform::translate({1, 0, 1.0 * i}));
    writer.finish(settings);
    std::map<std::filesystem::path, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path()))
      if (entry.is_regular_file()) files[entry.path().lexically_relative(scratch.path())] = contents(entry.path());
    return files;
  };
  const auto files = write(1);
  EXPECT_THAT(files.at("scene_files/instances-0.pbrt"),
              ::testing::EndsWith(" 1 0 69999 1 ] ObjectInstance \"grain\" AttributeEnd\n"));
  EXPECT_TRUE(write(4) == files);
}

TEST(PbrtWriter, V3HasTheHabitsOfTheMoanaExport) {
  const ScratchFolder scratch;
  PbrtWriter writer(scratch.path() / "scene.pbrt", PbrtDialect::v3);
  const MaterialId leaf = writer.add_material(PrincipledMaterial{.thin = true, .diffuse_transmission = {0.4f}}, "leaf");
  const std::array<Vec3f, 6> strip{{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}}};
  const std::array<std::uint32_t, 12> indices{0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4};
  const std::array<std::uint32_t, 4> face_ids{0, 0, 1, 1};
  writer.add_mesh(ObjectId::world, {.positions = strip, .indices = indices, .face_ids = face_ids, .face_level = 0}, {},
                  {.material = leaf, .color = writer.add_texture(ptex_swatch("first"))});
  writer.add_mesh(ObjectId::world, ptex_quad, {},
                  {.material = leaf, .color = writer.add_texture(ptex_swatch("second"))});
  writer.finish({.render = {.width = 200, .height = 100, .camera = front_camera()}});

  EXPECT_THAT(contents(scratch.path() / "scene_files/world_geometry.pbrt"),
              ::testing::StartsWith(
                  R"(Texture "map" "spectrum" "ptex" "string filename" [ "textures/first.ptx" ] "float gamma" [ 2.2 ]
AttributeBegin
  NamedMaterial "leaf"
  Shape "trianglemesh"
    "point3 P" [ 0 0 0 1 0 0 1 1 0 0 1 0
    1 0 0 2 0 0 2 1 0 1 1 0 ]
    "point2 st" [ 0 0 1 0 1 1 0 1
    0 0 1 0 1 1 0 1 ]
    "integer indices" [ 0 1 2 0 2 3 4 5 6 4 6 7 ]
    "integer faceIndices" [ 0 0 1 1 ]
    "texture color" "map"
AttributeEnd
Texture "map" "spectrum" "ptex" "string filename" [ "textures/second.ptx" ])"));
  EXPECT_EQ(contents(scratch.path() / "textures/first.ptx"), *ptex_swatch("first").contents);
  EXPECT_THAT(contents(scratch.path() / "scene_files/materials.pbrt"),
              HasSubstr(R"("bool thin" [ "true" ] "float flatness" [ 0 ] "float difftrans" [ 0.8 ])"));
  EXPECT_THAT(
      contents(scratch.path() / "scene.pbrt"),
      ::testing::AllOf(::testing::StartsWith("Scale -1 1 1\nLookAt 0 0.5 8 0 0.5 7 0 1 0\n"),
                       HasSubstr(R"("float screenwindow" [ -1 1 -0.5 0.5 ])"), ::testing::EndsWith("WorldEnd\n")));
}

TEST_F(PbrtWriterTest, PrincipledMaterialsBecomeTheNearestThatV4Has) {
  writer.add_material(PrincipledMaterial{.thin = true, .diffuse_transmission = {0.25f}}, "leaf");
  writer.add_material(PrincipledMaterial{.specular_transmission = {1}}, "water");
  writer.add_material(PrincipledMaterial{.metallic = {1}}, "gold");
  writer.add_material(PrincipledMaterial{.roughness = {0.9f}}, "sand");
  writer.add_material(PrincipledMaterial{.roughness = {0.5f}}, "shell");
  writer.finish({});
  for (const char* const expected :
       {R"("leaf" "string type" [ "diffusetransmission" ] "rgb reflectance" [ 0.375 0.375 0.375 ])",
        R"("water" "string type" [ "dielectric" ])", R"("gold" "string type" [ "conductor" ])",
        R"("sand" "string type" [ "diffuse" ])",
        R"("shell" "string type" [ "coateddiffuse" ] "rgb reflectance" [ 0.5 0.5 0.5 ] "float uroughness" [ 0.25 ])"})
    EXPECT_THAT(contents(parts / "materials.pbrt"), HasSubstr(expected));
}

TEST_F(PbrtWriterTest, KeepsMillimetresFarFromTheOrigin) {
  writer.add_instance(ObjectId::world, writer.add_object("leaf"),
                      Transform::translate({100000.001, 0, -2}) * Transform::scale({1.0 / 3, 1, 1}));
  writer.finish({});
  EXPECT_EQ(contents(parts / "instances-0.pbrt"),
            "AttributeBegin ConcatTransform [ 0.33333334 0 0 0 0 1 0 0 0 0 1 0 100000.001 0 -2 1 ] "
            "ObjectInstance \"leaf\" AttributeEnd\n");
}

TEST_F(PbrtWriterTest, NestedInstancesAreFlattened) {
  const Appearance grey{writer.add_material(DiffuseMaterial{}, "grey")};
  const auto closed = [&](std::string_view name, const std::function<void(ObjectId)>& fill) {
    const ObjectId object = writer.add_object(name);
    fill(object);
    writer.close_object(object);
    return object;
  };
  const ObjectId leaf = closed("leaf", [&](ObjectId id) { writer.add_mesh(id, quad, {}, grey); });
  const ObjectId twig = closed("twig", [&](ObjectId id) {
    for (const double x : {0, 10}) writer.add_instance(id, leaf, Transform::translate({x, 0, 0}));
  });
  const ObjectId bush = closed("bush", [&](ObjectId id) {
    writer.add_mesh(id, quad, {}, grey);
    writer.add_instance(id, twig, Transform::scale({2, 2, 2}));
  });
  for (const double z : {0, 7}) writer.add_instance(ObjectId::world, bush, Transform::translate({0, 0, z}));
  writer.finish({});

  Diagnostics diagnostics;
  SceneBuilder builder(diagnostics);
  import_pbrt(scene_file, builder, diagnostics);
  const SceneSummary summary = builder.finish().summary();
  EXPECT_EQ(summary.instanced.quads, 6);
  EXPECT_THAT(summary.object_names, ::testing::ElementsAre("leaf", "bush"));
  EXPECT_NEAR(summary.upper.x, 22, 0.01);
  EXPECT_NEAR(summary.upper.z, 7, 0.01);
}

TEST_F(PbrtWriterTest, LargeMeshesGoToBinaryPly) {
  std::vector<std::uint32_t> indices;
  for (int i = 0; i < 100; ++i) indices.insert(indices.end(), quad_indices.begin(), quad_indices.end());
  const std::vector<std::uint32_t> face_ids(200, 7);
  writer.add_mesh(ObjectId::world, {.positions = corners, .indices = indices, .face_ids = face_ids}, {},
                  {writer.add_material(DiffuseMaterial{}, "grey")});
  writer.finish({});

  const std::string ply = contents(parts / "world_geometry_00001.ply");
  const std::string header =
      "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 200\nproperty list uchar int vertex_indices\nproperty int face_indices\nend_header\n";
  ASSERT_EQ(ply.size(), header.size() + sizeof(corners) + 200 * std::size_t{17});
  EXPECT_THAT(ply, ::testing::StartsWith(header));
  EXPECT_THAT(ply, ::testing::EndsWith(std::string("\3\0\0\0\0\2\0\0\0\3\0\0\0\7\0\0\0", 17)));
}

TEST_F(PbrtWriterTest, CamerasAreWrittenInTheMoanaIslandsFormat) {
  writer.finish({.render = {.width = 200, .height = 100}, .cameras = {front_camera()}});
  EXPECT_EQ(contents(scratch.path() / "cameras/front.json"), R"({
  "name": "front",
  "eye": [0, 0.5, 8],
  "look": [0, 0.5, 0],
  "up": [0, 1, 0],
  "fov": 90,
  "ratio": 2,
  "lensRadius": 0,
  "centerOfInterest": 8
}
)");
}

TEST_F(PbrtWriterTest, RefusesWhatItCannotSay) {
  const ObjectId object = writer.add_object("bush");
  const ObjectId leaf = writer.add_object("leaf");
  writer.add_instance(object, leaf, {});
  const auto cannot_nest = ThrowsMessage<Error>(HasSubstr("cannot nest"));
  EXPECT_THAT([&] { writer.add_instance(ObjectId::world, object, {}); }, cannot_nest) << "it is still open";
  EXPECT_THAT([&] { writer.add_instance(leaf, writer.add_object("gall"), {}); }, cannot_nest) << "it is in use";
  writer.close_object(object);
  EXPECT_THAT([&] { writer.add_instance(ObjectId::world, object, std::vector<Transform>(2)); }, cannot_nest);
  EXPECT_THROW(writer.add_material(PlasticMaterial{}, ""), Error);
  EXPECT_THROW(writer.add_material(DiffuseMaterial{.sigma = {20}}, ""), Error);
  for (const Texture& texture :
       std::vector<Texture>{MatrixTexture{}, MathTexture{}, UdimTexture{},
                            ImageTexture{.image = swatch(), .wrap = ImageTexture::Wrap::mirror},
                            CheckerTexture{.mapping = {.shear = {1, 0}}}})
    EXPECT_THAT([&] { writer.add_material(DiffuseMaterial{{.texture = writer.add_texture(texture)}}, ""); },
                ThrowsMessage<Error>(HasSubstr("pbrt-v4 has no")));
  EXPECT_THROW(writer.add_material(DielectricMaterial{.transmittance = {{1, 0, 0}}}, ""), Error);
  const Appearance hollow{.material = writer.add_material(DiffuseMaterial{}, "unseen"), .media = {.hollow = true}};
  EXPECT_THAT([&] { writer.add_sphere(ObjectId::world, 1, {}, hollow); }, ThrowsMessage<Error>(HasSubstr("media")));
  PbrtWriter v3(scratch.path() / "v3.pbrt", PbrtDialect::v3);
  EXPECT_THAT([&] { v3.add_material(CoatedDiffuseMaterial{}, ""); }, ThrowsMessage<Error>(HasSubstr("pbrt-v3 has no")));
  EXPECT_THROW(v3.add_light(EnvironmentLight{.map = swatch(), .mapping = EnvironmentLight::Mapping::equal_area}),
               Error);
  EXPECT_THAT([&] { writer.finish({.cameras = {Camera{.name = "mirrored"}}}); },
              ThrowsMessage<Error>(HasSubstr("left-handed")));
}

TEST_F(PbrtWriterTest, RefusesBadData) {
  EXPECT_THROW(writer.add_mesh(ObjectId::world, quad, {}, {}), Error) << "there is no material yet";
  EXPECT_THROW(writer.add_material(DiffuseMaterial{.reflectance = {.texture = TextureId{0}}}, ""), Error);
  writer.add_material(DiffuseMaterial{}, "grey");
  EXPECT_THROW(writer.add_mesh(ObjectId::world, {std::span(corners).first(3), quad_indices}, {}, {}), Error);
  EXPECT_THROW(writer.add_mesh(ObjectId::world, {corners, std::span(quad_indices).first(4)}, {}, {}), Error);
  EXPECT_THROW(writer.add_mesh(ObjectId::world, {.positions = corners, .indices = quad_indices, .keys = 3}, {}, {}),
               Error);
  EXPECT_THROW(writer.add_curves(ObjectId::world, {.points = corners, .point_counts = quad_indices}, {}, {}), Error);
  EXPECT_THAT([&] { writer.add_texture(ptex_swatch("../../outside")); }, ThrowsMessage<Error>(HasSubstr("within")));
  writer.add_texture(ptex_swatch("twice"));
  EXPECT_THROW(writer.add_texture(ptex_swatch("twice")), Error);
  EXPECT_THROW(writer.add_sphere(ObjectId::world, -1, {}, {}), Error);
  EXPECT_THROW(writer.add_instance(ObjectId::world, ObjectId{9}, {}), Error);

  const ObjectId object = writer.add_object("stone");
  const Transform nowhere = Transform::translate({std::numeric_limits<double>::quiet_NaN(), 0, 0});
  EXPECT_THROW(writer.add_instance(ObjectId::world, object, nowhere), Error);
  writer.close_object(object);
  EXPECT_THAT([&] { writer.add_mesh(object, quad, {}, {}); }, ThrowsMessage<Error>(HasSubstr("is closed")));
}

TEST_F(PbrtWriterTest, ReportsAFullDiskAndLeavesNoScene) {
  scratch.write("scene.pbrt", "an older scene, whose parts are being replaced");
  PbrtWriter rewriter(scene_file);
  const ObjectId leaf = rewriter.add_object("leaf");
  for (int i = 0; i < 100; ++i) rewriter.add_instance(ObjectId::world, leaf, {});
  EXPECT_THAT(
      [&] {
        const SmallDisk disk;
        rewriter.finish({});
      },
      ThrowsMessage<Error>(HasSubstr("instances-0.pbrt: cannot write")));
  EXPECT_FALSE(std::filesystem::exists(scene_file));
}

TEST_F(PbrtWriterTest, ReportsAFolderThatCannotBeMade) {
  const std::filesystem::path file = scratch.write("file", "");
  EXPECT_THAT([&] { PbrtWriter(file / "scene.pbrt"); }, ThrowsMessage<Error>(HasSubstr("cannot create the folder")));
}

}  // namespace
}  // namespace motu
