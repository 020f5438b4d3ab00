#include <algorithm>

#include "edit_file/things.h"

namespace motu::edit_file {
namespace {

/// A point's intensity must grow with the square of the scene's size.
constexpr double strongest_point = 1e9, strongest_distant = 100;

Placement own_placement(const Light& light) {
  constexpr Placement::Freedom only_turns{.position_key = "", .scales = false};
  return std::visit(Overloads{[](const PointLight& l) {
                                return Placement(Transform::translate(l.position), {.turns = false, .scales = false});
                              },
                              [](const SpotLight& l) { return Placement({l.world_from_light, l.position}, {}); },
                              [&](const DistantLight& l) { return Placement({facing(-l.towards_light)}, only_turns); },
                              [&](const EnvironmentLight& l) { return Placement({l.world_from_light}, only_turns); }},
                    light);
}

Rgb& glow_of(Light& light) {
  return *std::visit(Overloads{[](DistantLight& l) { return &l.irradiance; },
                               [](EnvironmentLight& l) { return &l.scale; }, [](auto& l) { return &l.intensity; }},
                     light);
}

}  // namespace

std::string_view kind_of(const Light& light) {
  constexpr std::string_view kinds[] = {"point", "spot", "distant", "sky"};
  static_assert(std::size(kinds) == std::variant_size_v<Light>);
  return kinds[light.index()];
}

void edit_glow(Fields& fields, Rgb& glow, double strongest) {
  float intensity = std::max({glow.x, glow.y, glow.z}), exposure = 0;
  Rgb color = intensity > 0 ? Rgb{glow.x / intensity, glow.y / intensity, glow.z / intensity} : no_tint;
  const double own = intensity > 0 ? widened(intensity) : 1;
  bool changed = fields.color({"color", "Colour"}, color);
  changed |= fields.number({"intensity", "Intensity"}, intensity,
                           {0, 1e18, std::min(own, 1.) / 100, std::max(own * 100, strongest), true});
  changed |= fields.number({"exposure", "Exposure", "Each stop doubles the intensity"}, exposure, {-64, 64, -8, 8});
  if (changed) glow = color * (intensity * std::exp2(exposure));
}

void edit_light_controls(Fields& fields, LightControls& controls) {
  fields.group("Light controls");
  fields.flag({"casts_shadows", "Casts shadows"}, controls.visibility.shadow);
  fields.flag({"seen_directly", "Glows for the camera"}, controls.visibility.camera);
  fields.flag({"seen_in_mirrors", "Glows in mirrors and glass"}, controls.visibility.bounce);
  fields.channels({"channels", "Channels", "It lights the surfaces that are lit by one of these"}, controls.channels);
}

LightThing::LightThing(const Light& own) : light(own), placement(own_placement(own)) {}

void LightThing::edit(Fields& fields) {
  fields.group("Light");
  bool is_on = true;
  fields.flag({"visible", "On"}, is_on);
  const bool is_local = !placement.freedom().position_key.empty();
  edit_glow(fields, glow_of(light), is_local ? strongest_point : strongest_distant);
  if (!is_on) glow_of(light) = {0, 0, 0};

  std::visit(
      Overloads{
          [&](PointLight& l) {
            placement.edit(fields);
            l.position = placement.transform().translation;
          },
          [&](SpotLight& l) {
            fields.group("Cone");
            fields.number({"outer_angle", "Outer angle", "Degrees from the axis"}, l.outer_degrees, {0, 180, 0, 90});
            fields.number({"inner_angle", "Inner angle", "Where it starts to fade"}, l.inner_degrees, {0, 180, 0, 90});
            l.inner_degrees = std::min(l.inner_degrees, l.outer_degrees);
            fields.choice({"falloff", "Falloff"}, l.falloff, {"smoothstep", "fourth_power"});
            placement.edit(fields);
            l.position = placement.transform().translation;
            l.world_from_light = placement.transform().linear;
          },
          [&](DistantLight& l) {
            fields.number({"angle", "Angle", "The width of its disk, in degrees"}, l.angle_degrees, {0, 360, 0, 30});
            fields.group("Transform");
            Vec3d towards = normalize(l.towards_light);
            const auto has_length = [](const Vec3d& v) { return std::isnormal(dot(v, v)); };
            if (fields.vector({"towards_light", "Towards the light"}, towards, 0.01, has_length, "a direction")) {
              l.towards_light = towards;
              placement = own_placement(l);
            }
          },
          [&](EnvironmentLight& l) {
            fields.group("Map");
            const bool has_map = fields.file(file, "") || l.map;
            if (!has_map) return;
            double degrees = 0;
            fields.number({"turn", "Turn", "Degrees about the map's pole"}, degrees, {-1e6, 1e6, -180, 180});
            if (!file.empty()) {
              fields.choice({"mapping", "Mapping"}, l.mapping, {"lat_long", "equal_area"});
              edit_encoding(fields, l.encoding, file);
            }
            placement.edit(fields);
            l.world_from_light = placement.transform().linear;
            if (degrees != 0) l.world_from_light = l.world_from_light * Transform::rotate(degrees, {0, 0, 1}).linear;
          }},
      light);
  edit_light_controls(fields, std::visit([](auto& l) -> LightControls& { return l.controls; }, light));
}

}  // namespace motu::edit_file
