#include "usd/lights/translator.h"

#include <pxr/base/tf/stringUtils.h>
#include <pxr/usd/sdf/path.h>
#include <pxr/usd/usdLux/blackbody.h>

#include <numbers>

#include "usd/lights/dome_maps.h"
#include "usd/lights/lamp_shapes.h"
#include "usd/lights/light_files.h"
#include "usd/lights/ray_visibility.h"

namespace motu::usd {
namespace {

/// The schema wants 6500 K to be white, which USD's function misses by 4%. That tint is faded out around there.
Rgb blackbody_color(float kelvins) {
  const Rgb own = from_usd(UsdLuxBlackbodyTemperatureAsRgb(kelvins));
  const Rgb tint = from_usd(UsdLuxBlackbodyTemperatureAsRgb(6500));
  const float nearness = std::max(1 - std::abs(kelvins - 6500) / 1500, 0.f);
  return own / (tint * nearness + Rgb{1, 1, 1} * (1 - nearness));
}

Rgb times(const Rgb& color, double factor) {
  const Vec3d product = color.as<double>() * factor;
  if (!(length(product) <= 1e18))
    throw Error("its brightness comes to ({:g}, {:g}, {:g}); expected at most 1e18", product.x, product.y, product.z);
  return product.as<float>();
}

/// One light's translation. Its functions throw `Error` at a bad value.
class LightReader {
 public:
  LightReader(const LightPrim& light, LightFiles& files, const LightTranslator::AddTexture& add_texture,
              Diagnostics& diagnostics)
      : light_(light),
        inputs_(light.parameters),
        files_(files),
        where_{light.path},
        request_{where_, add_texture, diagnostics} {}

  void report(Finding kind, const std::string& message) const { request_.diagnostics.report(kind, where_, message); }

  TranslatedLight any_light() const {
    const std::string type = TfStringToLower(light_.type.GetString());
    if (type == "domelight" || type == "domelight_1") return dome();
    if (type == "distantlight") return distant();
    if (type == "spherelight") return sphere();
    if (type == "disklight") return area_light({Disk{size("radius", 0.5)}});
    if (type == "rectlight") {
      return area_light({rect_lamp(size("width", 1), size("height", 1)),
                         {.texture = files_.picture(inputs_.asset("texture:file"), request_).texture}});
    }
    if (type == "cylinderlight") {
      const double length = size("length", 1), radius = size("radius", 0.5);
      return area_light({cylinder_lamp(radius == 0 && is_normalised() ? length * 1e-4 : radius, length)});
    }
    if (type == "portallight") {
      report(Finding::note, "a PortalLight only guides sampling, and is not used");
    } else {
      report(Finding::unsupported, fmt::format("a light of the type \"{}\" was left out", light_.type.GetString()));
    }
    return {};
  }

  void make_emit(const std::function<double()>& area, const std::function<MaterialId()>& black,
                 Appearance& appearance) const {
    const double size = is_normalised() ? area() : 1;
    Emission emission = shaped_emission({}, size > 0 ? 1 / size : 0);
    Matrix3<float>& beam = emission.shaping.parent_from_beam;
    beam = light_.world_from_light.linear.as<float>() * beam;
    emission.two_sided = inputs_.flag("doubleSided").value_or(false);

    const std::string mode = inputs_.text("materialSyncMode", "materialGlowTintsLight");
    if (mode == "noMaterialResponse") {
      appearance.material = black();
      appearance.color = TextureId::none;
      appearance.alpha = {1};
    } else if (const std::optional<Emission>& glow = appearance.emission) {
      const bool tints = mode == "materialGlowTintsLight";
      if (!tints || emission.radiance != Rgb{1, 1, 1})
        report(Finding::fallback, "a mesh light looks as bright as its light, and not as its material's glow");
      if (tints) {
        emission.radiance = times(emission.radiance * glow->radiance, 1);
        emission.texture = glow->texture;
        emission.two_sided |= glow->two_sided;
      }
    }
    appearance.emission = emission;
  }

 private:
  double size(const char* name, double otherwise) const { return inputs_.number(name, otherwise, 0, 1e12); }
  bool is_normalised() const { return inputs_.flag("normalize").value_or(false); }

  Visibility visibility(const Visibility& otherwise) const {
    return ray_visibility(
        [&](const TfToken& name) { return light_.parameters(TfToken("primvars:" + name.GetString())); }, otherwise);
  }

