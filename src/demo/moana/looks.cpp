#include "demo/moana/looks.h"

#include "demo/release.h"

namespace motu::moana_out {
namespace {

Members light_members(std::string_view type, const Rgb& radiance, const Transform& transform, LightChannels channels) {
  const auto [color, exposure] = demo::exposed(radiance);
  Members members;
  members.add_text("type", type).add("color", color_text(color));
  members.add_number("exposure", exposure).add("translationMatrix", matrix_text(transform));
  if (channels != default_channels) members.add_object("motu", Members().add_number("channels", channels));
  return members;
}

}  // namespace

Members material_members(const Material& material) {
  const auto* const m = std::get_if<PrincipledMaterial>(&material);
  require(m && m->color.texture == TextureId::none, "materials but principled ones with constant inputs");
  Members members;
  members.add_text("type", m->thin ? "thin" : "solid").add("baseColor", color_text(m->color.value));
  const std::pair<const char*, FloatInput> inputs[] = {
      {"metallic", m->metallic},
      {"roughness", m->roughness},
      {"ior", m->eta},
      {"specularTint", m->specular_tint},
      {"anisotropic", m->anisotropic},
      {"sheen", m->sheen},
      {"sheenTint", m->sheen_tint},
      {"clearcoat", m->clearcoat},
      {"clearcoatGloss", m->clearcoat_gloss},
      {"specTrans", m->specular_transmission},
      {"refractive", m->passes_shadows ? m->specular_transmission : FloatInput{}},
      {"diffTrans", {2 * m->diffuse_transmission.value, m->diffuse_transmission.texture}},
      {"flatness", m->flatness}};
  for (const auto& [key, input] : inputs) {
    require(input.texture == TextureId::none, "textures but for colour");
    members.add_number(key, input.value);
  }
  return members.add("scatterDistance", "[0, 0, 0]").add_text("displacementMap", "");
}

Members quad_light_members(const Mesh& mesh, const Transform& world_from_mesh, const Appearance& appearance) {
  const std::optional<Vec2f> size = demo::key_light_size(mesh, appearance);
  require(size.has_value(), "lamps but hidden, one-sided rectangles");
  return light_members("quad", appearance.emission->radiance, world_from_mesh, appearance.emission->controls.channels)
      .add_number("width", size->x)
      .add_number("height", size->y);
}

Members write_dome(const std::filesystem::path& folder, std::span<const EnvironmentLight> skies) {
  const EnvironmentLight &dome = skies.front(), &backdrop = skies.back();
  require(dome.map && dome.mapping == EnvironmentLight::Mapping::lat_long && skies.size() <= 2,
          "skies but one lat-long dome");
  Members members = light_members("dome", dome.scale, demo::world_from_dome(dome), dome.controls.channels);
  pbrt_out::create_folder(folder / "textures");
  write_linear_image(folder / "textures/islandsun.pfm", *dome.map, dome.encoding);
  members.add_text("map", "island/textures/islandsun.pfm");
  if (skies.size() == 1) return members;

  require(backdrop.controls.channels == 0 && backdrop.map && backdrop.map->type == TexelType::u8 &&
              backdrop.scale == dome.scale && backdrop.world_from_light == dome.world_from_light,
          "second sky but an 8-bit backdrop of the first");
  pbrt_out::write_png(folder / "textures/islandsunVIS.png", *backdrop.map);
  return members.add_text("envmapCamera", "island/textures/islandsunVIS.png");
}

void write_linear_image(const std::filesystem::path& path, const Image& image, const Encoding& encoding) {
  pbrt_out::write_pfm(path, image.width, image.height,
                      [&](int x, int y) { return pbrt_out::linear_color(image, encoding, x, y); });
}

}  // namespace motu::moana_out
