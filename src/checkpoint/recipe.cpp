// Files hold these names and texts, so none may change. Each struct is bound whole, so that a new member does not
// compile until it is dealt with here. It must add nothing while it has the value that earlier releases rendered with.
#include "checkpoint/recipe.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "render/metadata.h"

namespace motu {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr const char* clamped_channels = "what the clamp bounds";

std::string box_text(const PixelBox& box) { return fmt::format("{},{},{},{}", box.x0, box.y0, box.x1, box.y1); }

std::string keys_text(const Transform& first, const std::vector<Transform>& later_keys) {
  std::vector<Transform> keys{first};
  keys.insert(keys.end(), later_keys.begin(), later_keys.end());
  std::vector<double> numbers;
  for (const auto& [linear, translation] : keys)
    for (const Vec3d& column : {linear.x, linear.y, linear.z, translation})
      for (const double number : {column.x, column.y, column.z}) numbers.push_back(number + 0.);  // Never -0.
  return fmt::format("#{}", fmt::join(numbers, " "));  // Like a digest, too long for a message.
}

void add_camera(const Camera& camera, Settings& to) {
  const auto& [unused_name, world_from_camera, fov, fov_axis, window, lens_radius, focus_distance, later_keys,
               shutter_open, shutter_close, orthographic, near_clip, far_clip, exposure_scale, panorama] = camera;
  to["the camera's placement"] = keys_text(world_from_camera, later_keys);
  to["the field of view"] =
      fmt::format("{} ({})", fov, fov_axis == Camera::FovAxis::shorter ? "shorter side" : "horizontal");
  if (window)
    to["the screen window"] = fmt::format("{},{},{},{}", window->left, window->right, window->bottom, window->top);
  to["the lens radius"] = fmt::to_string(lens_radius);
  to["the focus distance"] = fmt::to_string(focus_distance);
  to["the shutter"] = fmt::format("{},{}", shutter_open, shutter_close);
  if (orthographic) to["the orthographic size"] = fmt::to_string(*orthographic);
  if (near_clip != 0) to["the near clipping plane"] = fmt::to_string(near_clip);
  if (std::isfinite(far_clip)) to["the far clipping plane"] = fmt::to_string(far_clip);
  if (exposure_scale != 1) to["the camera's exposure"] = fmt::to_string(exposure_scale);
  if (panorama != Camera::Panorama::none) to["the panorama"] = name_of(panorama);
}

void add_filter(const Filter& filter, Settings& to) {
  const auto& [kind, radius, sigma, b, c, tau] = filter;
  const std::string kinds[] = {"box", "triangle", fmt::format("gaussian {}", sigma),
                               fmt::format("mitchell {} {}", b, c), fmt::format("sinc {}", tau)};
  to["the filter"] = fmt::format("{} (radius {},{})", kinds[static_cast<int>(kind)], radius.x, radius.y);
}

/// Whether two texts differ only in the last bits of their doubles. A camera is worked out with sines and square roots,
/// which another machine or compiler may round otherwise.
bool differ_by_rounding(std::string_view a, std::string_view b) {
  double largest = 0, error = 0;
  while (!a.empty() && !b.empty()) {
    double x = 0, y = 0;
    std::size_t in_a = std::from_chars(a.data(), a.data() + a.size(), x).ptr - a.data();
    std::size_t in_b = std::from_chars(b.data(), b.data() + b.size(), y).ptr - b.data();
    if (in_a > 0 && in_b > 0 && std::isfinite(x) && std::isfinite(y)) {
      largest = std::max(largest, std::abs(x));
      error = std::max(error, std::abs(x - y));
    } else if (a[0] == b[0]) {
      in_a = in_b = 1;
    } else {
      return false;
    }
    a.remove_prefix(in_a);
    b.remove_prefix(in_b);
  }
  return a.empty() && b.empty() && error <= 1e-14 * largest;
}

}  // namespace