  /// The schema's L, times `factor`, before `normalize` and shaping.
  Rgb radiance(double factor = 1, double default_intensity = 1) const {
    Rgb color = inputs_.color("color", {1, 1, 1});
    if (inputs_.flag("enableColorTemperature").value_or(false))
      color *= blackbody_color(static_cast<float>(inputs_.number("colorTemperature", 6500)));
    const double response = std::max(inputs_.number("diffuse", 1, 0), inputs_.number("specular", 1, 0));
    return times(color, factor * (response > 0 ? response : 1) * inputs_.number("intensity", default_intensity, 0) *
                            std::exp2(inputs_.number("exposure", 0)));
  }

  LightControls controls(const Visibility& seen) const {
    LightControls controls{{seen.camera, inputs_.flag("shadow:enable").value_or(true), seen.bounce},
                           light_.links.channels};
    const double diffuse = inputs_.number("diffuse", 1, 0), specular = inputs_.number("specular", 1, 0);
    if (diffuse == 0 && specular == 0) {
      controls.channels = 0;
    } else if (diffuse != specular || (diffuse != 1 && seen.camera)) {
      report(Finding::unsupported,
             "a light's diffuse and specular multipliers cannot be set apart from each other or from what the camera "
             "sees; the greater scales all its light");
    }
    if (!inputs_.value("filters").GetWithDefault<SdfPathVector>().empty())
      report(Finding::unsupported, "a light's filters were left out");
    if (!controls.visibility.shadow) return controls;

    Shadows& shadows = controls.shadows;
    shadows.not_cast_by = light_.links.not_cast_by;
    const Rgb color = inputs_.color("shadow:color", {0, 0, 0});
    shadows.color = {std::min(color.x, 1.f), std::min(color.y, 1.f), std::min(color.z, 1.f)};
    if (const double distance = inputs_.number("shadow:distance", -1); distance >= 0) {
      shadows.distance = static_cast<float>(std::min(distance, 1e18));
      shadows.falloff = std::clamp(static_cast<float>(inputs_.number("shadow:falloff", -1)), 0.f, shadows.distance);
      if (shadows.falloff > 0) shadows.gamma = static_cast<float>(inputs_.number("shadow:falloffGamma", 1, 1e-5, 1e5));
    }
    return controls;
  }

  /// In the light's own space.
  Emission shaped_emission(const Visibility& seen, double factor) const {
    // The beam is along -z. As in hdEmbree, a profile's horizontal angles run from -x towards -y.
    Shaping shaping{.parent_from_beam = Matrix3<float>{} * -1.f,
                    .cone_degrees = static_cast<float>(std::clamp(inputs_.number("shaping:cone:angle", 180), 0., 180.)),
                    .softness = static_cast<float>(std::clamp(inputs_.number("shaping:cone:softness", 0), 0., 1.)),
                    .focus = static_cast<float>(std::clamp(inputs_.number("shaping:focus", 0), 0., 1e9)),
                    .focus_tint = times(inputs_.color("shaping:focusTint", {0, 0, 0}), 1)};
    const LightFiles::Contents profile =
        files_.profile(inputs_.asset("shaping:ies:file"), inputs_.number("shaping:ies:angleScale", 0), request_);
    shaping.profile = profile.texture;
    if (inputs_.flag("shaping:ies:normalize").value_or(false) && profile.mean_intensity > 0)
      factor /= profile.mean_intensity;
    return {.radiance = radiance(factor), .controls = controls(seen), .shaping = shaping};
  }

  /// As in other film renderers, it shows in reflections but hides nothing.
  Visibility lamp_visibility() const { return visibility({.camera = false, .shadow = false}); }

  TranslatedLight area_light(Lamp lamp) const {
    const double area = area_of(lamp, light_.world_from_light.linear);
    if (!(area > 0)) {
      report(Finding::note, "a light that has no area gives no light");
      return {};
    }
    const TextureId texture = lamp.emission.texture;
    lamp.visibility = lamp_visibility();
    lamp.emission = shaped_emission(lamp.visibility, is_normalised() ? 1 / area : 1);
    lamp.emission.texture = texture;
    lamp.emission.ghost = !lamp.visibility.shadow && lamp.visibility.any();
    return lamp;
  }

