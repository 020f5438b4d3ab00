#include "cli/overrides.h"

#include "cli/cameras.h"
#include "motu/aim.h"
#include "motu/render.h"

namespace motu::cli {
namespace {

/// What a render gets that only its time limit should end.
constexpr int endless_samples = 1 << 30;

/// A factor keeps the middle of the interval, so that what moves stays where it is in the picture.
void set_shutter(Camera& camera, const std::vector<double>& numbers) {
  const double middle = (camera.shutter_open + camera.shutter_close) / 2;
  const double half = (camera.shutter_close - middle) * numbers[0];
  camera.shutter_open = numbers.size() == 2 ? numbers[0] : middle - half;
  camera.shutter_close = numbers.size() == 2 ? numbers[1] : middle + half;
}

void apply_size_and_crop(const Overrides& overrides, RenderSettings& settings) {
  if (overrides.size) {
    resize(settings, *overrides.size);
  } else if (overrides.quick) {
    resize(settings, {std::max(settings.width / 4, 1), std::max(settings.height / 4, 1)});
  }
  std::optional<PixelBox> crop = overrides.crop;
  if (overrides.pixel_bounds) crop = pixels_of_edges(*overrides.pixel_bounds, settings.width, settings.height);
  if (overrides.crop_window) crop = pixels_of_shares(*overrides.crop_window, settings.width, settings.height);
  if (!crop) return;
  if (crop->width() == 0 || crop->height() == 0)
    throw Error("{} leaves {}x{} of the picture's {}x{} pixels; expected X0,X1,Y0,Y1 around at least one",
                overrides.crop_window ? "--cropwindow" : "--pixelbounds", crop->width(), crop->height(), settings.width,
                settings.height);
  settings.crop = crop;
  settings.canvas.reset();
}

}  // namespace

RenderSettings apply_overrides(const Overrides& overrides, const SceneSettings& scene,
                               const std::filesystem::path& scene_folder) {
  RenderSettings settings = scene.render;
  if (overrides.camera) settings.camera = find_camera(*overrides.camera, scene, scene_folder);
  if (overrides.look_at) aim(settings.camera, *overrides.look_at, {"--look-at"});
  settings.camera.lens_radius = overrides.lens_radius.value_or(settings.camera.lens_radius);
  settings.camera.focus_distance = overrides.focus_distance.value_or(settings.camera.focus_distance);
  if (overrides.fov) set_horizontal_fov(settings.camera, *overrides.fov);
  if (!overrides.shutter.empty()) set_shutter(settings.camera, overrides.shutter);
  if (overrides.lens_radius > 0 && settings.camera.panorama != Camera::Panorama::none)
    throw Error("--lens-radius is {}, but a panorama has no lens; expected --fov too", *overrides.lens_radius);
  apply_size_and_crop(overrides, settings);
  if (overrides.disable_texture_filtering) settings.texture_footprint = 0;
  if (overrides.disable_jitter) disable_jitter(settings);
  settings.force_diffuse |= overrides.force_diffuse;

  if (overrides.quick) settings.samples_per_pixel = 1;
  settings.samples_per_pixel =
      overrides.samples_per_pixel.value_or(overrides.time_limit ? endless_samples : settings.samples_per_pixel);
  settings.time_limit = overrides.time_limit.value_or(settings.time_limit);
  settings.max_depth = overrides.max_depth.value_or(settings.max_depth);
  settings.seed = overrides.seed.value_or(settings.seed);
  if (overrides.clamp) {
    settings.clamp = *overrides.clamp;
    settings.film_colors.clamped = {};
  }
  settings.transparent |= overrides.transparent;
  settings.light_selection = overrides.light_selection.value_or(settings.light_selection);
  settings.grey |= overrides.grey;
  settings.lod |= overrides.lod;
  settings.lod_bias = overrides.lod_bias.value_or(settings.lod_bias);
  settings.layers.insert(overrides.layers.begin(), overrides.layers.end());
  if (overrides.show) settings.show = {*overrides.show, overrides.show_range};
  settings.for_denoising |= overrides.denoise;
  if (overrides.target) settings.target = overrides.target;
  validate(settings);
  return settings;
}

void check_overrides(Overrides overrides) {
  if (!overrides.size) {
    overrides.crop.reset();
    overrides.pixel_bounds.reset();
    overrides.crop_window.reset();
  }
  if (overrides.camera && !is_camera_file(*overrides.camera)) overrides.camera.reset();
  apply_overrides(overrides, {}, {});
}

}  // namespace motu::cli
