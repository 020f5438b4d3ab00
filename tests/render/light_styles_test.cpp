// Wide suns, shaped lamps, ghosts, and shadows that depart from physics, through the whole renderer.
#include <functional>

#include "motu/scene_edit.h"
#include "render/stage.h"

namespace motu::testing::light_styles {
namespace {

using ::testing::AssertionResult;

Transform lifted(double z, double x = 0) { return Transform::translate({x, 0, z}); }
Transform downward(double height) { return lifted(height) * Transform::rotate(180, {1, 0, 0}); }
double sine_of(double degrees) { return std::sin(degrees * pi / 180); }
constexpr Matrix3<float> beam_down{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};

/// A white floor, seen from just above at the origin. A pixel's value is the irradiance there over pi.
struct Floor : Stage {
  explicit Floor(const Material& material = DiffuseMaterial{{{1, 1, 1}}}) {
    builder.add_mesh(world, square(), scaling(1000), look(material));
    settings.camera.world_from_camera.translation.z = 0.01;
    settings.camera.fov_degrees = 1;
    settings.samples_per_pixel = 128;
    settings.max_depth = 1;
  }
};

/// Within 4.5 standard errors, and sharp enough to notice an error of 4%.
AssertionResult shows(const Picture& picture, double expected) {
  const RunningMean mean = mean_of(picture);
  const double tolerance = 4.5 * mean.standard_error() + 1e-3 * expected;
  return AssertionResult(std::abs(mean.mean() - expected) <= tolerance && tolerance <= 0.02 * expected)
         << mean.mean() << " +- " << tolerance << ", expected " << expected;
}

class LightStyles : public OnEachTarget {
 protected:
  static Picture shoot(Stage& stage) {
    stage.settings.target = GetParam();
    return stage.shoot();
  }
};
MOTU_INSTANTIATE_ON_TARGETS(LightStyles, Target::scalar, Target::avx2, Target::avx512);

TEST_P(LightStyles, AWideSunGivesItsIrradianceAtAnyWidth) {
  for (const float degrees : {1e-5f, 0.53f, 20.f, 120.f, 180.f, 300.f, 360.f}) {
    Floor floor;
    floor.builder.add_light(DistantLight{.towards_light = {0, 0, 1}, .angle_degrees = degrees});
    floor.builder.add_light(DistantLight{.towards_light = {0, 3, 4}, .irradiance = {5, 5, 5}, .angle_degrees = 10});
    EXPECT_TRUE(shows(shoot(floor), 5 / pi)) << degrees;
  }
  Floor floor;  // Half of a hemisphere of radiance 1, on the horizon.
  floor.builder.add_light(DistantLight{.towards_light = {1, 0, 0}, .irradiance = {pi, pi, pi}, .angle_degrees = 180});
  EXPECT_TRUE(shows(shoot(floor), 0.5));
}

TEST(WideSun, CastsAPenumbraAndShowsInAMirror) {
  const DistantLight sun{.towards_light = {0, 0, 1}, .angle_degrees = 2};
  Floor floor;
  floor.builder.add_light(sun);
  // The roof's edge cuts the disk half its radius from the centre.
  floor.builder.add_mesh(world, square(), lifted(10, 1 + 5 * std::tan(pi / 180)), floor.matte(0));
  EXPECT_TRUE(shows(floor.shoot(), (1 - (pi / 3 - std::sqrt(3.) / 4) / pi) / pi));

  Floor mirror(ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::constant, .reflectance = {{1, 1, 1}}});
  mirror.builder.add_light(sun);
  EXPECT_TRUE(shows(mirror.shoot(), 1 / (pi * std::pow(sine_of(1), 2))));
}

TEST(WideSun, IsCountedOnceBehindAVeil) {
  for (const int depth : {1, 4}) {
    Floor floor;
    floor.settings.max_depth = depth;
    floor.builder.add_light(DistantLight{.towards_light = {0, 0, 1}, .angle_degrees = 100});
    Appearance pane = floor.look(DielectricMaterial{.eta = {1.0001f}, .passes_shadows = true});
    floor.builder.add_mesh(world, square(), lifted(1) * scaling(100), pane);
    EXPECT_TRUE(shows(floor.shoot(), 1 / pi)) << depth;
  }
}

/// Under a plane of radiance 1, light samples and bounce rays must both apply the shaping, wherever the lamp is kept.
TEST_P(LightStyles, ShapingScalesWhatLeavesAnAreaLamp) {
  const std::pair<Shaping, double> cases[] = {
      {{.cone_degrees = 40}, std::pow(sine_of(40), 2)},
      {{.cone_degrees = 70, .focus = 3}, 2 * (1 - std::pow(sine_of(20), 5)) / 5},
      {{.cone_degrees = 70, .focus = 3, .focus_tint = {1, 1, 1}}, std::pow(sine_of(70), 2)}};
  for (const auto& [shaping, expected] : cases) {
    for (const bool instanced : {false, true}) {
      Floor floor;
      Appearance lamp = floor.lamp(1);
      lamp.emission->shaping = shaping;
      if (instanced) {
        const ObjectId object = floor.builder.add_object("lamp");
        floor.builder.add_mesh(object, square(), {}, lamp);
        floor.builder.add_instance(world, object, downward(1) * Transform::scale({3, 4, 1}));
      } else {
        lamp.emission->shaping.parent_from_beam = beam_down;
        floor.builder.add_disk(world, 3, downward(1), lamp);
      }
      EXPECT_TRUE(shows(shoot(floor), expected)) << shaping.cone_degrees << " " << instanced;
    }
  }
}

TEST_P(LightStyles, FocusDarkensASpheresLimb) {
  Floor floor;
  Appearance lamp = floor.lamp(1);
  lamp.emission->shaping.focus = 2;
  floor.builder.add_sphere(world, 1, lifted(2), lamp);
  EXPECT_TRUE(shows(shoot(floor), 0.25 * 2 / (2 + 2)));
}

TEST(Shaping, TheTreeLosesNoLampAmongManyCones) {
  Floor floor;
  floor.settings.samples_per_pixel = 512;
  Rng rng(3);
  double expected = 0;
  for (int i = 0; i < 100; ++i) {
    const Vec3d place = random_point(rng, 2) + Vec3d{0, 0, 4};
    const Matrix3<double> turn = random_turn(rng).linear;
    const float cone = rng.in(10, 150), softness = rng.in(0, 1);
    floor.builder.add_light(PointLight{.position = place, .shaping = {turn.as<float>(), cone, softness}});
    const double degrees = std::acos(dot(turn.z, normalize(-place))) * 180 / pi;
    const double t = std::clamp((degrees - cone * (1 - softness)) / (cone * softness), 0., 1.);
    expected += (1 - t * t * (3 - 2 * t)) * place.z / std::pow(length(place), 3) / pi;
  }
  EXPECT_TRUE(shows(floor.shoot(), expected));
}

TEST(Shaping, SurvivesEditsAndRefusesBadValues) {
  const float halves[] = {0.5f, 0.5f, 0.5f};
  Floor floor;
  Appearance lamp = floor.lamp(1);
  const TextureId half = floor.builder.add_texture(ImageTexture{float_image(1, 1, halves)});
  lamp.emission->shaping = {.parent_from_beam = beam_down, .cone_degrees = 30, .profile = half};
  lamp.emission->controls.shadows.color = {0.5f, 0.5f, 0.5f};
  floor.builder.add_disk(world, 3, downward(1), lamp);
  floor.builder.add_mesh(world, square(), lifted(0.5), floor.matte(0));
  EXPECT_THROW(floor.builder.add_light(PointLight{.shaping = {.cone_degrees = 181}}), Error);
  EXPECT_THROW(floor.builder.add_light(PointLight{.shaping = {.profile = TextureId{9}}}), Error);
  EXPECT_THROW(floor.builder.add_light(PointLight{.controls = {.shadows = {.distance = -1}}}), Error);
  EXPECT_THROW(floor.builder.add_light(DistantLight{.angle_degrees = NAN}), Error);

  Scene scene = floor.builder.finish();
  floor.settings.samples_per_pixel = 512;
  SceneEdit edit(scene);
  edit.set_visibility(ShapeId{1}, invisible);
  edit.commit();
  EXPECT_TRUE(shows(render(scene, floor.settings).picture, 0.25 * 0.5 * 0.5));
  edit.add_shape({{Disk{3}, downward(0.25)}, lamp});
  edit.remove(ShapeId{1});
  edit.commit();
  EXPECT_TRUE(shows(render(scene, floor.settings).picture, 0.25 * 0.5));
}

/// Each gives the open floor a value of 1.
void light_floor(Floor& floor, int kind, const Shadows& shadows) {
  const LightControls controls{.shadows = shadows};
  constexpr Rgb white{pi, pi, pi};
  if (kind == 0) floor.builder.add_light(PointLight{{0, 0, 10}, white * 100.f, controls});
  if (kind == 1) floor.builder.add_light(DistantLight{{0, 0, 1}, white, controls, 30});
  if (kind == 2) floor.builder.add_light(EnvironmentLight{.controls = controls});
  if (kind == 3) {
    Appearance lamp = floor.lamp(2);
    lamp.emission->controls = controls;
    floor.builder.add_disk(world, 10, downward(10), lamp);
  }
}

TEST_P(LightStyles, UnlinkedShapesCastNoShadow) {
  for (int kind = 0; kind < 4; ++kind) {
    // The upper roof has the channel by its instance, and is reached past a cut-out or at once.
    for (const float alpha : {1.f, 0.2f}) {
      for (const LightChannels not_cast_by : {2u, 4u}) {
        Floor floor;
        light_floor(floor, kind, {.not_cast_by = not_cast_by});
        Appearance roof = floor.matte(0);
        const ObjectId upper = floor.builder.add_object("roof");
        floor.builder.add_mesh(upper, square(), scaling(1000), roof);
        floor.builder.add_instance(world, upper, lifted(2), {.lit_by = 3});
        roof.alpha = {alpha};
        roof.lit_by = alpha < 1 ? 1 : 3;
        floor.builder.add_mesh(world, square(), lifted(1) * scaling(1000), roof);
        const Picture picture = shoot(floor);
        if (not_cast_by == 2) {
          EXPECT_TRUE(shows(picture, alpha < 1 ? 1 - alpha : 1)) << kind << " " << alpha;
        } else {
          EXPECT_LT(mean_of(picture).mean(), 1e-4) << kind << " " << alpha;
        }
      }
    }
  }
}

TEST_P(LightStyles, AShadowHasAColourAndFadesWithDistance) {
  const std::pair<Shadows, double> cases[] = {{{.color = {0, 0.25f, 0}}, 0.25},
                                              {{.distance = 0.9f}, 1},
                                              {{.distance = 1.5f, .falloff = 1}, 0.5},
                                              {{.distance = 1.5f, .falloff = 1, .gamma = 2}, 0.75}};
  for (int kind = 0; kind < 4; ++kind) {
    for (const auto& [shadows, expected] : cases) {
      Floor floor;
      light_floor(floor, kind, shadows);
      floor.builder.add_sphere(world, 1, {}, floor.matte(0));
      EXPECT_TRUE(shows(shoot(floor), expected)) << kind << " " << expected;
    }
  }
}

TEST_P(LightStyles, AGhostAddsItsLightAndHidesNothing) {
  const ConductorMaterial mirror{.fresnel = ConductorMaterial::Fresnel::constant, .reflectance = {{1, 1, 1}}};
  for (const bool in_mirror : {false, true}) {
    Floor floor(in_mirror ? Material(mirror) : DiffuseMaterial{{{1, 1, 1}}});
    Appearance ghost = floor.lamp(2);
    ghost.visibility = {.camera = false, .shadow = false};
    ghost.emission->ghost = true;
    floor.builder.add_sphere(world, 1, lifted(2), ghost);
    floor.builder.add_disk(world, 10, downward(10), floor.lamp(1));
    floor.builder.add_light(EnvironmentLight{});
    EXPECT_TRUE(shows(shoot(floor), in_mirror ? 3 : 1.5)) << in_mirror;
  }
}

}  // namespace
}  // namespace motu::testing::light_styles
