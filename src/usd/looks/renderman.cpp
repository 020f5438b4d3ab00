// The RenderMan shaders that the Moana island is made of, and Storm's Ptex node.
#include "usd/looks/shaders.h"

namespace motu::usd::looks {
namespace {

/// RenderMan's outputs are "resultRGB", "resultR" and so on.
Value select_result(const Value& value, std::string_view output) {
  const std::size_t channel =
      output.size() == 7 ? std::string_view("RGBA").find(output.back()) : std::string_view::npos;
  return select_output(value, channel == std::string_view::npos ? "" : std::string_view("rgba").substr(channel, 1));
}

/// A mesh with no map names no file, and then takes `otherwise`.
Output read_ptex(const Shader& shader, const std::string& file, const Encoding& encoding, const Output& otherwise) {
  Network& network = shader.network;
  network.is_repeated = true;
  const std::optional<PtexHeader> header =
      file.empty() ? std::nullopt : network.files.ptex(file, network.findings, shader.where());
  if (!header) return otherwise;
  const PtexFormat& format = header->format;
  TextureGraph::Facts facts{.is_grey = format.channels - (format.alpha_channel >= 0 ? 1 : 0) < 3, .ptex = header};
  if (otherwise && otherwise->rgb.is_constant()) facts.stand_in = otherwise->rgb.offset;
  Value value{network.graph.add(PtexTexture{.file = file, .encoding = encoding}, facts)};
  if (format.alpha_channel >= 0)
    value.alpha = network.graph.add(PtexTexture{.file = file, .channel = format.alpha_channel},
                                    {.is_grey = true, .ptex = header});
  return value;
}

void require_default(const Shader& shader, const char* name, const Signal& usual) {
  if (const Signal value = shader.signal(name, usual); !value.is_constant() || value.offset != usual.offset)
    throw Untranslatable(fmt::format("the input {:?} of {:?}", name, shader.id()));
}

Output pxr_ptexture(const Shader& shader) {
  require_default(shader, "firstChannel", 0);
  Output missing = shader.input("missingColor");
  if (missing) missing->alpha = shader.scalar("missingAlpha", 1);
  const Encoding encoding{shader.number("linearize", 0) != 0 ? Encoding::Curve::srgb : Encoding::Curve::linear};
  Output texel = read_ptex(shader, shader.file("filename"), encoding, missing);
  if (texel && !texel->rgb.is_constant())
    texel->rgb = texel->rgb * shader.signal("colorScale", 1) + shader.signal("colorOffset", 0);
  return texel;
}

/// The node does not say how its file is encoded. The island's colours have a gamma of 2.2, and its heights none.
Output storm_ptex(const Shader& shader, std::string_view output) {
  const bool is_color = output.size() != 1;
  const Output texel = read_ptex(shader, shader.file("file"), {}, shader.input("fallback"));
  if (!texel) return {};
  return select_output({power(texel->rgb, is_color ? 2.2f : 1), texel->alpha}, output);
}

Output color_correct(const Shader& shader) {
  for (const char* name : {"inputMin", "outputMin", "contrast", "clampOutput", "invertMask"})
    require_default(shader, name, 0);
  for (const char* name : {"inputMax", "outputMax", "mask", "mixMask"}) require_default(shader, name, 1);
  for (const char* name : {"bias", "gain"}) require_default(shader, name, 0.5f);
  require_default(shader, "hsv", Rgb{0, 1, 1});
  Output value = shader.input("inputRGB");
  if (!value) return {};
  value->rgb = power(value->rgb, 1 / shader.signal("gamma", 1));
  value->rgb = value->rgb * (shader.signal("rgbGain", 1) * std::exp2(shader.number("exposure", 0)));
  return value;
}

Output blend_layers(const Shader& shader) {
  constexpr float multiply = 18, normal = 19;
  const float operation = shader.number("operation", normal);
  if (operation != multiply && operation != normal)
    throw Untranslatable(fmt::format("the operation {} of \"PxrBlend\"", operation));
  const Output top = shader.input("topRGB"), bottom = shader.input("bottomRGB");
  if (!top || !bottom) return top ? top : bottom;
  return Value{blend(bottom->rgb, operation == multiply ? top->rgb * bottom->rgb : top->rgb, shader.scalar("topA", 1))};
}

Output displacement_transform(const Shader& shader) {
  const Output given = shader.input("dispScalar");
  if (!given) return {};
  const Signal stored = given->channel(0);
  const float mode = shader.number("dispRemapMode", 0), centre = shader.number("dispCenter", 0.5f);
  if (mode == 0) return Value{stored};
  if (mode == 1) return Value{stored - centre};
  // From 0 through the centre to 1, it goes from minus the depth through 0 to the height.
  const Signal above = shader.scalar("dispHeight", 1) / (1 - centre);
  const Signal below = centre > 0 ? shader.scalar("dispDepth", 1) / centre : above;
  return Value{(stored - centre) * above + minimum(stored - centre, 0) * (below - above)};
}

/// Under RenderMan's name for it, or the one that the island's materials give it.
Signal disney_input(const Shader& shader, const char* name, const char* alias, float otherwise) {
  const Output value = shader.input(name);
  return value ? value->channel(0) : shader.scalar(alias, otherwise);
}

}  // namespace

Output renderman_pattern(const Shader& shader, std::string_view output) {
  static const std::map<std::string, Output (*)(const Shader&)> patterns{{"PxrPtexture", pxr_ptexture},
                                                                         {"PxrColorCorrect", color_correct},
                                                                         {"PxrBlend", blend_layers},
                                                                         {"PxrDispTransform", displacement_transform}};
  if (shader.id() == "HwPtexTexture_1") return storm_ptex(shader, output);
  const auto pattern = patterns.find(shader.id());
  if (pattern == patterns.end()) refuse_shader(shader);
  const Output value = pattern->second(shader);
  return value ? Output(select_result(*value, output)) : std::nullopt;
}

Surface disney_surface(const Shader& shader) {
  shader.network.is_repeated = true;
  const Output refraction = shader.input("refractionGain");
  const Signal transmission = disney_input(shader, "specTrans", "specularTransmission", 0);
  Surface surface{.color = shader.color("baseColor", 0.5f),
                  .metallic = shader.scalar("metallic", 0),
                  .eta = read_index(shader, "ior"),
                  .roughness = shader.scalar("roughness", 0.5f),
                  .specular_tint = shader.scalar("specularTint", 0),
                  .anisotropic = shader.scalar("anisotropic", 0),
                  .sheen = shader.scalar("sheen", 0),
                  .sheen_tint = shader.scalar("sheenTint", 0.5f),
                  .clearcoat = shader.scalar("clearcoat", 0),
                  .clearcoat_gloss = shader.scalar("clearcoatGloss", 1),
                  .specular_transmission = refraction ? maximum(transmission, refraction->channel(0)) : transmission,
                  .flatness = shader.scalar("flatness", 0),
                  .diffuse_transmission = disney_input(shader, "diffTrans", "diffuseTransmission", 0) / 2,
                  .presence = disney_input(shader, "presence", "alpha", 1),
                  .emission = shader.color("emitColor", 0),
                  .thin = !disney_input(shader, "isThin", "thinSurface", 0).is(0),
                  .plain_lobes = false};
  // No ray can hit the sun, so only shadow rays can bring its light to the sea floor.
  surface.passes_shadows = refraction ? !refraction->rgb.is(0) : !surface.thin && !transmission.is(0);
  if (const Signal strength = shader.scalar("specReflectScale", 1); !strength.is(1))
    surface.specular_color = strength * head_on_reflectance(surface.eta);
  if (!surface.thin && !shader.scalar("subsurface", 0).is(0))
    shader.report(Finding::fallback, "the principled material has no \"subsurface\", so it is drawn as diffuse");
  if (shader.is_connected("bumpNormal")) shader.input("bumpNormal");  // No node that makes one is understood.
  return surface;
}

}  // namespace motu::usd::looks
