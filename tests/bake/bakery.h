#pragma once
#include <gmock/gmock.h>

#include "motu/bake.h"
#include "motu/error.h"
#include "render/stage.h"

namespace motu::testing {

/// `columns` by `columns` quads from -1 to 1 in x and y, facing +z, over the uvs from `low` to `high`.
inline OwnedMesh mapped_square(std::uint32_t columns = 1, Vec2f low = {0, 0}, Vec2f high = {1, 1}) {
  const auto place = [&](std::uint32_t i) { return 2.f * static_cast<float>(i) / static_cast<float>(columns) - 1; };
  OwnedMesh mesh =
      grid(columns, columns, [&](std::uint32_t x, std::uint32_t y) { return Vec3f{place(x), place(y), 0}; });
  for (const Vec3f& at : mesh.positions)
    mesh.uvs.push_back({std::lerp(low.x, high.x, (at.x + 1) / 2), std::lerp(low.y, high.y, (at.y + 1) / 2)});
  return mesh;
}

inline const float* texel_at(const Picture& map, int x, int y) {
  return &map.rgba[std::size_t{4} * (y * map.width + x)];
}

/// A stage on which "floor" is baked, at 16 by 16.
struct Bakery : Stage {
  BakeOptions options;
  std::optional<Scene> finished;

  Bakery() { settings.bake = Bake{.objects = {"floor"}}; }

  void add(const OwnedMesh& mesh, std::string_view name, float albedo = 0, const Transform& place = {}) {
    Appearance appearance = matte(albedo);
    appearance.name = name;
    builder.add_mesh(world, mesh, place, appearance);
  }
  void add_sky() { builder.add_light(EnvironmentLight{}); }
  /// In the plane of that x, from z = 0 up, and as good as endless along y.
  void add_wall(double x, double height, float albedo = 0) {
    add(square(), "wall", albedo,
        Transform::translate({x, 0, height / 2}) * Transform::rotate(-90, {0, 1, 0}) *
            Transform::scale({height / 2, 1000, 1}));
  }

  const Scene& scene() { return finished ? *finished : finished.emplace(builder.finish()); }
  BakedMap baked() { return bake(scene(), settings, {}, options); }
  Picture map(Bake::Mode mode, int samples) {
    settings.bake.value().mode = mode;
    settings.samples_per_pixel = samples;
    return baked().picture();
  }
  std::string refusal() {
    try {
      baked();
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }
};

/// Compares each texel of a map of `mapped_square()` with the mean of `exact(x, y)` over it.
template <class Exact>
void expect_map(const Picture& map, const Exact& exact, double share, int channel = 1) {
  constexpr int steps = 8;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      double mean = 0;
      for (int j = 0; j < steps; ++j)
        for (int i = 0; i < steps; ++i)
          mean += exact(2 * (x + (i + 0.5) / steps) / map.width - 1, 1 - 2 * (y + (j + 0.5) / steps) / map.height);
      mean /= steps * steps;
      ASSERT_NEAR(texel_at(map, x, y)[channel], mean, share * std::abs(mean)) << "texel " << x << ", " << y;
    }
  }
}

}  // namespace motu::testing
