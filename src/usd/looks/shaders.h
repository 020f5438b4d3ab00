// The shaders that are understood, by family. Every function throws `Untranslatable` for one that is not.
#pragma once
#include "usd/looks/network.h"

namespace motu::usd::looks {

[[noreturn]] inline void refuse_shader(const Shader& shader) {
  throw Untranslatable(shader.id().empty() ? "a shader with no info:id" : fmt::format("the shader {:?}", shader.id()));
}

/// What a surface shader comes to: the inputs of `PrincipledMaterial`, and those that go with shapes.
struct Surface {
  Signal color, metallic, eta = 1.5f, roughness = 0.5f, specular_tint, anisotropic;
  Signal sheen, sheen_tint, clearcoat, clearcoat_gloss = 1, specular_transmission, flatness, diffuse_transmission;
  std::optional<Signal> specular_color;
  std::optional<Signal> normal;  ///< In the tangent space of the uv set.
  Signal presence = 1, emission;
  bool thin = false, passes_shadows = false, plain_lobes = true, clear_transmission = false;
};

/// The input `name`, which is an index of refraction. One that is out of range is reported and replaced.
Signal read_index(const Shader& shader, const char* name);
/// What a dielectric reflects head-on.
inline Signal head_on_reflectance(const Signal& eta) { return power(maximum(eta - 1, 1 - eta) / (eta + 1), 2); }

/// How a texture node reads its image or its UDIM tiles.
struct ImageReading {
  std::string file;
  Signal coordinates;
  std::optional<ImageTexture::Wrap> wrap_u, wrap_v;  ///< With none, the file's own, or else black.
  std::optional<ColorSpace> space;  ///< With none, colour is as its file says, or else sRGB if it has 8 bits.
  bool nearest = false;
  Value outside;  ///< Constant: the value where there is no tile.
};
/// Nothing if the file cannot be read.
Output read_image_node(const Shader& shader, const ImageReading& reading);
/// One of USD's or MaterialX's names for a wrap.
std::optional<ImageTexture::Wrap> read_wrap(const Shader& shader, const char* name,
                                            std::optional<ImageTexture::Wrap> otherwise);
/// The output named "r", "g", "b" or "a" is that channel; any other is all of `value`.
Value select_output(const Value& value, std::string_view output);

// UsdPreviewSurface and its nodes, also as MaterialX has them. `id` is without any "ND_".
Surface preview_surface(const Shader& shader);
Output preview_pattern(const Shader& shader, std::string_view id, std::string_view output);

Surface standard_surface(const Shader& shader);
Surface open_pbr_surface(const Shader& shader);
Output materialx_pattern(const Shader& shader, std::string_view output);

Surface disney_surface(const Shader& shader);
Output renderman_pattern(const Shader& shader, std::string_view output);

inline Output evaluate_pattern(const Shader& shader, std::string_view output) {
  const std::string_view id = shader.id();
  if (id.starts_with("ND_Usd")) return preview_pattern(shader, id.substr(3), output);
  if (id.starts_with("ND_")) return materialx_pattern(shader, output);
  if (id.starts_with("Usd")) return preview_pattern(shader, id, output);
  return renderman_pattern(shader, output);
}

}  // namespace motu::usd::looks
