#include "render/metadata.h"

#include <fmt/ranges.h>

#include "motu/motion.h"
#include "shading/camera/camera_setup.h"

namespace motu {
namespace {

/// With `divide`, points are also divided by their z.
Matrix4f matrix_of(const Transform& transform, bool divide) {
  Matrix4f matrix{};
  const Vec3d rows[] = {transform.linear.x, transform.linear.y, transform.linear.z, transform.translation};
  for (std::size_t row = 0; row < 4; ++row) {
    for (int column = 0; column < 3; ++column) matrix[4 * row + column] = static_cast<float>(rows[row][column]);
    matrix[4 * row + 3] = divide ? static_cast<float>(rows[row].z) : row == 3 ? 1.f : 0.f;
  }
  // Divided, z would be 1 everywhere. This makes it 1 - 1 / z, so that the matrix has an inverse.
  if (divide) matrix[14] -= 1;
  return matrix;
}

/// OpenEXR's standard attributes, at mid-shutter.
void add_matrices(const RenderSettings& settings, Metadata& metadata) {
  const Camera& camera = settings.camera;
  std::vector<Transform> keys{camera.world_from_camera};
  keys.insert(keys.end(), camera.later_keys.begin(), camera.later_keys.end());
  const Transform camera_from_world =
      TransformKeys(keys).at((camera.shutter_open + camera.shutter_close) / 2).inverse();
  metadata["worldToCamera"] = matrix_of(camera_from_world, false);
  if (camera.panorama != Camera::Panorama::none) return;  // No matrix makes one.

  const CameraStore store(camera, settings.width, settings.height);
  const CameraRecord record = store.record();
  Transform camera_from_frame{{{1. * record.pixel_step.x * settings.width, 0, 0},
                               {0, 1. * record.pixel_step.y * settings.height, 0},
                               {record.top_left.x, record.top_left.y, 1}}};
  if (camera.orthographic) {
    // The record's lengths have the transform's scale in them.
    const double scale = std::cbrt(std::abs(camera_from_world.linear.determinant()));
    const auto [across, down, corner] = camera_from_frame.linear * scale;
    camera_from_frame = {{across, down, {0, 0, 1}}, {corner.x, corner.y, 0}};
  }
  metadata["worldToNDC"] = matrix_of(camera_from_frame.inverse() * camera_from_world, !camera.orthographic);
}

void add_camera(const RenderSettings& settings, Metadata& metadata) {
  const Camera& camera = settings.camera;
  metadata.insert({{"motu/fov", camera.fov_degrees},
                   {"motu/fov_axis", camera.fov_axis == Camera::FovAxis::shorter ? "shorter" : "horizontal"},
                   {"motu/lens_radius", camera.lens_radius},
                   {"motu/focus_distance", camera.focus_distance},
                   {"motu/shutter_open", camera.shutter_open},
                   {"motu/shutter_close", camera.shutter_close}});
  add_matrices(settings, metadata);
  if (!camera.name.empty()) metadata["motu/camera"] = camera.name;
  if (camera.orthographic) metadata["motu/orthographic"] = *camera.orthographic;
  if (camera.panorama != Camera::Panorama::none) metadata["motu/panorama"] = name_of(camera.panorama);
  if (camera.near_clip != 0) metadata["motu/near_clip"] = camera.near_clip;
  if (std::isfinite(camera.far_clip)) metadata["motu/far_clip"] = camera.far_clip;
  if (camera.exposure_scale != 1) metadata["motu/exposure_scale"] = camera.exposure_scale;
}

std::string text_of(const Filter& filter) {
  const std::string kinds[] = {"box", "triangle", fmt::format("gaussian, sigma {}", filter.sigma),
                               fmt::format("mitchell, B {}, C {}", filter.b, filter.c),
                               fmt::format("sinc, tau {}", filter.tau)};
  return fmt::format("{}, radius {} {}", kinds[static_cast<int>(filter.kind)], filter.radius.x, filter.radius.y);
}

/// Each only where it is not the default, so that files of earlier releases still merge.
void add_film_and_shading(const RenderSettings& settings, Metadata& metadata) {
  const FilmColors& colors = settings.film_colors;
  if (std::isfinite(settings.clamp) && colors.clamped != Matrix3<float>{})
    metadata["motu/clamped_channels"] = text_of(colors.clamped);
  if (colors.balance != Matrix3<float>{}) metadata["motu/color_balance"] = text_of(colors.balance);
  if (colors.exr_primaries != Primaries::rec709 && !settings.show)
    metadata["motu/primaries"] = std::string(primaries_names[static_cast<std::size_t>(colors.exr_primaries)]);
  if (std::isfinite(settings.occlusion_distance)) metadata["motu/occlusion_distance"] = settings.occlusion_distance;
  if (settings.texture_footprint != RenderSettings{}.texture_footprint)
    metadata["motu/texture_footprint"] = settings.texture_footprint;
  if (settings.regularize) metadata["motu/regularize"] = 1;
  if (settings.force_diffuse) metadata["motu/force_diffuse"] = 1;
  if (settings.lod) metadata["motu/lod_bias"] = settings.lod_bias;
}

}  // namespace

std::string name_of(Integrator integrator) {
  return std::array{"path", "whitted", "occlusion"}[static_cast<std::size_t>(integrator)];
}

std::string name_of(Camera::Panorama panorama) {
  return std::array{"none", "equirectangular", "equalarea"}[static_cast<std::size_t>(panorama)];
}

std::string text_of(const Matrix3<float>& matrix) {
  const auto [x, y, z] = matrix.transposed();
  return fmt::format("{} {} {}, {} {} {}, {} {} {}", x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z);
}

std::string text_of(const Bake& bake) {
  const auto& [mode, objects, copy, part, udim, ptex] = bake;
  std::string text = fmt::format("{} of {}", Bake::mode_names[static_cast<std::size_t>(mode)],
                                 objects.empty() ? "all" : fmt::format("\"{}\"", fmt::join(objects, "\" \"")));
  if (copy) text += fmt::format(", copy {}", *copy);
  if (part) text += fmt::format(", part {}", *part);
  if (udim) text += fmt::format(", tile {}", *udim);
  if (ptex && ptex->face_size) text += fmt::format(", Ptex faces of {} texels a side", ptex->face_size);
  if (ptex && !ptex->face_size) text += fmt::format(", Ptex of {} texels", ptex->texels);
  return text;
}

Metadata metadata_of(const RenderSettings& settings, const RenderResult& result) {
  Metadata metadata{{"motu/samples_per_pixel", result.stats.samples_per_pixel},
                    {"motu/max_depth", settings.max_depth},
                    {"motu/seed", std::to_string(settings.seed)},  // An EXR's integers are signed.
                    {"motu/integrator", name_of(settings.integrator)},
                    {"motu/light_selection", settings.light_selection == LightSelection::tree ? "tree" : "power"},
                    {"motu/filter", text_of(settings.filter)},
                    {"motu/film_scale", settings.film_scale},
                    {"motu/transparent", int{settings.transparent}},
                    {"motu/target", std::string(name_of(result.stats.target))}};
  if (settings.bake) {
    metadata["motu/bake"] = text_of(*settings.bake);
  } else {
    add_camera(settings, metadata);
  }
  if (settings.frame_number) metadata["motu/frame"] = *settings.frame_number;
  if (settings.pixel_aspect != 1) metadata["pixelAspectRatio"] = settings.pixel_aspect;
  if (std::isfinite(settings.clamp)) metadata["motu/clamp"] = settings.clamp;
  add_film_and_shading(settings, metadata);
  if (std::isfinite(settings.time_limit)) metadata["motu/time_limit"] = settings.time_limit;
  if (settings.grey) metadata["motu/override_material"] = "diffuse";
  if (settings.show) metadata["motu/show"] = std::string(name_of(settings.show->aov));
  if (const auto& range = result.shown_range)
    metadata["motu/show_range"] = fmt::format("{},{}", range->low, range->high);
  if (result.cancelled) metadata["motu/interrupted"] = 1;
  return metadata;
}

}  // namespace motu
