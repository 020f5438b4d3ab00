// The UsdPreviewSurface specification, with the defaults of its shaderDefs.usda.
#include "usd/looks/shaders.h"

namespace motu::usd::looks {
namespace {

Output uv_texture(const Shader& shader, std::string_view output) {
  // MaterialX's form of the node repeats by default. So does one with no `st`, for which the mesh's uvs only stand in:
  // they must not lead outside the image.
  const bool repeats = shader.id().starts_with("ND_") || !shader.is_connected("st");
  const auto usual_wrap = repeats ? std::optional(ImageTexture::Wrap::repeat) : std::nullopt;
  const Output fallback = shader.input("fallback");
  ImageReading reading{.file = shader.file("file"),
                       .coordinates = shader.coordinates("st"),
                       .wrap_u = read_wrap(shader, "wrapS", usual_wrap),
                       .wrap_v = read_wrap(shader, "wrapT", usual_wrap)};
  if (fallback && fallback->rgb.is_constant() && fallback->alpha.is_constant()) reading.outside = *fallback;
  const std::string stated = shader.text("sourceColorSpace", "auto");
  reading.space = find_color_space(stated);
  if (!reading.space && stated != "auto" && !stated.empty())
    shader.report(Finding::fallback,
                  fmt::format("\"sourceColorSpace\" is {:?}; expected raw, sRGB or auto, so it is auto", stated));
  if (!reading.space) reading.space = shader.color_space("file");

  Output texel = reading.file.empty() ? fallback.value_or(Value{}) : read_image_node(shader, reading);
  if (!texel) texel = fallback;
  if (!texel) return {};
  const Value scale = shader.input("scale").value_or(Value{1, 1}), bias = shader.input("bias").value_or(Value{0, 0});
  return select_output({texel->rgb * scale.rgb + bias.rgb, texel->alpha * scale.alpha + bias.alpha}, output);
}

Output primvar_reader(const Shader& shader, std::string_view type) {
  const std::string name = shader.text("varname");
  if (type == "float2" || type == "vector2")
    return Value{Signal::coordinates(pxr::TfToken(name.empty() ? "st" : name))};
  if (type == "string" || type.starts_with("matrix")) refuse_shader(shader);
  if (const std::optional<Signal> found = name.empty() ? std::nullopt : shader.network.primvar(pxr::TfToken(name)))
    return Value{*found};
  return shader.input("fallback").value_or(Value{0, 0});
}

/// A normal map's x and y run along its own axes, wherever a transform has put them.
Signal along_uv_set(const Signal& normal, const TextureGraph& graph) {
  const UvMapping mapping = graph.mapping_of(normal).value_or(UvMapping{});
  const Matrix3<float> st_from_uv{{mapping.scale.x, mapping.shear.y, 0}, {mapping.shear.x, mapping.scale.y, 0}};
  if (!std::isnormal(st_from_uv.determinant())) return normal;
  const Matrix3<float> axes = st_from_uv.inverse();
  const auto unit = [](const Vec3f& v) { return Vec3f{v.x / length(v), v.y / length(v), 0}; };
  return normal.transformed({unit(axes.x), unit(axes.y)});
}

void apply_opacity(const Shader& shader, Surface& surface) {
  const Signal opacity = shader.scalar("opacity", 1);
  const Signal threshold = shader.scalar("opacityThreshold", 0);
  const bool by_number = shader.id().starts_with("ND_");
  if (!threshold.is_constant() || threshold.offset.x > 0) {
    surface.presence = at_least(opacity, threshold);
  } else if (by_number ? shader.number("opacityMode", 0) == 1 : shader.text("opacityMode") == "presence") {
    surface.presence = opacity;
  } else if (!opacity.is_constant() || opacity.offset.x < 1) {
    // The highlights stay. What is under them gives way to a clear sheet, which is the dielectric's share of the rest.
    surface.metallic = surface.metallic * opacity;
    surface.specular_transmission = (1 - opacity) / (1 - surface.metallic);
    surface.thin = surface.clear_transmission = surface.passes_shadows = true;
  }
}

}  // namespace

Output preview_pattern(const Shader& shader, std::string_view id, std::string_view output) {
  if (id.starts_with("UsdUVTexture")) return uv_texture(shader, output);
  if (constexpr std::string_view reader = "UsdPrimvarReader_"; id.starts_with(reader))
    return primvar_reader(shader, id.substr(reader.size()));
  if (id != "UsdTransform2d") refuse_shader(shader);
  const Signal scaled = shader.coordinates("in") * shader.signal("scale", 1);
  return Value{turned(scaled, shader.number("rotation", 0)) + shader.signal("translation", 0)};
}

Surface preview_surface(const Shader& shader) {
  Surface surface{.color = shader.color("diffuseColor", 0.18f),
                  .eta = read_index(shader, "ior"),
                  .roughness = shader.scalar("roughness", 0.5f),
                  .clearcoat = shader.scalar("clearcoat", 0),
                  .emission = shader.color("emissiveColor", 0)};
  if (shader.number("useSpecularWorkflow", 0) != 0) {
    surface.specular_color = shader.color("specularColor", 0);
  } else {
    surface.metallic = shader.scalar("metallic", 0);
  }
  if (!surface.clearcoat.is(0)) surface.clearcoat_gloss = 1 - shader.scalar("clearcoatRoughness", 0.01f);
  if (const Output normal = shader.input("normal")) surface.normal = along_uv_set(normal->rgb, shader.network.graph);
  apply_opacity(shader, surface);
  return surface;
}

}  // namespace motu::usd::looks
