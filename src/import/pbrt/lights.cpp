#include "import/pbrt/lights.h"

#include <cmath>
#include <numbers>

namespace motu::pbrt {
namespace {

constexpr double pi = std::numbers::pi;

/// What pbrt-v4 divides "illuminance" by: half of the map's illuminance on a surface that faces +z.
double nominal_illuminance(const EnvironmentLight& light) {
  const Image& map = *light.map;
  double sum = 0;
  for (int y = 0; y < map.height; ++y) {
    const double v = (y + 0.5) / map.height;
    for (int x = 0; x < map.width; ++x) {
      // The cosine, times the texel's solid angle over the mean one.
      const double radius = std::abs(2 * (x + 0.5) / map.width - 1) + std::abs(2 * v - 1);
      const double weight = light.mapping == EnvironmentLight::Mapping::equal_area
                                ? 1 - radius * radius
                                : std::cos(pi * v) * std::sin(pi * v) * pi / 2;
      const auto channel = [&](int c) { return light.encoding.to_linear(map.value(x, y, map.channels < 3 ? 0 : c)); };
      if (weight > 0) sum += weight * luminance(Rgb{channel(0), channel(1), channel(2)});
    }
  }
  return sum * 2 * pi / map.width / map.height;
}

struct LightReader {
  const Parameters& p;
  Context& context;
  Colors& colors;

  /// The named colour times "scale", which is a colour in v3 and a number in v4.
  Rgb scaled(std::string_view name) {
    const Parameter *color = p.find(name, type::color), *tint = p.find("scale", type::color);
    Rgb result = color ? colors.emission(*color) : Rgb{1, 1, 1};
    if (tint) result *= colors.emission(*tint);
    return context.v3() ? result : result * p.not_negative("scale", 1);
  }

  /// The factor that makes a light of strength `nominal` meet the named photometric target, if there is one.
  float factor_for(std::string_view name, double nominal) const {
    const float target = p.number(name, -1);
    return target > 0 && nominal > 0 ? static_cast<float>(target / nominal) : 1;
  }

  Light point(const Transform& world_from_light) {
    const Vec3d from = p.point("from", {0, 0, 0});
    // v3 moves the light by "from" after the transform, and v4 before it.
    return PointLight{context.v3() ? from + world_from_light.translation : world_from_light.point(from),
                      scaled("I") * factor_for("power", 4 * pi)};
  }

  Light distant(const Transform& world_from_light) {
    const Vec3d direction = p.point("from", {0, 0, 0}) - p.point("to", {0, 0, 1});
    if (length(direction) == 0) throw Error(p.place, "\"from\" equals \"to\"; expected a direction");
    return DistantLight{world_from_light.linear * direction, scaled("L") * factor_for("illuminance", 1)};
  }

  Light infinite(const Transform& world_from_light) {
    EnvironmentLight light{.scale = scaled("L"), .world_from_light = world_from_light.linear};
    if (p.find("portal", type::triple)) context.unsupported(p.place, "light portal, left out");
    const bool as_v3 = p.has("mapname");
    const Parameter* file = p.find(as_v3 ? "mapname" : "filename", type::string);
    if (file && !file->text().empty()) light.map = context.image(*file);
    if (light.map && !as_v3) {  // v3 takes even an 8-bit sky as linear.
      const Image& map = *light.map;
      if (map.type == TexelType::u8 || map.type == TexelType::u16) light.encoding = {Encoding::Curve::srgb};
      if (map.width == map.height)
        light.mapping = EnvironmentLight::Mapping::equal_area;
      else if (map.width == 2 * map.height)
        context.report(Finding::note, file->place, "{} is twice as wide as high, so it is read as lat-long",
                       file->text());
      else
        throw Error(file->place, "{} is {}x{}; expected a square equal-area map, or a lat-long one twice as wide",
                    file->text(), map.width, map.height);
    }
    if (p.has("illuminance")) light.scale *= factor_for("illuminance", light.map ? nominal_illuminance(light) : pi);
    return light;
  }
};

}  // namespace

Emission AreaLight::over(double area) const {
  if (power == 0) return emission;
  const double nominal = pi * area * (emission.two_sided ? 2 : 1);
  return {emission.radiance * static_cast<float>(nominal > 0 ? power / nominal : 0), emission.two_sided};
}

std::optional<AreaLight> read_area_light(std::string_view kind, const Parameters& parameters, Context& context,
                                         Colors& colors) {
  if (kind.empty()) return {};
  if (kind != "diffuse" && kind != "area")
    context.unsupported(parameters.place, "AreaLightSource {:?}, drawn as diffuse", kind);
  if (!parameters.text("filename", "").empty())
    context.unsupported(parameters.place, "image on an area light, drawn as white");
  const AreaLight light{{LightReader{parameters, context, colors}.scaled("L"), parameters.boolean("twosided", false)},
                        std::max(parameters.number("power", 0), 0.f)};
  parameters.ignore({"nsamples", "samples"});
  context.report_unused(parameters, "AreaLightSource", kind);
  if (light.emission.radiance == Rgb{0, 0, 0}) return {};
  return light;
}

void add_light(std::string_view kind, const Parameters& parameters, const Transform& world_from_light, Context& context,
               Colors& colors) {
  const bool supported = is_one_of(kind, {"point", "distant", "infinite", "exinfinite"});
  const bool like_a_point = is_one_of(kind, {"point", "spot", "goniometric", "projection"});
  if (!supported) {
    context.unsupported(parameters.place, "LightSource {:?}, {}", kind, like_a_point ? "drawn as a point" : "left out");
    if (!like_a_point) return;
  }
  LightReader reader{parameters, context, colors};
  const Light light = like_a_point        ? reader.point(world_from_light)
                      : kind == "distant" ? reader.distant(world_from_light)
                                          : reader.infinite(world_from_light);
  parameters.ignore({"nsamples", "samples"});
  if (supported) context.report_unused(parameters, "LightSource", kind);
  context.send(parameters.place, [&](SceneSink& sink) { sink.add_light(light); });
}

}  // namespace motu::pbrt