Recipe recipe_of(const SceneIdentity& scene, const RenderSettings& settings) {
  // Those called "unused" do not bear on a sample, or are the business of `Checkpoint::render`.
  const auto& [width, height, unused_crop, camera, filter, unused_samples, unused_time_limit, max_depth, integrator,
               light_selection, seed, clamp, film_scale, transparent, unused_target, grey, unused_texture_memory,
               unused_despite_damage, unused_layers, unused_show, unused_for_denoising, unused_overscan, pixel_aspect,
               frame_number, film_colors, occlusion_distance, texture_footprint, regularize, force_diffuse,
               unused_canvas, bake, lod, lod_bias] = settings;
  Recipe recipe{scene};
  Settings& to = recipe.settings;
  to["the size"] = fmt::format("{}x{}", width, height);
  to["the crop"] = box_text(settings.window());
  add_camera(camera, to);
  add_filter(filter, to);
  to["the maximum depth"] = fmt::to_string(max_depth);
  to["the integrator"] = name_of(integrator);
  to["the light selection"] = light_selection == LightSelection::tree ? "tree" : "power";
  to["the seed"] = fmt::to_string(seed);
  if (std::isfinite(clamp)) to["the clamp"] = fmt::to_string(clamp);
  to["the film's scale"] = fmt::to_string(film_scale);
  to["the backdrop"] = transparent ? "transparent" : "opaque";
  if (grey) to["--override-material"] = "diffuse";
  if (pixel_aspect != 1) to["the pixel aspect"] = fmt::to_string(pixel_aspect);
  if (frame_number.value_or(0) != 0) to["the frame"] = fmt::to_string(*frame_number);
  const auto& [clamped, balance, unused_exr_primaries, unused_floors_at_zero] = film_colors;
  if (std::isfinite(clamp) && clamped != Matrix3<float>{}) to[clamped_channels] = "#" + text_of(clamped);
  if (balance != Matrix3<float>{}) to["the film's colour balance"] = "#" + text_of(balance);
  if (std::isfinite(occlusion_distance)) to["the occlusion distance"] = fmt::to_string(occlusion_distance);
  if (texture_footprint != 0.25f) to["the texture footprint"] = fmt::to_string(texture_footprint);
  if (regularize) to["regularisation"] = "on";
  if (force_diffuse) to["forced diffuse materials"] = "on";
  if (lod) to["--lod"] = fmt::format("on, with a bias of {}", lod_bias);
  if (bake) to["the bake"] = text_of(*bake);
  return recipe;
}

std::optional<PixelBox> window_of(const Recipe& recipe) {
  const auto crop = recipe.settings.find("the crop");
  if (crop == recipe.settings.end()) return {};
  PixelBox box;
  char comma = 0;
  if (!(std::istringstream(crop->second) >> box.x0 >> comma >> box.y0 >> comma >> box.x1 >> comma >> box.y1)) return {};
  return box;
}

Recipe of_whole_picture(Recipe recipe) {
  for (const char* name : {"the crop", "the seed", "the light selection"}) recipe.settings.erase(name);
  return recipe;
}

std::vector<std::string> differences(const Recipe& then, const Recipe& now) {
  const auto is_demo = [](const Recipe& recipe) { return !recipe.scene.parts.contains("files"); };
  if (is_demo(then) != is_demo(now)) return {is_demo(then) ? "the scene was the demo" : "the scene was not the demo"};
  std::vector<std::string> phrases = differences(then.scene, now.scene);
  Settings settings = now.settings;
  // Earlier releases took pbrt's clamps to be on Rec.709's channels. Their samples are near enough to go on from.
  if (!then.settings.contains(clamped_channels)) settings.erase(clamped_channels);
  for (auto& [name, text] : settings)
    if (const auto old = then.settings.find(name); old != then.settings.end() && differ_by_rounding(old->second, text))
      text = old->second;
  for (std::string& phrase : differences(SceneIdentity{then.settings}, SceneIdentity{settings}))
    phrases.push_back(std::move(phrase));
  return phrases;
}

}  // namespace motu
