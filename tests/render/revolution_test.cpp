// Surfaces of revolution, tangents on meshes and close shells, through the tracer and the whole renderer.
#include "base/revolution.h"

#include <gmock/gmock.h>

#include <functional>

#include "motu/error.h"
#include "motu/ray_query.h"
#include "motu/scene_edit.h"
#include "render/known_answers.h"

namespace motu::testing {
namespace {

using Profile = Revolution::Profile;

/// A revolution, and its profile worked out apart from it.
struct KnownRevolution {
  const char* name;
  Revolution shape;
  std::function<Vec3d(double v)> profile;

  Vec3d at(double u, double v) const { return Transform::rotate(u * shape.degrees, {0, 0, 1}).point(profile(v)); }
  Vec3d normal_at(double u, double v) const {
    return normalize(cross(at(u + 1e-6, v) - at(u, v), at(u, v + 1e-6) - at(u, v)));
  }
};

std::vector<KnownRevolution> known_revolutions() {
  const auto line = [](const char* name, const Vec3d& from, const Vec3d& to, double degrees,
                       Profile kind = Profile::line) {
    return KnownRevolution{name, {kind, from, to, degrees}, [=](double v) { return from + (to - from) * v; }};
  };
  return {line("cylinder", {0.7, 0, -1}, {0.7, 0, 2}, 250),
          line("falling cylinder", {0, 0.7, 1}, {0, 0.7, 0}, 180),
          line("cone", {1.5, 0, 0}, {0, 0, 2}, 300),
          line("ring", {2, 0, 0.5}, {0.8, 0, 0.5}, 100),
          line("outward ring", {0.8, 0, 0}, {2, 0, 0}, 270),
          line("skew line", {1, -0.2, 0.3}, {0.8, 1, 2}, 200),
          line("hyperboloid", {1, -0.5, -1}, {1, 1, 2}, 200, Profile::pbrt_hyperbola),
          {"zone",
           {Profile::circle, {0, 0, -1}, {1, 0, std::sqrt(3.)}, 220},
           [](double v) {
             const double latitude = (-30 + 90 * v) * pi / 180;
             return Vec3d{2 * std::cos(latitude), 0, 2 * std::sin(latitude)};
           }},
          {"bowl", {Profile::parabola, {0, 0, 0.5}, {3, 0, 2}, 130}, [](double v) {
             const double z = 0.5 + 1.5 * v;
             return Vec3d{3 * std::sqrt(z / 2), 0, z};
           }}};
}

/// A camera so narrow that it sees one point, from a little way along `normal`.
void look_down_at(Stage& stage, const Vec3d& point, const Vec3d& normal) {
  const Vec3d right = normalize(cross({0.3, 0.5, 0.7}, normal));
  stage.settings.camera.world_from_camera = {{right, cross(right, normal), -normal}, point + normal * 0.05};
  stage.settings.camera.fov_degrees = 0.01;
  stage.settings.width = stage.settings.height = stage.settings.samples_per_pixel = stage.settings.max_depth = 1;
}

/// Red is u, green is v, and blue is 1, away from the edges.
TextureId add_uv_ramp(Stage& stage) {
  constexpr int side = 16;
  std::vector<float> texels;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column)
      texels.insert(texels.end(),
                    {(static_cast<float>(column) + 0.5f) / side, 1 - (static_cast<float>(row) + 0.5f) / side, 1});
  }
  return stage.builder.add_texture(ImageTexture{.image = float_image(side, side, texels)});
}

/// A height of `slope` times u or v.
TextureId add_slope(Stage& stage, ImageTexture::Channel along, float slope) {
  const float texels[] = {0.25f, 0.75f, 0, 0.75f, 0.75f, 0, 0.25f, 0.25f, 0, 0.75f, 0.25f, 0};
  return stage.builder.add_texture(ImageTexture{.image = float_image(2, 2, texels), .channel = along, .scale = slope});
}

/// The shading normal of the one point that the camera sees on a white surface, from its cosines to three lights.
Vec3d shading_normal(Stage& stage, const Vec3d& roughly) {
  const Vec3d x = normalize(cross({0.3, 0.5, 0.7}, roughly)), y = cross(roughly, x);
  const Matrix3<double> lights{roughly, normalize(roughly + x * 0.3), normalize(roughly + y * 0.3)};
  constexpr auto unit = static_cast<float>(pi);
  stage.builder.add_light(DistantLight{lights.x, {unit, 0, 0}});
  stage.builder.add_light(DistantLight{lights.y, {0, unit, 0}});
  stage.builder.add_light(DistantLight{lights.z, {0, 0, unit}});
  stage.settings.samples_per_pixel = 4096;
  const Picture picture = stage.shoot();
  return lights.transposed().inverse() * Vec3d{picture.rgba[0], picture.rgba[1], picture.rgba[2]};
}