  TranslatedLight sphere() const {
    const double radius = size("radius", 0.5);
    const Visibility seen = lamp_visibility();
    const bool as_point = radius == 0 || (inputs_.flag("treatAsPoint").value_or(false) && !seen.camera);
    if (!as_point || (radius == 0 && !is_normalised())) return area_light({Sphere{radius}});
    if (light_.instanced) return area_light({Sphere{radius > 0 ? radius : 1e-3}});

    // From afar a ball shows a quarter of its area, over which this is the mean of the focus.
    const Transform& placement = light_.world_from_light;
    Emission emission = shaped_emission(seen, (is_normalised() ? 1 : area_of({Sphere{radius}}, placement.linear)) / 4);
    Shaping& shaping = emission.shaping;
    const float focused = 2 / (std::exchange(shaping.focus, 0.f) + 2);
    shaping.parent_from_beam = placement.linear.as<float>() * shaping.parent_from_beam;
    return PointLight{placement.translation,
                      emission.radiance * (shaping.focus_tint * (1 - focused) + Rgb{1, 1, 1} * focused),
                      emission.controls, shaping};
  }

  void note_unused_shaping() const {
    if (inputs_.number("shaping:focus", 0) > 0 || inputs_.number("shaping:cone:angle", 180) < 90 ||
        !inputs_.asset("shaping:ies:file").GetAssetPath().empty())
      report(Finding::note, "shaping has no effect on a dome or a distant light");
  }

  Light distant() const {
    note_unused_shaping();
    const double degrees = std::clamp(inputs_.number("angle", 0.53), 0., 360.);
    const double squared_sine = std::pow(std::sin(degrees * std::numbers::pi / 360), 2);
    // What a radiance of 1 gives a surface that faces the light, and the schema's size factor. Both are over pi.
    const double facing = degrees > 180 ? 1 : squared_sine, size = degrees > 180 ? 2 - squared_sine : squared_sine;
    const double factor = facing == 0 ? 1 : is_normalised() ? facing / size : std::numbers::pi * facing;
    return DistantLight{light_.world_from_light.linear.z, radiance(factor, 50000),
                        controls(visibility({.camera = false})), static_cast<float>(degrees)};
  }

  Light dome() const {
    note_unused_shaping();
    const Transform offset = from_usd(inputs_.value("domeOffset").GetWithDefault(GfMatrix4d(1)));
    const bool is_backdrop = light_.links.channels == 0;
    EnvironmentLight sky{
        .scale = radiance(),
        .map =
            files_.dome_map(inputs_.asset("texture:file"), inputs_.text("texture:format", "automatic"), request_).map,
        .world_from_light = light_.world_from_light.linear * offset.linear * dome_from_map,
        .controls = controls(visibility({.camera = is_backdrop || !light_.has_backdrop}))};
    if (sky.map) sky.encoding = light_texture_encoding(sky.map->type);
    return sky;
  }

  const LightPrim& light_;
  Parameters inputs_;
  LightFiles& files_;
  Location where_;
  LightFiles::Request request_;
};

}  // namespace

LightTranslator::LightTranslator(InputLog& log) : files_(std::make_unique<LightFiles>(log)) {}
LightTranslator::~LightTranslator() = default;

TranslatedLight LightTranslator::translate(const LightPrim& light, const AddTexture& add_texture,
                                           Diagnostics& diagnostics) {
  const LightReader reader(light, *files_, add_texture, diagnostics);
  try {
    if (!light.world_from_light.is_finite()) throw Error("its transform is not finite");
    return reader.any_light();
  } catch (const Error& error) {
    reader.report(Finding::unsupported, fmt::format("a light was left out: {}", error.what()));
    return {};
  }
}

void LightTranslator::make_emit(const LightPrim& light, const std::function<double()>& area,
                                const std::function<MaterialId()>& black, Appearance& appearance,
                                const AddTexture& add_texture, Diagnostics& diagnostics) {
  const LightReader reader(light, *files_, add_texture, diagnostics);
  try {
    reader.make_emit(area, black, appearance);
  } catch (const Error& error) {
    reader.report(Finding::unsupported, fmt::format("a mesh's light was left out: {}", error.what()));
  }
}

std::array<Light, 2> default_lights(const Transform& world_from_camera) {
  const LightControls unseen{{.camera = false}};
  // Together they bring a white surface that faces the camera to 1.
  return {DistantLight{-world_from_camera.linear.z, Rgb{0.7f, 0.7f, 0.7f} * std::numbers::pi_v<float>, unseen},
          EnvironmentLight{.scale = {0.3f, 0.3f, 0.3f}, .controls = unseen}};
}

}  // namespace motu::usd
