#include "demo/terrain.h"

#include "demo/model.h"
#include "demo/mountain.h"

namespace motu::demo {
namespace {

constexpr float ground_radius = 1000, ocean_depth = 14;

// No tone curve rolls off the highlights, so sunlit sand must be darker than the real thing.
constexpr Rgb dry_sand{0.49f, 0.415f, 0.305f}, wet_sand{0.36f, 0.295f, 0.20f};
constexpr Rgb forest_floor{0.035f, 0.06f, 0.015f};
constexpr Rgb ocean{0.002f, 0.10f, 0.25f};

/// Cells and texels grow with the distance from the cove.
Vec3f ground_plan(float t) {
  const float s = 2 * t - 1;
  return Vec3f{1, 0, 1} * (s * (45 + (ground_radius - 45) * s * s));
}

/// The water is clear glass, so the colour that it would absorb is taken from its floor. No shadow ray passes the
/// surface, so the floor is lit by the sky alone; it is paler than the beach, to make up for the sun.
Rgb sand_under_water(float depth) {
  // Where the trough of a ripple lays the pale floor bare, the sun turns it as white as the foam around it.
  Rgb color = mix(Rgb{0.66f, 0.68f, 0.60f}, Rgb{0.86f, 0.92f, 0.74f}, ramp(0.02f, 0.12f, depth));
  color = mix(color, Rgb{0.46f, 0.95f, 0.82f}, ramp(0.1f, 0.45f, depth));
  color = mix(color, Rgb{0.06f, 0.88f, 0.78f}, ramp(0.2f, 1.1f, depth));
  color = mix(color, Rgb{0.008f, 0.47f, 0.60f}, ramp(1.1f, 3.6f, depth));
  return mix(color, ocean, ramp(3, ocean_depth - 2, depth));
}

/// Four quads around the ground's grid, out to the horizon.
void add_ocean_floor(Stage& stage) {
  const MaterialId material = stage.matte("ocean-floor", ocean);
  Model model;
  for (const Vec3f out : {Vec3f{1, 0, 0}, Vec3f{0, 0, 1}, Vec3f{-1, 0, 0}, Vec3f{0, 0, -1}})
    model.surface(material, 1, 1, [&](float u, float v) {
      return (out + cross(out, up) * (2 * u - 1)) * mix(ground_radius, world_radius, v) - up * ocean_depth;
    });
  model.add_to(stage.sink(), ObjectId::world);
}

}  // namespace

Terrain::Terrain(const Stage& stage)
    : noise_(stage.noise("terrain")),
      coast_({{-3, 14},    {3, -16},     {0, -48},     {-18, -84},   {-48, -108}, {-82, -114}, {-92, -136}, {-66, -168},
              {-95, -228}, {-195, -290}, {-250, -430}, {-160, -600}, {30, -680},  {240, -610}, {350, -450}, {335, -250},
              {215, -140}, {160, -20},   {95, 75},     {30, 105},    {-14, 75},   {-14, 42}}),
      islet_({{-202, -176}, {-228, -196}, {-220, -226}, {-188, -222}, {-166, -196}, {-174, -176}}),
      reef_({{-170, 120},
             {-330, -110},
             {-370, -420},
             {-270, -720},
             {40, -820},
             {360, -710},
             {490, -440},
             {440, -150},
             {270, 110},
             {50, 240}}),
      ground_(scaled(320, stage.detail().fineness), ground_plan, [this](const Vec3f& p) { return ground_height(p); }),
      mountain_(shape_mountain(stage, coast_)) {}

float Terrain::ground_height(const Vec3f& p) const {
  const float past_reef = -reef_.depth_inside(p) + 22 * noise_.fractal(p, 90, 3);
  if (past_reef > 90) return -ocean_depth;
  const float inland = std::max(coast_.depth_inside(p), islet_.depth_inside(p)) + 1.1f * noise_.fractal(p, 11, 2);
  if (inland > 0) {
    const float footprints = 0.06f * noise_.fractal(p, 1.3f, 2) * ramp(2, 5, inland);
    const float hills = (7 + 5 * noise_.fractal(p, 70, 2)) * ramp(15, 110, inland);
    return 2.6f * inland / (inland + 18) + footprints + hills;
  }
  const float basins = 3.4f + 3.2f * noise_.fractal(p, 75, 4) * ramp(0, -50, inland);
  const float lagoon = mix(basins * inland / (inland - 42), 0.7f, ramp(-45, -8, past_reef));
  return -mix(lagoon, ocean_depth, ramp(0, 90, past_reef));
}

Vec3f Terrain::on_ground(const Vec3f& p) const {
  return {p.x, std::max(ground_.height_at(p), mountain_.height_at(p)), p.z};
}

float Terrain::bareness(const Vec3f& p) const {
  return ramp(0.5f, 0.28f, mountain_.normal_at(p).y + 0.25f * noise_.fractal(p, 14, 2)) * ramp(25, 60, p.y);
}

float Terrain::coral_cover(const Vec3f& p) const {
  return ramp(0.18f, 0.3f,
              noise_.fractal(p, 12, 4) + 0.4f * noise_.fractal(p, 110, 1) - 0.02f - ramp(-1.1f, -0.4f, p.y)) *
         ramp(-7, -3, p.y);
}

Rgb Terrain::sea_floor_color(const Vec3f& p) const {
  if (p.y < 2 - ocean_depth) return ocean;
  Rgb color = sand_under_water(-p.y);
  color *= mix(Rgb{1, 1, 1}, Rgb{0.5f, 0.6f, 0.6f}, coral_cover(p));
  // The net of light that ripples cast, where texels are small enough to hold it.
  if (const float nearness = ramp(70, 25, length(p)); nearness > 0)
    color *= 1 + nearness * 0.45f * (noise_.ridges(p, 1.3f, 2) - 0.6f);
  return color;
}

Rgb Terrain::ground_color(const Vec3f& p) const {
  if (p.y < 0) return sea_floor_color(p);
  if (p.y > 1.5f) return forest_floor;
  const float height = p.y + 0.12f * noise_.fractal(p, 2.5f, 3) * ramp(0, 0.5f, p.y);
  const Rgb sand = mix(wet_sand, dry_sand, ramp(0.14f, 0.3f, height)) * (1 + 0.05f * noise_.fractal(p, 0.4f, 2));
  return mix(sand, forest_floor, ramp(1.0f, 1.3f, height));
}

Rgb Terrain::mountain_color(const Vec3f& p) const {
  if (p.y < 10) return forest_floor;
  const Rgb moss = mix(Rgb{0.05f, 0.12f, 0.06f}, Rgb{0.11f, 0.19f, 0.06f}, ramp(-0.5f, 0.6f, noise_.fractal(p, 12, 3)));
  const float strata = noise_.billows(p / Vec3f{13, 9, 13}, 3) * 2;
  const Rgb basalt = mix(Rgb{0.075f, 0.095f, 0.115f}, Rgb{0.19f, 0.185f, 0.18f}, ramp(-0.7f, 0.7f, strata));
  return mix(mix(forest_floor, moss, ramp(10, 40, p.y)), basalt, ramp(0.6f, 0.9f, bareness(p) + 0.45f * strata));
}

void Terrain::add_to(Stage& stage) const {
  ground_.add_to(stage.sink(), ObjectId::world,
                 stage.painted("ground", 1280, [&](float u, float v) { return ground_color(ground_.point(u, v)); }));
  mountain_.add_to(stage.sink(), ObjectId::world, stage.painted("mountain", 640, [&](float u, float v) {
    return mountain_color(mountain_.point(u, v));
  }));
  add_ocean_floor(stage);
}

}  // namespace motu::demo
