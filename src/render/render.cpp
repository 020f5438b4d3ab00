#include "motu/render.h"

#include <tbb/global_control.h>

#include <algorithm>

#include "render/fill_pixels.h"
#include "render/film.h"
#include "render/frame.h"
#include "render/heat_map.h"
#include "render/metadata.h"
#include "render/show.h"
#include "render/targets.h"
#include "scene/scene_data.h"
#include "shading/camera/camera_setup.h"

namespace motu {
namespace {

constexpr int max_side = 65536, max_threads = 4096;
constexpr std::int64_t max_pixels = std::int64_t{1} << 28;

/// Whatever is fitted to the picture is fitted to a small render of the whole frame, so that crops agree on it.
RenderSettings thumbnail_of(RenderSettings settings, int longer_side) {
  const double scale = std::min(1., 1. * longer_side / std::max(settings.width, settings.height));
  settings.width = std::max(1, static_cast<int>(std::lround(settings.width * scale)));
  settings.height = std::max(1, static_cast<int>(std::lround(settings.height * scale)));
  settings.crop.reset();
  settings.overscan.reset();
  settings.time_limit = std::numeric_limits<double>::infinity();
  settings.samples_per_pixel = settings.show ? std::min(settings.samples_per_pixel, 32) : 32;
  settings.layers = settings.show ? layers_to_show(settings.show->aov) : std::set<Aov>{};
  // For a colour scale each pixel stands for one of the picture's, and for the exposure for all that it covers.
  const auto radius = static_cast<float>(settings.show ? scale / 2 : 0.5);
  settings.filter = {Filter::Kind::box, {radius, radius}};
  return settings;
}

/// The pixels that bear on the denoising of the settings' window. The network pools blocks of 16 pixels, so the box
/// keeps to the frame's own grid of them.
PixelBox surroundings_of(const RenderSettings& settings) {
  constexpr int block = 16, margin = DenoiserInput::margin;
  const auto before = [&](int start, int first) {
    return first + std::max((start - first) / block * block - margin, 0);
  };
  const auto after = [&](int end, int first, int last) {
    return std::min(first + (end - first + block - 1) / block * block + margin, last);
  };
  const PixelBox box = settings.window(), frame = settings.frame();
  return {before(box.x0, frame.x0), before(box.y0, frame.y0), after(box.x1, frame.x0, frame.x1),
          after(box.y1, frame.y0, frame.y1)};
}

bool holds(const PixelBox& outer, const PixelBox& inner) {
  return outer.x0 <= inner.x0 && outer.y0 <= inner.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}

void check_size(const char* what, std::int64_t width, std::int64_t height) {
  if (std::min(width, height) < 1 || std::max(width, height) > max_side || width * height > max_pixels) {
    throw Error("{} is {}x{}; expected 1 to {} pixels a side, and at most {} in all", what, width, height, max_side,
                max_pixels);
  }
}

void check_fits(const FilmSums& sums, const RenderSettings& traced) {
  const PixelBox window = traced.window();
  const std::size_t pixels = pixel_count(window), negative = Film::Format::of(traced).has_negative_lobes ? pixels : 0;
  const std::size_t detailed = needs_details(traced) ? 1 : 0;
  if (sums.window != window || sums.light[0].size() != pixels || sums.light[1].size() != negative ||
      sums.details[0].size() != detailed * pixels || sums.details[1].size() != detailed * negative)
    throw Error("the sums to start from have another window, filter or layers; expected those of the settings");
}

auto denoising_on(const std::shared_ptr<FarmBuffer>& buffer, float luminance) {
  return [buffer, luminance](const RenderProgress& progress) -> std::optional<Picture> {
    std::optional<Finished> finished =
        buffer->finish({.denoising = Finishing::Denoising::best, .typical_luminance = luminance}, {progress});
    if (!finished) return {};
    return std::move(finished->picture);
  };
}

}  // namespace

struct ThreadLimit::Control {
  tbb::global_control limit;
};

ThreadLimit::ThreadLimit(int threads) {
  if (threads < 1 || threads > max_threads)
    throw Error("the number of threads is {}; expected 1 to {}", threads, max_threads);
  control_.reset(new Control{{tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads)}});
}

ThreadLimit::~ThreadLimit() = default;

void RenderStats::add(const RenderStats& later) {
  if (seconds == 0) {
    *this = later;
    return;
  }
  seconds += later.seconds;
  for (const auto stage :
       {&Breakdown::traversal, &Breakdown::surface, &Breakdown::texture, &Breakdown::shading, &Breakdown::other})
    breakdown.*stage = std::lerp(breakdown.*stage, later.breakdown.*stage, later.seconds / seconds);
  samples_per_pixel = std::min(samples_per_pixel, later.samples_per_pixel);
  resumed_samples = std::min(resumed_samples, later.resumed_samples);
  rays += later.rays;
  reused_hits += later.reused_hits;
  dropped_samples += later.dropped_samples;
  texture_cache = later.texture_cache;
}

