#include "demo/pbrt/lights.h"

#include <algorithm>
#include <cmath>

#include "demo/pbrt/words.h"
#include "math/sphere_maps.h"

namespace motu::pbrt_out {
namespace {

using Mapping = EnvironmentLight::Mapping;

std::string control_parameters(const LightControls& controls) {
  return visibility_parameters(controls.visibility) +
         (controls.channels == default_channels ? "" : channel_parameter("channels", controls.channels));
}

/// Whether the `backdrop` parameters of `dome` can say all that there is to say of `light`.
bool is_backdrop_of(const EnvironmentLight& dome, const Light& light) {
  const auto* const sky = std::get_if<EnvironmentLight>(&light);
  if (!sky || dome.controls.visibility.camera || sky->controls != LightControls{{.bounce = false}, 0}) return false;
  const Image* const map = sky->map.get();
  return !map || (map->type == TexelType::u8 && map->channels == 3 && sky->encoding.curve == Encoding::Curve::srgb &&
                  map->width == (sky->mapping == Mapping::lat_long ? 2 : 1) * map->height &&
                  sky->world_from_light == dome.world_from_light);
}

struct LightWriter {
  OutputFile& file;
  const Layout& layout;
  std::size_t number;

  void operator()(const PointLight& light) const {
    file.print(R"( LightSource "point"{}{})", parameter("point3 from", light.position),
               parameter("rgb I", light.intensity));
  }

  void operator()(const SpotLight& light) const {
    file.print(R"({} LightSource "spot"{}{}{})",
               transform_directives(Transform{light.world_from_light, light.position}),
               parameter("rgb I", light.intensity), parameter("float coneangle", light.outer_degrees),
               parameter("float conedeltaangle", light.outer_degrees - light.inner_degrees));
  }

  void operator()(const DistantLight& light) const {
    file.print(R"( LightSource "distant"{} "point3 to" [ 0 0 0 ]{})", parameter("point3 from", light.towards_light),
               parameter("rgb L", light.irradiance));
  }

  void operator()(const EnvironmentLight& light) const {
    file.print(R"({} LightSource "infinite")", transform_directives(Transform{light.world_from_light}));
    if (light.portal) {
      const auto& [corner, edge1, edge2] = *light.portal;
      file.write(parameter("point3 portal", corner, corner + edge2, corner + edge1 + edge2, corner + edge1));
    }
    if (!light.map) return file.write(parameter("rgb L", light.scale));
    const std::string part = fmt::format("sky-{}.pfm", number);
    file.print(R"( "string {}" {})", layout.v3() ? "mapname" : "filename", layout.quoted(part));

    const Image& map = *light.map;
    const auto texel = [&](int x, int y) { return linear_color(map, light.encoding, x, y) * light.scale; };
    if (layout.v3() || light.mapping == Mapping::equal_area)
      return write_pfm(layout.path_of(part), map.width, map.height, texel);
    // pbrt-v4 has only equal-area maps. One of this size has as many texels along the horizon.
    const int size = std::max(map.width / 2, 16);
    write_pfm(layout.path_of(part), size, size, [&](int x, int y) {
      const auto index = [](float share, int count) {
        return std::clamp(static_cast<int>(share * count), 0, count - 1);
      };
      Rgb sum{0, 0, 0};
      for (const float dy : {0.25f, 0.75f})
        for (const float dx : {0.25f, 0.75f}) {
          const Vec2f place = lat_long_from_direction(direction_from_equal_area({(x + dx) / size, (y + dy) / size}));
          sum += texel(index(place.x, map.width), index(place.y, map.height));
        }
      return sum / 4;
    });
  }

  std::string backdrop_parameters(const EnvironmentLight& backdrop) const {
    std::string scale = parameter("rgb backdropscale", backdrop.scale);
    if (!backdrop.map) return scale;
    const std::string part = fmt::format("sky-{}-backdrop.png", number);
    write_png(layout.path_of(part), *backdrop.map);
    return R"( "string backdrop" )" + layout.quoted(part) + scale;
  }
};

}  // namespace

void check(const Light& light, const Layout& layout) {
  if (const auto* const spot = std::get_if<SpotLight>(&light))
    layout.require(layout.v3() == (spot->falloff == SpotLight::Falloff::fourth_power),
                   "spot light that fades as in the other dialect");
  if (const auto* const point = std::get_if<PointLight>(&light))
    layout.require(!point->shaping.changes_light(), "shaped point lights");
  if (const auto* const sky = std::get_if<EnvironmentLight>(&light)) {
    layout.require(!(layout.v3() && sky->map && sky->mapping == Mapping::equal_area), "equal-area sky maps");
    layout.require(!(layout.v3() && sky->portal), "portals");
  }
}

void write_lights(OutputFile& file, std::span<const Light> lights, const Layout& layout) {
  for (std::size_t i = 0; i < lights.size(); ++i) {
    const LightWriter writer{file, layout, i};
    file.write("AttributeBegin\n ");
    std::visit(writer, lights[i]);
    LightControls controls = std::visit([](const auto& light) { return light.controls; }, lights[i]);
    std::string backdrop;
    const auto* const dome = std::get_if<EnvironmentLight>(&lights[i]);
    const std::string smooth = dome && dome->map && !dome->nearest ? flag(layout, "smooth", true) : "";
    if (dome && i + 1 < lights.size() && is_backdrop_of(*dome, lights[i + 1])) {
      backdrop = writer.backdrop_parameters(std::get<EnvironmentLight>(lights[++i]));
      controls.visibility.camera = true;  // It is the backdrop that hides it.
    }
    file.print("{}\nAttributeEnd\n", extension(control_parameters(controls).append(backdrop).append(smooth)));
  }
}

std::string area_light_directive(const Emission& emission, const Layout& layout, Textures& textures) {
  const std::string tint =
      emission.texture == TextureId::none ? "" : textures.color("tint", {.texture = emission.texture});
  return fmt::format("  AreaLightSource \"diffuse\"{}{}{}\n", parameter("rgb L", emission.radiance),
                     flag(layout, "twosided", emission.two_sided),
                     extension(control_parameters(emission.controls) + tint));
}

}  // namespace motu::pbrt_out