class Revolutions : public OnEachTarget {};
MOTU_INSTANTIATE_ON_TARGETS(Revolutions, Target::scalar, Target::avx512);

TEST_P(Revolutions, RaysFindThemUpToTheirEdgesAndNoFurther) {
  const Transform outer = Transform::translate({4000, -900, 50}) * Transform::rotate(70, {1, 2, 3});
  const Transform inner = Transform::rotate(20, {0, 1, 1}) * Transform::scale({-1, 2, 0.5}), placed = outer * inner;
  for (const KnownRevolution& known : known_revolutions()) {
    Stage stage;
    const ObjectId object = stage.builder.add_object("object");
    stage.builder.add_revolution(object, known.shape, inner, stage.matte(1));
    stage.builder.add_instance(world, object, outer);
    const Scene scene = stage.builder.finish();
    EXPECT_EQ(scene.summary().unique.revolutions, 1);
    RayQuery query(scene, GetParam());
    for (const double u : {-0.001, 0.001, 0.4, 0.999, 1.001}) {
      for (const double v : {-0.001, 0.001, 0.6, 0.99, 1.001}) {
        for (const double side : {-0.003, 0.003}) {
          const Vec3d step = placed.linear * known.normal_at(u, v) * side;
          const Ray ray{placed.point(known.at(u, v)) + step, (-step).as<float>(), 1.1f};
          RayHit hit;
          std::uint8_t blocked = 0;
          query.intersect({&ray, 1}, {&hit, 1});
          query.occluded({&ray, 1}, {&blocked, 1});
          const bool inside = u > 0 && u < 1 && v > 0 && v < 1;
          EXPECT_EQ(blocked != 0, inside) << known.name << " " << u << " " << v;
          EXPECT_TRUE(inside ? std::abs(hit.distance - 1) < 2e-3 : hit.distance == miss)
              << known.name << " " << hit.distance;
        }
      }
    }
  }
}

TEST_P(Revolutions, RaysAlongAParaboloidsAxisAndAConesSideHit) {
  Stage stage;
  stage.builder.add_revolution(world, {Profile::parabola, {0, 0, 0}, {1, 0, 1}}, {}, stage.matte(1));
  stage.builder.add_revolution(world, {Profile::line, {1, 0, 0}, {0, 0, 1}}, Transform::translate({8, 0, 0}),
                               stage.matte(1));
  const Ray rays[] = {
      {{0.5, 0, 3}, {0, 0, -1}}, {{0, 0, 3}, {0, 0, -1}}, {{9, 0, -1}, {-1, 0, 1}}, {{8, 0, 3}, {0, 0, -1}}};
  RayHit hits[4];
  RayQuery(stage.builder.finish(), GetParam()).intersect(rays, hits);
  EXPECT_FLOAT_EQ(hits[0].distance, 2.75f);
  EXPECT_FLOAT_EQ(hits[1].distance, 3);
  EXPECT_FLOAT_EQ(hits[2].distance, 1.5f);
  EXPECT_FLOAT_EQ(hits[3].distance, 2);
}

TEST(Revolution, HasItsUvsAndNormalsExactOrAsAMesh) {
  for (const KnownRevolution& known : known_revolutions()) {
    for (const bool as_mesh : {false, true}) {
      constexpr double u = 0.83, v = 0.3;
      Stage stage;
      const Appearance ramp = stage.look(DiffuseMaterial{{{}, add_uv_ramp(stage)}});
      if (as_mesh) stage.builder.add_mesh(world, RevolvedMesh(known.shape).view(), {}, ramp);
      if (!as_mesh) stage.builder.add_revolution(world, known.shape, {}, ramp);
      const Vec3d normal = known.normal_at(u, v), light = normalize(normal + Vec3d{0.1, 0.15, 0.2});
      look_down_at(stage, known.at(u, v), normal);
      stage.builder.add_light(DistantLight{light});
      stage.settings.samples_per_pixel = 1024;  // Each takes one texel.
      const Picture picture = stage.shoot();
      const double tolerance = as_mesh ? 5e-3 : 2e-4;
      EXPECT_NEAR(picture.rgba[0] / picture.rgba[2], u, tolerance) << known.name;
      EXPECT_NEAR(picture.rgba[1] / picture.rgba[2], v, tolerance) << known.name;
      EXPECT_NEAR(picture.rgba[2] * pi, dot(normal, light), tolerance) << known.name;
    }
  }
}

