#include "import/pbrt/lights.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "import/pbrt/light_reader.h"

namespace motu::pbrt {
namespace {

Vec3d towards_light(const Parameters& p) {
  const Vec3d direction = p.point("from", {0, 0, 0}) - p.point("to", {0, 0, 1});
  if (length(direction) == 0) throw Error(p.place, "\"from\" equals \"to\"; expected a direction");
  return direction;
}

/// That of the colour space, unless an image brings its own.
Rgb white_of(std::string_view kind, const Parameters& p, ColorSpace space) {
  const bool has_colored_image = kind != "goniometric" && (p.has("filename") || p.has("mapname"));
  return space == ColorSpace::srgb || has_colored_image ? Rgb{1, 1, 1} : rgb_of({1, 1, 1}, space).as<float>();
}

}  // namespace

Rgb LightReader::scale() const {
  const Parameter* tint = p.find("scale", type::color);
  return (tint ? colors.emission(*tint) : Rgb{1, 1, 1}) * (context.v3() ? 1 : p.not_negative("scale", 1));
}

Rgb LightReader::scaled(std::string_view name) const {
  const Parameter* color = p.find(name, type::color);
  return (color ? colors.emission(*color) : white) * scale();
}

float LightReader::factor_for(std::string_view name, const std::function<double()>& nominal) const {
  const double strength = target(name) > 0 ? nominal() : 0;
  return strength > 0 ? static_cast<float>(target(name) / strength) : 1;
}

const Parameter* LightReader::image_file() const {
  const Parameter* file = p.find(has_v3_image() ? "mapname" : "filename", type::string);
  return file && !file->text().empty() ? file : nullptr;
}

Light LightReader::point(const Transform& world_from_light) const {
  const Vec3d from = p.point("from", {0, 0, 0});
  // v3 moves the light by "from" after the transform, and v4 before it.
  return PointLight{context.v3() ? from + world_from_light.translation : world_from_light.point(from),
                    scaled("I") * factor_for("power", 4 * std::numbers::pi)};
}

Light LightReader::spot(const Transform& world_from_light) const {
  const Vec3d from = p.point("from", {0, 0, 0}), axis = normalize(-towards_light(p));
  // The cone is round before the transform, so any frame about its axis will do.
  const Vec3d side = normalize(cross(std::abs(axis.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}, axis));
  const float outer = p.not_negative("coneangle", 30);
  if (outer > 180) throw Error(p.place, "\"coneangle\" is {}; expected at most 180 degrees", outer);
  // pbrt keeps only the cosines, so an inner angle below zero counts as its opposite.
  const float inner = std::min(std::abs(outer - p.number("conedeltaangle", 5)), outer);
  using std::numbers::pi;
  const double solid_angle = pi * (2 - std::cos(inner * pi / 180) - std::cos(outer * pi / 180));
  return SpotLight{world_from_light.point(from),
                   world_from_light.linear * Matrix3<double>{side, cross(axis, side), axis},
                   scaled("I") * factor_for("power", solid_angle),
                   inner,
                   outer,
                   context.v3() ? SpotLight::Falloff::fourth_power : SpotLight::Falloff::smoothstep};
}

Light LightReader::distant(const Transform& world_from_light) const {
  return DistantLight{world_from_light.linear * towards_light(p), scaled("L") * factor_for("illuminance", 1)};
}

Emission AreaLight::over(double area) const {
  if (power == 0) return emission;
  const double nominal = std::numbers::pi * area * (emission.two_sided ? 2 : 1);
  Emission scaled = emission;
  scaled.radiance *= static_cast<float>(nominal > 0 ? power / nominal : 0);
  return scaled;
}

std::optional<AreaLight> Lights::read_area_light(std::string_view kind, const Parameters& p, ColorSpace space) {
  if (kind.empty()) return {};
  if (kind != "diffuse" && kind != "area") {
    context_.report(context_.unknown_kind(), p.place, "pbrt has no AreaLightSource {:?}, so it is {}", kind,
                    context_.v3() ? "left out" : "drawn as diffuse");
    if (context_.v3()) return {};
  }
  const ColorInput tint = textures_.color(p, "tint", {1, 1, 1});
  const LightReader reader{p, context_, colors_, white_of(kind, p, space)};
  AreaLight light{{reader.scaled("L"), p.boolean("twosided", false), tint.texture, controls_.of_light(p)},
                  reader.target("power")};
  if (tint.texture == TextureId::none) light.emission.radiance *= tint.value;

  if (const Parameter* file = context_.v3() ? nullptr : p.find("filename", type::string);
      file && !file->text().empty()) {
    if (p.has("L") || p.has("tint"))
      throw Error(p.place, "the light has \"filename\" and \"{}\"; expected one or the other",
                  p.has("L") ? "L" : "tint");
    light.emission.texture = textures_.image(*file, ImageTexture::Wrap::clamp, false);
    if (light.power > 0 && light.emission.texture != TextureId::none) {
      const LightImage map = LightImage::as_in_v4(context_.image(*file));
      const double mean = map.image ? map.mean([](const Rgb& color, const auto&) { return luminance(color); }) : 0;
      if (mean > 0) light.power /= static_cast<float>(mean);
    }
  }
  p.ignore({"nsamples", "samples"});
  context_.report_unused(p, "AreaLightSource", kind);
  if (light.emission.radiance == Rgb{0, 0, 0}) return {};
  return light;
}

void Lights::add(std::string_view kind, const Parameters& p, ColorSpace space, const Transform& world_from_light) {
  const bool is_sky = is_one_of(kind, {"infinite", "exinfinite"});
  if (!is_sky && !is_one_of(kind, {"point", "spot", "distant", "goniometric", "projection"}))
    return context_.report(context_.unknown_kind(), p.place, "pbrt has no LightSource {:?}, so it is left out", kind);
  const LightReader reader{p, context_, colors_, white_of(kind, p, space)};
  Light light = is_sky                  ? reader.infinite(world_from_light)
                : kind == "distant"     ? reader.distant(world_from_light)
                : kind == "spot"        ? reader.spot(world_from_light)
                : kind == "goniometric" ? reader.goniometric(world_from_light, profiles_)
                : kind == "projection"  ? reader.projection(world_from_light, profiles_)
                                        : reader.point(world_from_light);
  const std::optional<EnvironmentLight> backdrop = is_sky ? reader.backdrop(world_from_light) : std::nullopt;
  LightControls controls = controls_.of_light(p);
  if (backdrop) controls.visibility.camera = false;
  std::visit([&](auto& chosen) { chosen.controls = controls; }, light);
  p.ignore({"nsamples", "samples"});
  context_.report_unused(p, "LightSource", kind);
  context_.send(p.place, [&](SceneSink& sink) {
    sink.add_light(light);
    if (backdrop) sink.add_light(*backdrop);
  });
}

}  // namespace motu::pbrt
