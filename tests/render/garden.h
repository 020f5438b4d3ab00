#pragma once
#include "motu/outline.h"
#include "motu/progressive.h"
#include "render/stage.h"

namespace motu::testing {

/// A floor, a sphere that moves, a ball two instances deep, and a half-clear screen with holes, through a lens.
struct Garden {
  static constexpr std::uint32_t floor = 0, sphere = 1, ball = 2, screen = 3;  ///< Shapes, and their materials.
  static constexpr TextureId holes{0};
  static constexpr LightId sky{0}, bulb{1};

  static View view() {
    Stage stage;
    SceneBuilder& builder = stage.builder;
    builder.add_texture(CheckerTexture{{{0, 0, 0}}, {{0.7f, 0.7f, 0.7f}}, {{4, 4}}});
    builder.add_light(EnvironmentLight{});
    builder.add_light(PointLight{{1, 1, 3}, {9, 7, 5}});
    builder.add_mesh(world, square(), Transform::translate({0, 0, -1}) * scaling(1.5), stage.matte(0.6f));

    const ObjectId mover = builder.add_object("mover"), inner = builder.add_object("inner"),
                   outer = builder.add_object("outer");
    builder.add_sphere(mover, 0.4, {}, stage.matte(0.8f));
    builder.add_instance(world, mover,
                         std::vector{Transform::translate({-1, 0, 0}), Transform::translate({-1, 0.6, 0})});
    builder.add_mesh(inner, testing::ball(24, 12, 0.1), scaling(0.4), stage.matte(0.3f));
    builder.add_instance(outer, inner, Transform::translate({0.5, 0, 0}));
    builder.add_instance(world, outer, Transform::translate({0.5, 0, 0}));

    Appearance see_through = stage.matte(0.5f);
    see_through.alpha.texture = holes;
    builder.add_mesh(world, square(), Transform::translate({0, 0, 1}) * scaling(0.4), see_through);

    RenderSettings& settings = stage.settings;
    settings.width = 100;
    settings.height = 70;
    settings.filter = {};
    settings.samples_per_pixel = 5;
    settings.camera.fov_degrees = 30;
    settings.camera.lens_radius = 0.05;
    settings.camera.focus_distance = 5;
    return {builder.finish(), settings};
  }
};

inline Picture rendered(const View& view) { return render(view.scene, view.settings).picture; }

}  // namespace motu::testing
