// The part of `Textures` for procedural textures and mappings.
#include "import/pbrt/textures.h"
#include "texture/operands.h"

namespace motu::pbrt {

ColorInput Textures::create_checks(const Definition& definition) {
  const Parameters& p = definition.parameters;
  const ColorInput even = operand(definition, "tex1", 1), odd = operand(definition, "tex2", 0);
  if (p.integer("dimension", 2, 2) == 3) {
    const ColorInput parity = add(p.place, SolidTexture{SolidTexture::Kind::checks, solid_space(definition)});
    return add(p.place, MixTexture{even, odd, {.texture = parity.texture}});
  }
  // pbrt's closed form filters over a share of a pixel that shrinks as samples are added. So both modes converge to
  // the picture that the samples make by themselves.
  if (const std::string_view mode = p.text("aamode", "none"); !is_one_of(mode, {"none", "closedform"}))
    context_.report(Finding::note, p.place, "\"aamode\" is {:?}; expected none or closedform", mode);
  return add_mapped(definition, CheckerTexture{even, odd, uv_mapping(p)});
}

ColorInput Textures::create_dots(const Definition& definition) {
  // Both versions of pbrt have the two names the other way round.
  return add_mapped(definition, DotsTexture{.inside = operand(definition, "outside", 0),
                                            .outside = operand(definition, "inside", 1),
                                            .mapping = uv_mapping(definition.parameters)});
}

ColorInput Textures::create_bilinear(const Definition& definition) {
  const Parameters& p = definition.parameters;
  if (definition.kind == "uv")
    return add_mapped(definition, BilinearTexture{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, uv_mapping(p), true});
  const auto corner = [&](std::string_view name, float otherwise) {
    return constant(p, name, definition.is_color, {otherwise, otherwise, otherwise});
  };
  return add_mapped(definition, BilinearTexture{corner("v00", 0), corner("v10", 0), corner("v01", 1), corner("v11", 1),
                                                uv_mapping(p)});
}

ColorInput Textures::create_direction_mix(const Definition& definition) {
  const Parameters& p = definition.parameters;
  const Vec3d direction = definition.world_from_texture.linear * p.point("dir", {0, 1, 0});
  const ColorInput facing = operand(definition, "tex1", 0), edge_on = operand(definition, "tex2", 1);
  const ColorInput cosine = add(p.place, FacingTexture{direction.as<float>()});
  return add(p.place, MixTexture{edge_on, facing, {.texture = cosine.texture}});
}

ColorInput Textures::create_noise(const Definition& definition) {
  using Kind = SolidTexture::Kind;
  const Parameters& p = definition.parameters;
  // pbrt's rays are a pixel wide, over the root of the number of samples. In v4 that stops at an eighth, which is half
  // of our ray's width. For v3, it is the width at 256 samples.
  SolidTexture texture{Kind::windy, solid_space(definition)};
  texture.blur = context_.v3() ? 0.25f : 0.5f;
  if (definition.kind == "windy") return add(p.place, texture);

  texture.kind = definition.kind == "fbm" ? Kind::fbm : Kind::wrinkled;
  texture.octaves = p.integer("octaves", texture.octaves, 0);
  texture.roughness = p.number("roughness", texture.roughness);
  if (definition.kind == "marble") {
    const double scale = p.number("scale", 1);
    texture.kind = context_.v3() ? Kind::glaring_marble : Kind::marble;
    texture.texture_from_world = Transform::scale({scale, scale, scale}) * texture.texture_from_world;
    texture.variation = p.number("variation", texture.variation);
  }
  return add(p.place, texture);
}

/// pbrt-v3 does not invert the transform, so that a `Scale` above 1 makes a pattern finer.
Transform Textures::solid_space(const Definition& definition) const {
  return context_.v3() ? definition.world_from_texture : definition.world_from_texture.inverse();
}

UvMapping Textures::uv_mapping(const Parameters& p) {
  const std::string_view kind = p.text("mapping", "uv");
  UvMapping mapping;
  if (kind == "uv") mapping.scale = {p.number("uscale", 1), p.number("vscale", 1)};
  if (kind == "uv" || kind == "planar")
    mapping.offset = {p.number("udelta", 0), p.number("vdelta", 0)};
  else if (kind != "spherical" && kind != "cylindrical")
    context_.report(Finding::fallback, p.place, "\"mapping\" is {:?}; expected uv, spherical, cylindrical or planar",
                    kind);
  return mapping;
}

ColorInput Textures::add_mapped(const Definition& definition, const Texture& texture) {
  using Kind = ProjectedTexture::Kind;
  const Parameters& p = definition.parameters;
  const ColorInput plain = add(p.place, texture);
  const std::string_view kind = p.text("mapping", "uv");
  if (!is_one_of(kind, {"spherical", "cylindrical", "planar"})) return plain;

  ProjectedTexture projected{plain.texture, Kind::spherical, definition.world_from_texture.inverse()};
  if (kind == "cylindrical") projected.kind = context_.v3() ? Kind::radial : Kind::cylindrical;
  if (kind == "planar") {
    const Vec3d along_u = p.point("v1", {1, 0, 0}), along_v = p.point("v2", {0, 1, 0});
    const Transform axes{Matrix3<double>{along_u, along_v, cross(along_u, along_v)}.transposed()};
    projected.kind = Kind::planar;
    projected.texture_from_world = context_.v3() ? axes : axes * projected.texture_from_world;
  }
  return add(p.place, projected);
}

TextureId Textures::in_render_space(const Place& place, TextureId id) {
  const auto solid = solids_.find(id);
  if (solid == solids_.end()) return id;
  if (const auto known = in_render_space_.find(id); known != in_render_space_.end()) return known->second;

  Texture texture = solid->second;
  for_each_operand(texture, [&](TextureId& operand) { operand = in_render_space(place, operand); });
  const auto move = [&](auto& kind) {
    if constexpr (requires { kind.texture_from_world; })
      kind.texture_from_world = kind.texture_from_world * transforms_.world_from_render();
  };
  std::visit(move, texture);
  return in_render_space_[id] = add(place, texture).texture;
}

}  // namespace motu::pbrt
