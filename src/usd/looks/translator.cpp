#include "usd/looks/translator.h"

#include <pxr/imaging/hd/tokens.h>

#include <list>

#include "usd/looks/shaders.h"
#include "usd/values.h"

namespace motu::usd::looks {
namespace {

constexpr float lowest_index = 0.1f, highest_index = 10, no_bound = std::numeric_limits<float>::max();

bool is_preview(const Shader& shader) {
  return shader.id() == "UsdPreviewSurface" || shader.id() == "ND_UsdPreviewSurface_surfaceshader";
}

Surface read_surface(const Shader& shader) {
  if (is_preview(shader)) return preview_surface(shader);
  if (shader.id() == "PxrDisneyBsdf") return disney_surface(shader);
  if (shader.id().starts_with("ND_standard_surface_surfaceshader")) return standard_surface(shader);
  if (shader.id() == "ND_open_pbr_surface_surfaceshader") return open_pbr_surface(shader);
  refuse_shader(shader);
}

/// Along the normal, in the mesh's units.
Signal read_height(const Shader& shader) {
  const auto scaled = [&](const char* height, const char* scale) {
    const Signal factor = shader.scalar(scale, 1);
    return factor.is(0) ? factor : shader.scalar(height, 0) * factor;
  };
  if (is_preview(shader)) return shader.scalar("displacement", 0);
  if (shader.id() == "ND_displacement_float") return scaled("displacement", "scale");
  if (shader.id() != "PxrDisplace") refuse_shader(shader);
  if (shader.is_connected("dispVector")) throw Untranslatable("vector displacement");
  return shader.number("enabled", 1) != 0 ? scaled("dispScalar", "dispAmount") : 0;
}

Material material_of(const Surface& s, TextureGraph& graph) {
  Relief relief;
  if (s.normal && !(s.normal->is_constant() && s.normal->offset.x == 0 && s.normal->offset.y == 0))
    relief.normal_map = graph.texture(*s.normal * 0.5f + 0.5f);
  const bool has_no_gloss = s.specular_color ? s.specular_color->is(0) : s.eta.is(1);
  const bool has_other_lobes = !s.metallic.is(0) || !s.sheen.is(0) || !s.clearcoat.is(0) ||
                               !s.specular_transmission.is(0) || !s.diffuse_transmission.is(0);
  if (s.plain_lobes && has_no_gloss && !has_other_lobes)
    return DiffuseMaterial{.reflectance = graph.color(s.color), .relief = relief};

  PrincipledMaterial material{.color = graph.color(s.color),
                              .metallic = graph.number(s.metallic),
                              .eta = graph.number(s.eta, lowest_index, highest_index),
                              .roughness = graph.number(s.roughness),
                              .specular_tint = graph.number(s.specular_tint),
                              .anisotropic = graph.number(s.anisotropic),
                              .sheen = graph.number(s.sheen),
                              .sheen_tint = graph.number(s.sheen_tint),
                              .clearcoat = graph.number(s.clearcoat),
                              .clearcoat_gloss = graph.number(s.clearcoat_gloss),
                              .specular_transmission = graph.number(s.specular_transmission),
                              .thin = s.thin,
                              .flatness = graph.number(s.flatness),
                              .diffuse_transmission = graph.number(s.diffuse_transmission),
                              .passes_shadows = s.passes_shadows,
                              .relief = relief,
                              .plain_lobes = s.plain_lobes,
                              .clear_transmission = s.clear_transmission,
                              .has_specular_color = s.specular_color.has_value()};
  if (s.specular_color) material.specular_color = graph.color(*s.specular_color);
  return material;
}

/// Its textures are still in `graph`.
Look look_of(const Surface& surface, TextureGraph& graph) {
  Look look{.material = material_of(surface, graph), .alpha = graph.number(surface.presence)};
  if (look.alpha.texture != TextureId::none) look.alpha.value = 1;
  const auto [radiance, texture] =
      graph.color(surface.emission.is_constant() ? maximum(surface.emission, 0) : surface.emission);
  if (texture != TextureId::none) {
    look.emission = {.two_sided = true, .texture = texture};
  } else if (radiance != Rgb{0, 0, 0}) {
    look.emission = {.radiance = radiance, .two_sided = true};
  }
  return look;
}

/// Lambertian.
Look display_look(Network& network) {
  try {
    return look_of({.color = network.primvar(HdTokens->displayColor).value_or(0.5f),
                    .eta = 1,
                    .presence = network.primvar(HdTokens->displayOpacity).value_or(1)},
                   network.graph);
  } catch (const Untranslatable& reason) {
    network.left_out.emplace_back(Location{}, reason.what());
    return {};
  }
}

void add_displacement(Network& network, Look& look) {
  const std::optional<Shader> shader = network.terminal(HdMaterialTerminalTokens->displacement);
  if (!shader) return;
  try {
    const Signal height = read_height(*shader);
    const auto [constant, texture] = network.graph.number(height, -no_bound, no_bound);
    if (!height.is(0)) look.displacement = {.height = texture, .offset = height.is_constant() ? constant : 0};
  } catch (const Untranslatable& reason) {
    network.left_out.emplace_back(shader->where(), reason.what());
  }
}

/// One network, translated as far as it can be.
struct Attempt {
  Network network;
  std::optional<Look> look;
  std::string surface_id;