TEST(Revolution, ABumpRisesFromItsFrontAlongItsDerivatives) {
  for (const KnownRevolution& known : known_revolutions()) {
    for (const bool along_u : {true, false}) {
      constexpr double u = 0.6, v = 0.4, step = 1e-4;
      constexpr float slope = 0.2f;
      Stage stage;
      const TextureId bump =
          add_slope(stage, along_u ? ImageTexture::Channel::red : ImageTexture::Channel::green, slope);
      stage.builder.add_revolution(world, known.shape, {}, stage.look(DiffuseMaterial{{{1, 1, 1}}, {}, {bump}}));
      const auto raised = [&](double s, double t) {
        return known.at(s, t) + known.normal_at(s, t) * (slope * (along_u ? s : t));
      };
      const Vec3d normal = known.normal_at(u, v);
      const Vec3d expected = normalize(cross(raised(u + step, v) - raised(u, v), raised(u, v + step) - raised(u, v)));
      look_down_at(stage, known.at(u, v), normal);
      EXPECT_LT(length(shading_normal(stage, normal) - expected), 0.007) << known.name << " " << along_u;
    }
  }
}

TEST(Revolution, AWhiteOneVanishesUnderAUniformSkyFarFromTheOrigin) {
  const Transform far = Transform::translate({3e5, 1e5, 0});
  for (const KnownRevolution& known : known_revolutions()) {
    Stage stage;
    stage.builder.add_revolution(world, known.shape, far * Transform::rotate(50, {1, 1, 0}), stage.matte(1));
    stage.builder.add_light(EnvironmentLight{});
    stage.settings.camera.world_from_camera = far * stage.settings.camera.world_from_camera;
    stage.settings.camera.fov_degrees = 40;
    stage.settings.max_depth = 40;
    expect_mean(stage.shoot(), 1);
  }
}

TEST(Revolution, ARingAndATubeGiveTheirClosedFormsAsLamps) {
  // Each is seen between two angles from the zenith, whose squared sines differ by 0.3, over a third of a turn.
  const Revolution ring{Profile::line, {1, 0, 1}, {2, 0, 1}, 120}, tube{Profile::line, {1, 0, 2}, {1, 0, 1}, 120};
  for (const Revolution& shape : {ring, tube}) {
    for (const bool reversed : {false, true}) {
      Stage stage;
      Appearance lamp = lay_floor(stage).lamp(1);
      lamp.reversed = reversed;
      stage.builder.add_revolution(world, shape, {}, lamp);
      expect_mean(stage.shoot(), reversed ? 0 : 0.5 * 0.3 / 3);
    }
  }
}

TEST(Revolution, EditsAddAndMoveIt) {
  const Revolution shape = known_revolutions()[0].shape;
  const Transform first = Transform::rotate(80, {1, 0, 0}) * scaling(0.2), move = Transform::translate({0.2, 0.1, 0});
  const auto picture_after = [&](const Transform& imported, const std::function<void(SceneEdit&, Appearance)>& change) {
    Stage stage;
    const Appearance look = stage.look(DiffuseMaterial{{{}, add_uv_ramp(stage)}});
    stage.builder.add_light(DistantLight{{0, 0.2, 1}});
    stage.builder.add_revolution(world, shape, imported, look);
    Scene scene = stage.builder.finish();
    SceneEdit edit(scene);
    change(edit, look);
    edit.commit();
    return render(scene, stage.settings).picture;
  };
  const auto nothing = [](SceneEdit&, const Appearance&) {};
  const Picture expected = picture_after(move * first, nothing);
  const auto shift = [&](SceneEdit& edit, const Appearance&) { edit.set_transform(ShapeId{0}, move); };
  const auto swap = [&](SceneEdit& edit, const Appearance& look) {
    edit.remove(ShapeId{0});
    edit.add_shape({{shape, move * first}, look});
  };
  EXPECT_LT(share_different(picture_after(first, shift), expected, 1e-3f), 0.005);
  EXPECT_LT(share_different(picture_after(first, swap), expected, 1e-3f), 0.005);
  EXPECT_GT(share_different(picture_after(first, nothing), expected, 1e-3f), 0.1);
}

