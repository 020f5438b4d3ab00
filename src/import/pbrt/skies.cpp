// `LightSource "infinite"`.
#include <cmath>
#include <numbers>

#include "import/pbrt/light_reader.h"

namespace motu::pbrt {
namespace {

using SkyMapping = EnvironmentLight::Mapping;

/// What pbrt-v4 divides "illuminance" by: half of the map's illuminance on a surface that faces +z.
double nominal_illuminance(const EnvironmentLight& light) {
  using std::numbers::pi;
  const auto facing_up = [&](const Rgb& color, const Vector2<double>& place) {
    // The cosine, times the texel's solid angle over the mean one.
    const double radius = std::abs(2 * place.x - 1) + std::abs(2 * place.y - 1);
    const double weight =
        light.mapping == SkyMapping::equal_area ? 1 - radius * radius : std::sin(2 * pi * place.y) * pi / 4;
    return weight > 0 ? weight * luminance(color) : 0;
  };
  return 2 * pi * LightImage{light.map, light.encoding}.mean(facing_up);
}

/// Gives a sky the encoding and mapping that suit its map.
void fit_to_map(EnvironmentLight& light, const Parameter& file) {
  const LightImage map = LightImage::as_in_v4(light.map);
  light.encoding = map.encoding;
  light.mapping = is_lat_long(map, file) ? SkyMapping::lat_long : SkyMapping::equal_area;
}

/// Its corners are in the world, whatever the light's transform.
Portal read_portal(const Parameter& parameter, Context& context) {
  const std::span<const float> numbers = parameter.numbers(12);
  const auto corner = [&](int i) { return Vec3d{numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]}; };
  const Vec3d first = corner(0), across = corner(3) - first, down = corner(1) - first, diagonal = corner(2) - first;
  const Vec3d normal = cross(across, down);
  if (!(length(normal) > 0))
    throw Error(parameter.place, "\"portal\" has no area; expected the four corners of a rectangle, in order");
  if (length(diagonal - across - down) > 0.01 * length(diagonal))
    context.report(Finding::fallback, parameter.place,
                   "the portal is not a rectangle, so the one between its first and third corners is used");
  const Vec3d shares = Matrix3<double>{across, down, normal}.inverse() * diagonal;
  if (!(shares.x > 0 && shares.y > 0))
    throw Error(parameter.place, "the sides of \"portal\" cross; expected the four corners of a rectangle, in order");
  return {first, across * shares.x, down * shares.y};
}

/// What `Colors::emission` has divided a spectrum by.
double own_luminance(const Parameter* color, Colors& colors) {
  if (color && color->type == type::blackbody && color->size() == 1)
    return xyz_of(blackbody_spectrum(color->number())).y;
  const Spectrum values = color && color->type == type::spectrum ? colors.spectrum(*color) : Spectrum{};
  return values ? std::max(xyz_of(values).y, 0.) : 1;
}

}  // namespace

bool is_lat_long(const LightImage& map, const Parameter& file) {
  if (!map.is_square() && !map.is_panorama())
    throw Error(file.place, "{} is {}x{}; expected a square equal-area map, or a lat-long one twice as wide",
                file.text(), map.image->width, map.image->height);
  return !map.is_square();
}

Light LightReader::infinite(const Transform& world_from_light) const {
  EnvironmentLight light{.scale = scaled("L"), .world_from_light = world_from_light.linear};
  if (const Parameter* corners = context.v3() ? nullptr : p.find("portal", type::triple))
    light.portal = read_portal(*corners, context);
  const bool smooth = p.boolean("smooth", false);
  const Parameter* file = image_file();
  if (file) light.map = context.image(*file);

  if (light.map && has_v3_image()) {  // v3 takes any sky as lat-long, and even an 8-bit one as linear.
    if (!smooth) light.map = resampled_as_in_v3(light.map, false);
  } else if (light.map) {
    fit_to_map(light, *file);
    if (light.mapping == SkyMapping::lat_long)
      context.report(Finding::note, file->place, "{} is twice as wide as high, so it is read as lat-long",
                     file->text());
    light.nearest = light.mapping == SkyMapping::equal_area && !smooth;
    if (light.portal) light.scale = scale();  // v4 then takes no notice of "L".
  }

  if (light.portal && !file) {
    // v4 makes a map of one texel, at the pole, from the spectrum as it is.
    const Parameter* color = p.find("L", type::color);
    const double own = own_luminance(color, colors);
    light.scale *= static_cast<float>(own);
    light.scale *=
        factor_for("illuminance", 2 * std::numbers::pi * own * (color ? luminance(colors.emission(*color)) : 1));
  } else {
    light.scale *= factor_for("illuminance", [&] { return light.map ? nominal_illuminance(light) : std::numbers::pi; });
  }
  return light;
}

std::optional<EnvironmentLight> LightReader::backdrop(const Transform& world_from_light) const {
  const Parameter *file = p.find("backdrop", type::string), *scale = p.find("backdropscale", type::color);
  if (!file && !scale) return {};
  EnvironmentLight light{.world_from_light = world_from_light.linear,
                         .controls = {.visibility = {.bounce = false}, .channels = 0}};
  if (scale) light.scale = colors.emission(*scale);
  if (file) light.map = context.image(*file);
  if (light.map) fit_to_map(light, *file);
  return light;
}

}  // namespace motu::pbrt
