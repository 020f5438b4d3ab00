#include "demo/pbrt/statements.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "motu/error.h"

namespace motu::pbrt_out {
namespace {

std::string float_parameter(std::string_view name, const FloatInput& input) {
  if (input.texture != TextureId::none) throw Error("\"{}\" is textured; only colours can be written so", name);
  return fmt::format(" \"float {}\" {}", name, input.value);
}

std::string roughness_parameters(const Roughness& roughness) {
  if (roughness.distribution != Roughness::Distribution::ggx || roughness.mapping == Roughness::Mapping::log_polynomial)
    throw Error("pbrt-v4 has only GGX roughness, given as alpha or as its square");
  return float_parameter("uroughness", roughness.u) + float_parameter("vroughness", roughness.v) +
         fmt::format(" \"bool remaproughness\" {}", roughness.mapping == Roughness::Mapping::square_root);
}

bool is_constant_white(const ColorInput& input) {
  return input.texture == TextureId::none && input.value == Rgb{1, 1, 1};
}

struct MaterialParameters {
  int textures;

  std::string color(std::string_view name, const ColorInput& input) const {
    if (input.texture == TextureId::none) return fmt::format(" \"rgb {}\" [{}]", name, numbers(input.value));
    const int id = static_cast<int>(input.texture);
    if (id < 0 || id >= textures) throw Error("\"{}\" is texture {}; {} have been added", name, id, textures);
    return fmt::format(R"( "texture {}" "texture-{}")", name, id);
  }