void validate(const RenderSettings& settings) {
  const int width = settings.width, height = settings.height;
  check_size("the picture's size", width, height);
  const PixelBox frame = settings.frame();
  if (!holds(frame, {0, 0, width, height}))
    throw Error("the overscan is {},{},{},{}; expected it to hold 0,0,{},{}", frame.x0, frame.y0, frame.x1, frame.y1,
                width, height);
  check_size("the picture's size with its overscan", std::int64_t{frame.x1} - frame.x0,
             std::int64_t{frame.y1} - frame.y0);
  if (const auto& crop = settings.crop;
      crop && (crop->x1 <= crop->x0 || crop->y1 <= crop->y0 || !holds(frame, *crop))) {
    throw Error("the crop is {},{},{},{}; expected at least one pixel, within {},{},{},{}", crop->x0, crop->y0,
                crop->x1, crop->y1, frame.x0, frame.y0, frame.x1, frame.y1);
  }
  if (!(settings.pixel_aspect >= 1e-6f && settings.pixel_aspect <= 1e6f))
    throw Error("the pixel aspect ratio is {}; expected 1e-06 to 1e+06", settings.pixel_aspect);
  if (settings.samples_per_pixel < 1)
    throw Error("there are {} samples a pixel; expected 1 or more", settings.samples_per_pixel);
  if (settings.max_depth < 0) throw Error("the maximum depth is {}; expected 0 or more", settings.max_depth);
  // Negated so that NaN fails too.
  if (!(settings.time_limit > 0))
    throw Error("the time limit is {} seconds; expected more than 0", settings.time_limit);
  if (!(settings.lod_bias >= 1))
    throw Error("the bias of the level of detail is {}; expected 1 or more", settings.lod_bias);
  if (!(settings.clamp > 0)) throw Error("the clamp is {}; expected more than 0", settings.clamp);
  if (!(settings.film_scale >= 0) || std::isinf(settings.film_scale)) {
    throw Error("the film's scale is {}; expected a finite number, 0 or more", settings.film_scale);
  }
  for (const Matrix3<float>& matrix : {settings.film_colors.clamped, settings.film_colors.balance})
    if (!Transform{matrix.as<double>()}.is_finite())
      throw Error("a colour matrix of the film is {}; expected finite numbers", text_of(matrix));
  if (!(settings.occlusion_distance > 0))
    throw Error("the occlusion distance is {}; expected more than 0", settings.occlusion_distance);
  if (!(settings.texture_footprint >= 0 && settings.texture_footprint <= 1e6f))
    throw Error("the texture footprint is {} pixels; expected 0 to 1e+06", settings.texture_footprint);
  if (settings.show && settings.show->range) {
    const auto [low, high] = *settings.show->range;
    if (!has_range(settings.show->aov))
      throw Error("a range is set for showing {}; expected one only for cost or depth", name_of(settings.show->aov));
    if (!(low >= 0 && low < high) || std::isinf(high))
      throw Error("the range to show is {} to {}; expected 0 or more, and then a larger number", low, high);
  }
  if (settings.bake && (!settings.layers.empty() || settings.show || settings.for_denoising || settings.overscan))
    throw Error("a bake is to have layers, a denoiser's guides or overscan; expected only its texels");
  const CameraStore camera(settings.camera, width, height);
  const FilterStore filter(settings.filter);
  require_support(settings.target.value_or(best_target()));
}

RenderSettings traced_settings(RenderSettings settings) {
  if (settings.show) {
    settings.layers.merge(layers_to_show(settings.show->aov));
  } else if (settings.for_denoising) {
    settings.layers.insert({Aov::albedo, Aov::normal});
    settings.crop = surroundings_of(settings);
  }
  return settings;
}

RenderResult render(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress,
                    const RenderOptions& options) {
  validate(settings);
  RenderSettings traced = traced_settings(settings);
  if (options.start) {
    if (!options.start->details[0].empty()) traced.layers.insert(Aov::albedo);  // They stay complete.
    check_fits(*options.start, traced);
  }
  const std::optional<Show>& show = settings.show;
  const bool for_denoising = settings.for_denoising && !show;
  const TextureStore& textures = *scene.data().textures;
  bool going = true;  // Once false it stays so, which also ends the frame that follows a thumbnail.
  const RenderProgress report = [&](double share) {
    going = going && (settings.despite_damage || !textures.failed()) && (!progress || progress(share));
    return going;
  };

  RenderResult thumbnail;
  if (for_denoising || (show && has_scale(show->aov) && !show->range)) {
    const int side = show && !is_sampled(show->aov) ? 256 : 48;
    thumbnail = trace_frame(scene, thumbnail_of(settings, side), [&](double) { return report(0); });
  }

  const std::shared_ptr<FarmBuffer> farmed = options.farm ? options.farm->begin(scene, traced, options.start) : nullptr;
  RenderResult result = trace_frame(scene, traced, report, options, farmed.get());
  if (!settings.despite_damage) textures.throw_if_failed();
  result.damaged_textures = farmed ? farmed->damaged_textures() : textures.failures();
  result.stats.seconds += thumbnail.stats.seconds;
  result.stats.rays += thumbnail.stats.rays;

  Picture& picture = result.picture;
  if (show) {
    const ColorScale scale = show->range            ? ColorScale{*show->range}
                             : has_scale(show->aov) ? fit_scale(show->aov, thumbnail.picture)
                                                    : ColorScale{};
    draw_layer(show->aov, scale, settings.transparent, picture);
    if (show->aov == Aov::cost) draw_legend(scale[0], picture);
    if (has_range(show->aov)) result.shown_range = scale[0];
  }
  if (for_denoising) {
    result.denoiser_input = {std::move(picture), typical_luminance(thumbnail.picture)};
    if (farmed) result.denoiser_input->denoise_on_farm = denoising_on(farmed, result.denoiser_input->typical_luminance);
    picture = cropped(result.denoiser_input->surroundings, settings.window());
  }
  std::erase_if(picture.layers, [&](const auto& layer) { return !settings.layers.contains(layer.first); });
  picture.metadata = metadata_of(settings, result);
  return result;
}

}  // namespace motu
