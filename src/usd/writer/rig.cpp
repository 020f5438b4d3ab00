#include "usd/writer/rig.h"

#include <numbers>

#include "demo/pbrt/options.h"
#include "demo/release.h"
#include "usd/writer/materials.h"

namespace motu::usd_out {

using namespace pxr;

namespace {

Prim define_light(const Prim& lights, const char* type, const std::string& name, const Rgb& radiance,
                  const Transform& world_from_light) {
  const auto [color, exposure] = demo::exposed(radiance);
  return lights.define(type, name)
      .set("inputs:color", SdfValueTypeNames->Color3f, to_usd(color))
      .set_float("inputs:exposure", exposure)
      .place(world_from_light);
}

void define_sky(const Prim& lights, const EnvironmentLight& sky, const std::filesystem::path& top_folder) {
  const bool is_backdrop = sky.controls.channels == 0;
  const std::filesystem::path map = is_backdrop ? "textures/islandsunVIS.png" : "textures/islandsun.exr";
  const Prim dome = define_light(lights, "DomeLight", is_backdrop ? "sky_dome_cam_llc" : "sky_dome_env_llc", sky.scale,
                                 demo::world_from_dome(sky));
  dome.set_asset("inputs:texture:file", ".." / map);
  dome.set("inputs:texture:format", SdfValueTypeNames->Token, TfToken("latlong"));
  const std::filesystem::path path = top_folder.parent_path() / map;
  pbrt_out::create_folder(path.parent_path());
  if (!is_backdrop) return write_exr(path, *sky.map, sky.encoding);
  require(sky.map->type == TexelType::u8 && sky.encoding.curve == Encoding::Curve::srgb, "backdrop but one in sRGB");
  pbrt_out::write_png(path, *sky.map);
  dome.relate("collection:lightLink:excludes", {lights.path().GetParentPath()});
}

void define_camera(const Prim& cameras, const Camera& camera, double aspect) {
  const auto& [axes, eye] = camera.world_from_camera;
  require(!camera.window && camera.later_keys.empty() && axes.determinant() < 0, "such cameras");
  // The lens and the film are measured in tenths of the stage's unit. The film is 36 mm wide.
  constexpr double aperture = 0.36, lens_unit = 0.1;
  const double degrees = pbrt_out::field_of_view(camera, Camera::FovAxis::horizontal, aspect);
  const double focal_length = aperture / 2 / std::tan(degrees * std::numbers::pi / 360);
  const Prim prim = cameras.define("Camera", identifier(camera.name));
  prim.place({{axes.x, axes.y, -axes.z}, eye});
  prim.set_float("focalLength", focal_length).set_float("focusDistance", camera.focus_distance);
  prim.set_float("horizontalAperture", aperture).set_float("verticalAperture", aperture / aspect);
  if (camera.lens_radius > 0) prim.set_float("fStop", focal_length * lens_unit / (2 * camera.lens_radius));
  prim.set("clippingRange", SdfValueTypeNames->Float2, GfVec2f(0.01f, 1e6f));
  prim.set("shutter:open", SdfValueTypeNames->Double, camera.shutter_open);
  prim.set("shutter:close", SdfValueTypeNames->Double, camera.shutter_close);
}

void define_settings(const Layer& island, const SceneSettings& settings, const SdfPath& camera) {
  const RenderSettings& render = settings.render;
  const Prim scope = island.top().define("Scope", "Render");
  const Prim product = scope.define("RenderProduct", "picture"), color = scope.define("RenderVar", "color");
  color.set("sourceName", SdfValueTypeNames->String, std::string("color"), SdfVariabilityUniform);
  product.set("productName", SdfValueTypeNames->Token, TfToken(settings.output)).relate("orderedVars", {color.path()});

  const Prim prim = scope.define("RenderSettings", "settings");
  prim.relate("camera", {camera}).relate("products", {product.path()});
  prim.set("resolution", SdfValueTypeNames->Int2, GfVec2i(render.width, render.height), SdfVariabilityUniform);
  prim.set("motu:samplesPerPixel", SdfValueTypeNames->Int, render.samples_per_pixel);
  prim.set("motu:maxDepth", SdfValueTypeNames->Int, render.max_depth);
  island.set_metadata("renderSettingsPrimPath", VtValue(prim.path().GetString()));
}

}  // namespace

void Rig::add_sky(const Light& light) {
  const auto* const sky = std::get_if<EnvironmentLight>(&light);
  require(sky && sky->map && sky->mapping == EnvironmentLight::Mapping::lat_long,
          "lights but lat-long domes and lamps");
  skies_.push_back(*sky);
}

void Rig::add_key_light(const Mesh& mesh, const Transform& world_from_mesh, const Appearance& appearance) {
  const std::optional<Vec2f> size = demo::key_light_size(mesh, appearance);
  require(size.has_value(), "lamps but hidden, one-sided rectangles");
  key_lights_.push_back({identifier(appearance.name), *size, world_from_mesh, *appearance.emission});
}

void Rig::link(const SdfPath& prim, LightChannels channels) {
  require(channels & default_channels, "instances that the usual lights pass by");
  links_.emplace(prim, channels);
}

void Rig::define_key_light(const Prim& lights, const KeyLight& light) const {
  const Prim prim = define_light(lights, "RectLight", light.name, light.emission.radiance, light.world_from_light);
  prim.set_float("inputs:width", light.size.x).set_float("inputs:height", light.size.y);
  prim.set("primvars:motu:visibility:bounce", SdfValueTypeNames->Bool, false);
  const LightChannels channels = light.emission.controls.channels;
  if (channels & default_channels) return;
  SdfPathVector lit;
  for (const auto& [path, lit_by] : links_)
    if (lit_by & channels) lit.push_back(path);
  prim.set("collection:lightLink:includeRoot", SdfValueTypeNames->Bool, false, SdfVariabilityUniform);
  prim.relate("collection:lightLink:includes", lit);
}

void Rig::define_in(const Layer& island, const SceneSettings& settings, const std::filesystem::path& top_folder) const {
  const Prim lights = island.root().define("Xform", "lights"), cameras = island.root().define("Xform", "cam");
  for (const EnvironmentLight& sky : skies_) define_sky(lights, sky, top_folder);
  for (const KeyLight& light : key_lights_) define_key_light(lights, light);
  const double aspect = static_cast<double>(settings.render.width) / settings.render.height;
  for (const Camera& camera : settings.cameras) define_camera(cameras, camera, aspect);
  define_settings(island, settings, cameras.path().AppendChild(TfToken(identifier(settings.render.camera.name))));
}

}  // namespace motu::usd_out
