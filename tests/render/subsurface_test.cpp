// Random walks with a known answer, through the whole renderer.
#include "render/known_answers.h"

namespace motu::testing {
namespace {

ColorInput grey_of(float value) { return {{value, value, value}}; }

DielectricMaterial over_coefficients(float eta, float absorption, float scattering) {
  return {.eta = {eta}, .subsurface = {Subsurface::Form::coefficients, grey_of(absorption), grey_of(scattering)}};
}

/// Seen from straight above, under a sky of 1.
Picture half_space_of(const Material& material) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  stage.builder.add_mesh(world, square(), scaling(1e4), stage.look(material));
  stage.settings.camera.fov_degrees = 1;
  stage.settings.samples_per_pixel = 384;
  return stage.shoot();
}

TEST(Subsurface, AHalfSpaceReflectsWhatChandrasekharsFunctionSays) {
  // 1 - H(1) sqrt(1 - albedo), with H(1) = 1.8501 for an albedo of 0.9 (Radiative Transfer, table XI).
  expect_mean(half_space_of(over_coefficients(1, 0.1f, 0.9f)), 1 - 1.8501 * std::sqrt(0.1));
}

TEST(Subsurface, AThickSlabHasTheReflectanceThatWasAskedFor) {
  for (const auto& [eta, anisotropy] : {std::pair{1.f, 0.f}, {1.4f, 0.f}, {1.33f, 0.7f}}) {
    const Rgb wanted{0.85f, 0.5f, 0.2f};
    DielectricMaterial material{.eta = {eta}};
    material.subsurface = {.form = Subsurface::Form::reflectance,
                           .reflectance = {wanted},
                           .mean_free_path = {{1, 0.5f, 0.3f}},
                           .anisotropy = anisotropy};
    const Picture picture = half_space_of(material);
    const double mirrored = std::pow((eta - 1) / (eta + 1), 2);
    for (int channel = 0; channel < 3; ++channel) {
      EXPECT_NEAR(mean_of(picture, channel).mean(), mirrored + (1 - mirrored) * wanted[channel], 0.02)
          << "eta " << eta << ", g " << anisotropy << ", channel " << channel;
    }
  }
}

TEST(Subsurface, AScatterDistanceKeepsAPrincipledMaterialsColour) {
  PrincipledMaterial material{.color = {{0.8f, 0.4f, 0.1f}}};
  const Picture diffuse = half_space_of(material);
  material.scatter_distance = {{1, 0.3f, 0}};
  const Picture walked = half_space_of(material);
  for (int channel = 0; channel < 3; ++channel)
    EXPECT_NEAR(mean_of(walked, channel).mean(), mean_of(diffuse, channel).mean(), 0.015) << channel;
}

TEST(Subsurface, WhiteThingsVanishHoweverLongTheWalk) {
  for (const Material& material :
       std::initializer_list<Material>{over_coefficients(1.33f, 0, 2), over_coefficients(1.33f, 0, 2000),
                                       PrincipledMaterial{.color = grey_of(1), .scatter_distance = grey_of(0.5f)}}) {
    Stage stage;
    stage.builder.add_light(EnvironmentLight{});
    stage.builder.add_mesh(world, ball(16, 8), {}, stage.look(material));
    stage.builder.add_sphere(world, 0.5, {}, stage.matte(0));  // A walk meets only its own material.
    stage.settings.samples_per_pixel = 32;
    expect_mean(stage.shoot(), 1);
  }
}

TEST(Subsurface, LightComesThroughAThinSlabByBeersLaw) {
  Stage stage;
  const Appearance look = stage.look(over_coefficients(1, 2, 0));
  stage.builder.add_mesh(world, square(), Transform::translate({0, 0, 0.5}) * scaling(100), look);
  stage.builder.add_mesh(world, square(), scaling(100), look);
  stage.builder.add_light(DistantLight{{0, 0, -1}});
  stage.settings.camera.fov_degrees = 0.1;
  stage.settings.max_depth = 1;
  expect_mean(stage.shoot(), std::exp(-1.) / pi);
}

}  // namespace
}  // namespace motu::testing
