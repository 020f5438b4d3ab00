#include <gmock/gmock.h>

#include "lamps.h"
#include "motu/error.h"
#include "support/chi_square.h"

namespace motu::testing::portals {
namespace {

/// Overhead, and sheared.
constexpr Portal skylight{{-0.5, -1, 1}, {2, 0, 0}, {0.6, 1.5, 0}};

/// Radiance 1, but for one texel near +z.
EnvironmentLight sky_with_sun(float sun) {
  std::vector<float> texels(64 * 64, 1);
  texels[30 * 64 + 35] = sun;
  const auto bytes = std::as_bytes(std::span(texels));
  return {.map = std::make_shared<Image>(64, 64, 1, TexelType::f32, std::vector(bytes.begin(), bytes.end())),
          .mapping = EnvironmentLight::Mapping::equal_area,
          .portal = skylight};
}

struct Room {
  LightStore store;
  LightTable lights;

  Room(std::initializer_list<EnvironmentLight> skies) {
    for (const EnvironmentLight& sky : skies) store.add(sky);
    store.finish({});
    lights = store.table();
  }
  EnvironmentValue seen(const Vec3d& from, const Vec3& direction) const {
    return environment(lights, normalize(direction), {.origin = receiver_at(from, up).position}, true);
  }
  RunningMean sampled(const Vec3d& at) const {
    return irradiance(lights, LightGroup::environment, receiver_at(at, up));
  }
};

double irradiance_through(const Portal& portal, const Vec3d& at) {
  const auto& [a, edge1, edge2] = portal;
  return triangle_irradiance({a, a + edge1, a + edge2}, at, up) +
         triangle_irradiance({a + edge1 + edge2, a + edge1, a + edge2}, at, up);
}

TEST(Portal, ShowsTheSkyOnlyThroughItAndOnlyFromIndoors) {
  const Room room{{.portal = skylight}};
  EXPECT_EQ(room.seen(origin, {0, 0, 1}).radiance.x, 1);
  EXPECT_EQ(room.seen(origin, {-1, 0, 1}).radiance.x, 0);
  EXPECT_EQ(room.seen(origin, {0, 0, -1}).radiance.x, 0);
  for (const float z : {-1.f, 1.f}) EXPECT_EQ(room.seen({0, 0, 2}, {0, 0, z}).radiance.x, 0);
  EXPECT_EQ(room.sampled({0, 0, 2}).mean(), 0);
}

TEST(Portal, GivesTheIrradianceOfItsOutlineFromAnyDistanceAndFarFromTheOrigin) {
  for (const Vec3d& shift : {origin, Vec3d{1e5, 2e5, 0}}) {
    const Portal portal{skylight.corner + shift, skylight.edge1, skylight.edge2};
    const Room room{{.portal = portal}};
    for (const Vec3d& at : {origin, Vec3d{0.3, 0, 0.999}, Vec3d{5, 3, 0}, Vec3d{20, 0, -300}})
      EXPECT_TRUE(matches(room.sampled(at + shift), irradiance_through(portal, at + shift)));
  }
}

TEST(Portal, SpendsItsSamplesOnTheSunOnlyWhereThatIsSeen) {
  constexpr float sun = 1e6;
  const Room room{sky_with_sun(sun)};
  const double cosine = direction_from_equal_area({35.5f / 64, 30.5f / 64}).z;
  const double sunlight = (sun - 1) * cosine * 4 * pi / (64 * 64);
  EXPECT_TRUE(matches(room.sampled(origin), irradiance_through(skylight, origin) + sunlight, 0.04));
  const Vec3d shade{3, 0, 0};
  EXPECT_TRUE(matches(room.sampled(shade), irradiance_through(skylight, shade), 0.015));
}

TEST(Portal, SamplesFollowThePdfAloneAndAmongOtherSkies) {
  EnvironmentLight open = sky_with_sun(2000);
  open.portal.reset();
  open.world_from_light = Transform::rotate(70, {1, 0, 0}).linear;
  const EnvironmentLight door{.portal = Portal{{1, -1, -1}, {0, 2, 0}, {0, 0, 1.5}}};
  const auto check = [](const Room& room) {
    const auto sample = [&](Rng& rng) {
      const LightSample light = draw(room.lights, LightGroup::environment, receiver_at(origin, up), rng);
      return light.valid ? std::optional(light.direction) : std::nullopt;
    };
    const auto pdf = [&](const Vec3f& w) { return room.seen(origin, w).pdf; };
    EXPECT_TRUE(samples_follow_pdf(sample, pdf, {.samples = 10'000, .rings = 6}));
  };
  check({sky_with_sun(30)});
  check({sky_with_sun(30), door, open});
}

TEST(Portal, WithoutInterpolationTheSkyIsConstantOverCellsOfItsAngles) {
  EnvironmentLight sky = sky_with_sun(100);
  sky.portal = Portal{{-1, -1, 1}, {2, 0, 0}, {0, 2, 0}};
  const Room smooth{sky};
  sky.nearest = true;
  const Room blocky{sky};
  const auto in_cells = [](double x, double y) {
    return Vec3d{std::tan(x * pi / 64), std::tan(y * pi / 64), 1}.as<float>();
  };
  const float middle = smooth.seen(origin, in_cells(3.5, -1.5)).radiance.x;
  ASSERT_GT(middle, 2);
  for (const double x : {3.05, 3.95}) EXPECT_NEAR(blocky.seen(origin, in_cells(x, -1.9)).radiance.x, middle, 0.01);
}

TEST(Portal, OneWithoutAnAreaIsRefused) {
  for (const Vec3d& edge : {origin, Vec3d{3, 0, 0}, Vec3d{0, infinity, 0}})
    EXPECT_THROW(LightStore().add(EnvironmentLight{.portal = Portal{.edge2 = edge}}), Error);
}

}  // namespace
}  // namespace motu::testing::portals