  std::string operator()(const DiffuseMaterial& m) const {
    if (m.sigma.value != 0 || m.sigma.texture != TextureId::none) throw Error("pbrt-v4 has no Oren-Nayar material");
    return R"("string type" "diffuse")" + color("reflectance", m.reflectance);
  }
  std::string operator()(const DiffuseTransmissionMaterial& m) const {
    return R"("string type" "diffusetransmission")" + color("reflectance", m.reflectance) +
           color("transmittance", m.transmittance) + float_parameter("scale", {m.scale});
  }
  std::string operator()(const CoatedDiffuseMaterial& m) const {
    return R"("string type" "coateddiffuse")" + color("reflectance", m.reflectance) +
           roughness_parameters(m.roughness) + float_parameter("eta", m.eta) +
           float_parameter("thickness", m.thickness);
  }
  std::string operator()(const DielectricMaterial& m) const {
    if (!is_constant_white(m.reflectance) || !is_constant_white(m.transmittance))
      throw Error("pbrt-v4 has no tinted dielectric");
    return R"("string type" "dielectric")" + float_parameter("eta", m.eta) + roughness_parameters(m.roughness);
  }
  std::string operator()(const ConductorMaterial& m) const {
    if (m.fresnel == ConductorMaterial::Fresnel::constant) throw Error("pbrt-v4 has no mirror without Fresnel");
    const bool from_index = m.fresnel == ConductorMaterial::Fresnel::complex_index;
    return R"("string type" "conductor")" +
           (from_index ? color("eta", m.eta) + color("k", m.k) : color("reflectance", m.reflectance)) +
           roughness_parameters(m.roughness);
  }
  std::string operator()(const auto&) const { throw Error("pbrt-v4 has no plastic, substrate or principled material"); }
};

void print_camera(OutputFile& file, const Camera& camera, double aspect) {
  const auto [x, y, z] = camera.world_from_camera.linear.inverse();  // In double, since it is inverted again when read.
  file.print("Transform [{} 0 {} 0 {} 0 0 0 0 1]", numbers(x), numbers(y), numbers(z));
  file.print("\nTranslate {}\n", numbers(-camera.world_from_camera.translation));
  file.print(R"(Camera "perspective" "float fov" {} "float lensradius" {} "float focaldistance" {})",
             camera.window ? camera.fov_degrees : field_of_view(camera, Camera::FovAxis::shorter, aspect),
             camera.lens_radius, camera.focus_distance);
  if (const auto& window = camera.window)
    file.print(" \"float screenwindow\" [{} {} {} {}]", window->left, window->right, window->bottom, window->top);
  file.print("\n");
}

void print_filter(OutputFile& file, const Filter& filter) {
  constexpr std::array names{"box", "triangle", "gaussian", "mitchell", "sinc"};
  file.print(R"(PixelFilter "{}" "float xradius" {} "float yradius" {})", names.at(static_cast<int>(filter.kind)),
             filter.radius.x, filter.radius.y);
  if (filter.kind == Filter::Kind::gaussian) file.print(" \"float sigma\" {}", filter.sigma);
  if (filter.kind == Filter::Kind::mitchell) file.print(R"( "float B" {} "float C" {})", filter.b, filter.c);
  if (filter.kind == Filter::Kind::sinc) file.print(" \"float tau\" {}", filter.tau);
  file.print("\n");
}

}  // namespace

double field_of_view(const Camera& camera, Camera::FovAxis axis, double aspect) {
  if (axis == camera.fov_axis || aspect <= 1) return camera.fov_degrees;
  constexpr double half_degree = std::numbers::pi / 360;
  const double stretch = axis == Camera::FovAxis::horizontal ? aspect : 1 / aspect;
  return std::atan(std::tan(camera.fov_degrees * half_degree) * stretch) / half_degree;
}

void print_transform(OutputFile& file, const Transform& transform) {
  const auto [x, y, z] = transform.linear.as<float>();
  const Vec3d& t = transform.translation;
  file.print("Transform [{} {} {} 0 {} {} {} 0 {} {} {} 0 {} {} {} 1]", x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z,
             t.x, t.y, t.z);
}

void print_inline_mesh(OutputFile& file, const Mesh& mesh) {
  const auto print_array = [&](std::string_view declaration, const auto& values, const auto& as_text) {
    if (values.empty()) return;
    file.print("\n    \"{}\" [", declaration);
    for (const auto& value : values) file.print(" {}", as_text(value));
    file.print(" ]");
  };
  const auto integer = [](std::uint32_t value) { return value; };
  file.print("Shape \"trianglemesh\"");
  print_array("integer indices", mesh.indices, integer);
  print_array("point3 P", mesh.positions, numbers<float>);
  print_array("normal N", mesh.normals, numbers<float>);
  print_array("point2 uv", mesh.uvs, [](const Vec2f& uv) { return fmt::format("{} {}", uv.x, uv.y); });
  print_array("integer faceIndices", mesh.face_ids, integer);
}

std::string texture_parameters(const ImageTexture& texture) {
  if (texture.channel != ImageTexture::Channel::color)
    throw Error("only an image's colour can be written as a texture");
  constexpr std::array wraps{"repeat", "clamp", "black"};
  const auto& [scale, offset] = texture.mapping;
  return fmt::format(R"("string filter" "{}" "string wrap" "{}" "float scale" {} "bool invert" {} )"
                     R"("float uscale" {} "float vscale" {} "float udelta" {} "float vdelta" {})",
                     texture.nearest ? "point" : "bilinear", wraps.at(static_cast<int>(texture.wrap)), texture.scale,
                     texture.invert, scale.x, scale.y, offset.x, offset.y);
}

std::string material_parameters(const Material& material, int textures) {
  return std::visit(MaterialParameters{textures}, material);
}

void print_options(OutputFile& file, const SceneSettings& settings) {
  const RenderSettings& render = settings.render;
  print_camera(file, render.camera, static_cast<double>(render.width) / render.height);
  file.print(R"(Film "rgb" "integer xresolution" {} "integer yresolution" {} "float iso" {})", render.width,
             render.height, 100 * render.film_scale);
  if (!settings.output.empty()) file.print(" \"string filename\" {:?}", settings.output);
  if (std::isfinite(render.clamp)) file.print(" \"float maxcomponentvalue\" {}", render.clamp);
  if (const auto& crop = render.crop)
    file.print(" \"integer pixelbounds\" [{} {} {} {}]", crop->x0, crop->x1, crop->y0, crop->y1);
  file.print("\n");
  print_filter(file, render.filter);
  file.print("Sampler \"zsobol\" \"integer pixelsamples\" {}", render.samples_per_pixel);
  if (render.seed != 0) file.print(" \"integer seed\" {}", render.seed);
  file.print("\nIntegrator \"path\" \"integer maxdepth\" {}\n", render.max_depth);
}

std::string camera_json(const Camera& camera, double aspect) {
  const auto& [axes, eye] = camera.world_from_camera;
  if (camera.window || !(axes.determinant() < 0))
    throw Error("camera \"{}\" is left-handed or has a window; a camera file can hold neither", camera.name);
  const auto list = [](const Vec3d& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); };
  return fmt::format(R"({{
  "name": {:?},
  "eye": {},
  "look": {},
  "up": {},
  "fov": {},
  "ratio": {},
  "lensRadius": {},
  "centerOfInterest": {}
}}
)",
                     camera.name, list(eye), list(eye + axes.z * camera.focus_distance), list(axes.y),
                     field_of_view(camera, Camera::FovAxis::horizontal, aspect), aspect, camera.lens_radius,
                     camera.focus_distance);
}

}  // namespace motu::pbrt_out