  Attempt(const HdMaterialNetwork2& source, TextureFiles& files, const PrimvarLookup& primvars)
      : network(source, files, primvars) {
    const std::optional<Shader> shader = network.terminal(HdMaterialTerminalTokens->surface);
    if (!shader) return;
    surface_id = shader->id();
    try {
      look = look_of(read_surface(*shader), network.graph);
    } catch (const Untranslatable& reason) {
      network.left_out.emplace_back(shader->where(), reason.what());
    }
  }

  bool is_whole() const { return look && network.left_out.empty(); }

  void report_left_out(std::string_view outcome, Diagnostics& diagnostics) const {
    for (const auto& [where, what] : network.left_out)
      diagnostics.report(Finding::fallback, where, fmt::format("{} is not supported, so {}", what, outcome));
  }
};

}  // namespace

Signal read_index(const Shader& shader, const char* name) {
  Signal eta = shader.scalar(name, 1.5f);
  if (!eta.is_constant() || (eta.offset.x >= lowest_index && eta.offset.x <= highest_index)) return eta;
  const float nearest = eta.offset.x > highest_index ? highest_index : 1;
  shader.report(Finding::fallback, fmt::format("the input {:?} is {}; expected {} to {}, so it is {}", name,
                                               eta.offset.x, lowest_index, highest_index, nearest));
  return nearest;
}

}  // namespace motu::usd::looks

namespace motu::usd {

const TfTokenVector& material_contexts() {
  static const TfTokenVector contexts{TfToken("mtlx"), TfToken("ri"), TfToken(), TfToken("glslfx")};
  return contexts;
}

LookTranslator::LookTranslator(InputLog& log) : files_(std::make_unique<looks::TextureFiles>(log)) {}
LookTranslator::~LookTranslator() = default;

Look LookTranslator::translate(const std::string& path, std::span<const HdMaterialNetwork2> networks,
                               const PrimvarLookup& primvars, Diagnostics& diagnostics) {
  using looks::Attempt;
  std::list<Attempt> attempts;
  for (const HdMaterialNetwork2& network : networks)
    if (attempts.emplace_back(network, *files_, primvars).is_whole()) break;
  // The first that is whole; or else the first whose surface is understood; or else the shape's own colour.
  auto chosen = std::ranges::find_if(attempts, &Attempt::is_whole);
  if (chosen == attempts.end()) chosen = std::ranges::find_if(attempts, [](const Attempt& a) { return bool(a.look); });
  const bool has_surface = chosen != attempts.end();
  for (auto passed = attempts.begin(); passed != chosen; ++passed)
    passed->report_left_out(
        fmt::format("the material falls back to {}", has_surface ? "its " + chosen->surface_id : "displayColor"),
        diagnostics);
  if (!has_surface) {
    static const HdMaterialNetwork2 none;
    chosen = attempts.emplace(chosen, none, *files_, primvars);
    chosen->look = looks::display_look(chosen->network);
  }

  looks::Network& network = chosen->network;
  Look look = std::move(*chosen->look);
  looks::add_displacement(network, look);
  look.name = has_surface ? path : HdTokens->displayColor.GetString();
  look.is_repeated = network.is_repeated;
  look.primvars = network.primvars_read();
  for (const TfToken& other : network.graph.move_into(look))
    diagnostics.report(Finding::unsupported, {path},
                       fmt::format("a second uv set in one material: the textures on {:?} are drawn on {:?}",
                                   other.GetString(), look.needs.uv_set.GetString()));
  chosen->report_left_out("it is left out of the material", diagnostics);
  for (const auto& [kind, message, where, count] : network.findings.entries()) diagnostics.report(kind, where, message);
  return look;
}

}  // namespace motu::usd