TEST(Revolution, BadNumbersAreRefusedAndNoAreaIsReported) {
  Stage stage;
  EXPECT_THROW(stage.builder.add_revolution(world, {.degrees = 400}, {}, stage.matte(1)), Error);
  EXPECT_THROW(stage.builder.add_revolution(world, {.from = {std::nan(""), 0, 0}}, {}, stage.matte(1)), Error);
  stage.builder.add_revolution(world, {.from = {0, 0, 0}, .to = {0, 0, 1}}, {}, stage.matte(1));
  EXPECT_EQ(stage.builder.finish().summary().unique.revolutions, 0);
  EXPECT_EQ(stage.diagnostics.entries().size(), 1);
}

TEST(TangentRule, ABumpLeansTheNormalAsEachVersionOfPbrtDoes) {
  // dp/du is 4 long, and dp/dv 2.
  OwnedMesh sheet = square();
  sheet.uvs = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
  sheet.normals.assign(4, {0, 0, 1});
  sheet.face_ids = {5, 6};
  const std::vector<Vec3f> tangents{{0, 2, 1}, {0, 2, 1}, {0, 6, 1}, {0, 6, 1}};
  struct Case {
    TangentRule rule;
    bool has_tangents;
    Vec3d lean_with_u, lean_with_v;
  };
  const Case cases[] = {{TangentRule::of_uvs, true, {-0.05, 0, 1}, {0, -0.1, 1}},
                        {TangentRule::pbrt_v3, false, {0.2, 0, 1}, {0, 0.2, 1}},
                        {TangentRule::pbrt_v4, false, {-0.05, 0, 1}, {0, -0.05, 1}},
                        {TangentRule::pbrt_v3, true, {0, 0.2, 1}, {-0.2, 0, 1}},
                        {TangentRule::pbrt_v4, true, {0, -0.2 / 3.4, 1}, {0.2 / 3.4, 0, 1}}};
  for (const auto& [rule, has_tangents, lean_with_u, lean_with_v] : cases) {
    for (const bool along_u : {true, false}) {
      Stage stage;
      const TextureId bump =
          add_slope(stage, along_u ? ImageTexture::Channel::red : ImageTexture::Channel::green, 0.2f);
      Appearance look = stage.look(DiffuseMaterial{{{1, 1, 1}}, {}, {bump}});
      look.tangent_rule = rule;
      Mesh mesh = sheet;
      if (has_tangents) mesh.tangents = tangents;
      // A copy far away sends both to local frames.
      if (along_u) stage.builder.add_mesh(world, mesh, Transform::translate({1e7, 0, 0}) * scaling(3), look);
      stage.builder.add_mesh(world, mesh, Transform::scale({2, 1, 1}), look);
      look_down_at(stage, {0.2, -0.3, 0}, {0, 0, 1});
      EXPECT_LT(length(shading_normal(stage, {0, 0, 1}) - normalize(along_u ? lean_with_u : lean_with_v)), 0.007)
          << static_cast<int>(rule) << has_tangents << along_u;
    }
  }
}

TEST(KnownFaults, ARedSphereShowsThroughAGlassShellThatIsBarelyLarger) {
  // Head on, the glass reflects 4% of the sky. Of the rest, the red that comes back is trapped but for a share
  // (1 - r) / eta^2, where r = 0.0918 is the mean reflectance of the glass from outside.
  constexpr double albedo = 0.8, escapes = (1 - 0.0918) / 2.25;
  for (const Vec3d& centre : {Vec3d{0, 0, 0}, Vec3d{700, -2000, 300}}) {
    Stage stage;
    const Transform placed = Transform::translate(centre);
    stage.builder.add_sphere(world, 1, placed, stage.look(DiffuseMaterial{{{albedo, 0, 0}}}));
    stage.builder.add_sphere(world, 1 + 4e-5, placed, stage.look(DielectricMaterial{}));
    stage.builder.add_light(EnvironmentLight{});
    stage.settings.camera.world_from_camera = placed * stage.settings.camera.world_from_camera;
    stage.settings.camera.fov_degrees = 2;
    stage.settings.max_depth = 100;
    stage.settings.samples_per_pixel = 256;
    const Picture picture = stage.shoot();
    const RunningMean red = mean_of(picture, 0), green = mean_of(picture, 1);
    ASSERT_LT(red.standard_error(), 0.003);
    EXPECT_NEAR(red.mean(), 0.04 + 0.96 * albedo * escapes / (1 - albedo * (1 - escapes)),
                4.5 * red.standard_error() + 2e-3);
    EXPECT_NEAR(green.mean(), 0.04, 4.5 * green.standard_error() + 1e-4);
  }
}

}  // namespace
}  // namespace motu::testing
