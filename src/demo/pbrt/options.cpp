#include "demo/pbrt/options.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "demo/pbrt/words.h"
#include "motu/aim.h"
#include "motu/error.h"
#include "packed/camera_records.h"

namespace motu::pbrt_out {
namespace {

bool is_rigid(const Matrix3<double>& axes) {
  const Matrix3<double> products = axes.transposed() * axes, identity;
  return length(products.x - identity.x) + length(products.y - identity.y) + length(products.z - identity.z) < 1e-12;
}

/// In double, since it is inverted again when read.
std::string inverse_matrix(const Transform& transform) {
  const Transform inverse = transform.inverse();
  return numbers(inverse.linear.x, 0, inverse.linear.y, 0, inverse.linear.z, 0, inverse.translation, 1);
}

void write_view(OutputFile& file, const Camera& camera) {
  const auto& [axes, eye] = camera.world_from_camera;
  if (is_rigid(axes) && camera.later_keys.empty()) {
    if (axes.determinant() < 0) file.write("Scale -1 1 1\n");  // pbrt's LookAt is left-handed.
    return file.print("LookAt{}\n", numbers(eye, eye + axes.z, axes.y));
  }
  file.print("Transform [{} ]\n", inverse_matrix(camera.world_from_camera));
  std::string keys;
  for (const Transform& key : camera.later_keys) keys += inverse_matrix(key);
  if (camera.later_keys.size() == 1) file.print("ActiveTransform EndTime Transform [{} ] ActiveTransform All\n", keys);
  if (camera.later_keys.size() > 1) file.print("#motu \"float keys\" [{} ]\n", keys);
}

void write_panorama(OutputFile& file, Camera::Panorama panorama, const Layout& layout) {
  const bool equal_area = panorama == Camera::Panorama::equal_area;
  layout.require(!(layout.v3() && equal_area), "equal-area panoramas");
  if (layout.v3()) return file.write(R"(Camera "environment")");
  file.print(R"(Camera "spherical" "string mapping" "{}")", equal_area ? "equalarea" : "equirectangular");
}

void write_orthographic(OutputFile& file, const Camera& camera, const Camera::Window& window, const Layout& layout) {
  layout.require(camera.lens_radius == 0, "orthographic camera with a lens for each pixel");
  const double unit = camera.orthographic.value_or(1);
  file.write(R"(Camera "orthographic")" + parameter("float screenwindow", unit * window.left, unit * window.right,
                                                    unit * window.bottom, unit * window.top));
}

void write_perspective(OutputFile& file, Camera camera, double aspect, const Layout& layout) {
  if (!camera.window && layout.v3()) {  // The export keeps its horizontal field of view by way of a window.
    camera.fov_degrees = field_of_view(camera, Camera::FovAxis::horizontal, aspect);
    camera.window = {-1, 1, -1 / aspect, 1 / aspect};
  }
  file.print(R"(Camera "perspective" "float fov" {} "float lensradius" {} "float focaldistance" {})",
             camera.window ? camera.fov_degrees : field_of_view(camera, Camera::FovAxis::shorter, aspect),
             camera.lens_radius, camera.focus_distance);
  if (const auto& window = camera.window)
    file.write(parameter("float screenwindow", window->left, window->right, window->bottom, window->top));
}

void write_camera(OutputFile& file, const RenderSettings& render, const Layout& layout) {
  const Camera& camera = render.camera;
  write_view(file, camera);
  if (camera.panorama != Camera::Panorama::none) {
    write_panorama(file, camera.panorama, layout);
  } else if (camera.orthographic) {
    write_orthographic(file, camera, window_of(camera, render.width, render.height), layout);
  } else {
    write_perspective(file, camera, static_cast<double>(render.width) / render.height, layout);
  }
  file.print(" \"float shutteropen\" {} \"float shutterclose\" {}\n", camera.shutter_open, camera.shutter_close);
}

void write_film(OutputFile& file, const SceneSettings& settings, const Layout& layout) {
  const RenderSettings& render = settings.render;
  file.print(R"(Film "{}" "integer xresolution" {} "integer yresolution" {})", layout.v3() ? "image" : "rgb",
             render.width, render.height);
  if (!settings.output.empty()) file.print(" \"string filename\" {:?}", settings.output);
  layout.require(render.film_colors.balance == Matrix3<float>{}, "colour matrix on the film");
  const auto& crop = render.crop;
  if (layout.v3()) {
    const float gain = render.integrator == Integrator::occlusion ? std::numbers::pi_v<float> : 1;  // Of v3's own.
    file.write(parameter("float scale", render.film_scale / gain));
    if (std::isfinite(render.clamp)) file.write(parameter("float maxsampleluminance", render.clamp * gain));
    const auto share = [](int edge, int size) { return std::max(edge - 0.5, 0.0) / size; };  // pbrt rounds up.
    if (crop)
      file.write(parameter("float cropwindow", share(crop->x0, render.width), share(crop->x1, render.width),
                           share(crop->y0, render.height), share(crop->y1, render.height)));
  } else {  // pbrt-v4 exposes for as long as the shutter is open, and clamps after that.
    const double exposure = render.camera.shutter_close - render.camera.shutter_open;
    layout.require(exposure > 0, "shutter that is never open");
    file.write(parameter("float iso", 100 * render.film_scale / exposure));
    if (std::isfinite(render.clamp)) file.write(parameter("float maxcomponentvalue", render.clamp * render.film_scale));
    if (crop) file.write(parameter("integer pixelbounds", crop->x0, crop->x1, crop->y0, crop->y1));
  }
  file.write("\n");
}

void write_filter(OutputFile& file, const Filter& filter, const Layout& layout) {
  constexpr std::array names{"box", "triangle", "gaussian", "mitchell", "sinc"};
  file.print(R"(PixelFilter "{0}" "float x{1}" {2} "float y{1}" {3})", names.at(static_cast<int>(filter.kind)),
             layout.v3() ? "width" : "radius", filter.radius.x, filter.radius.y);
  if (filter.kind == Filter::Kind::gaussian)
    file.write(layout.v3() ? parameter("float alpha", 0.5f / (filter.sigma * filter.sigma))
                           : parameter("float sigma", filter.sigma));
  if (filter.kind == Filter::Kind::mitchell) file.print(R"( "float B" {} "float C" {})", filter.b, filter.c);
  if (filter.kind == Filter::Kind::sinc) file.print(" \"float tau\" {}", filter.tau);
  file.write("\n");
}

void write_integrator(OutputFile& file, const RenderSettings& render, const Layout& layout) {
  const bool is_whitted = render.integrator == Integrator::whitted, is_near = std::isfinite(render.occlusion_distance);
  if (render.integrator == Integrator::occlusion) {
    layout.require(!(layout.v3() && is_near), "distance for ambient occlusion");
    file.write(R"(Integrator "ambientocclusion")");
    if (layout.v3()) file.write(parameter("integer nsamples", occlusion_rays));
    if (is_near) file.write(parameter("float maxdistance", render.occlusion_distance));
  } else {
    layout.require(layout.v3() || !is_whitted, "Whitted integrator");
    layout.require(!(layout.v3() && render.regularize), "regularisation");
    file.print(R"(Integrator "{}" "integer maxdepth" {})", is_whitted ? "whitted" : "path", render.max_depth);
    if (render.regularize) file.write(flag(layout, "regularize", true));
  }
  file.write("\n");
  layout.require(!(layout.v3() && (render.force_diffuse || render.texture_footprint == 0)), "Option directive");
  if (render.force_diffuse) file.write("Option \"forcediffuse\" true\n");
  if (render.texture_footprint == 0) file.write("Option \"disabletexturefiltering\" true\n");
}

}  // namespace

double field_of_view(const Camera& camera, Camera::FovAxis axis, double aspect) {
  if (axis == camera.fov_axis || aspect <= 1) return camera.fov_degrees;
  constexpr double half_degree = std::numbers::pi / 360;
  const double stretch = axis == Camera::FovAxis::horizontal ? aspect : 1 / aspect;
  return std::atan(std::tan(camera.fov_degrees * half_degree) * stretch) / half_degree;
}

void write_options(OutputFile& file, const SceneSettings& settings, const Layout& layout) {
  const RenderSettings& render = settings.render;
  write_camera(file, render, layout);
  write_film(file, settings, layout);
  write_filter(file, render.filter, layout);
  file.print(R"(Sampler "{}" "integer pixelsamples" {})", layout.v3() ? "sobol" : "zsobol", render.samples_per_pixel);
  if (render.seed != 0)
    file.print("{} \"integer seed\" {}", layout.v3() ? " #motu" : "", static_cast<std::int32_t>(render.seed));
  file.write("\n");
  write_integrator(file, render, layout);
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
