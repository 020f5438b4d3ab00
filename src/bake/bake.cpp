#include "motu/bake.h"

#include <numbers>

#include "bake/finisher.h"
#include "motu/error.h"
#include "render/atlas/atlas.h"
#include "render/atlas/uv_layout.h"
#include "render/metadata.h"

namespace motu {
namespace {

/// Without what means nothing to a bake, so that a checkpoint does not depend on that.
RenderSettings settings_to_trace(const RenderSettings& given) {
  if (!given.bake) throw Error("the settings say nothing of a bake; expected their `bake`");
  const double time = (given.camera.shutter_open + given.camera.shutter_close) / 2;
  // A path finds the radiance of a white, matte surface.
  const float scale = given.bake->measures_light() ? std::numbers::pi_v<float> : 1;
  constexpr float endless = std::numeric_limits<float>::infinity();
  RenderSettings own{.width = given.width,
                     .height = given.height,
                     .camera = {.shutter_open = time, .shutter_close = time},
                     .filter = {Filter::Kind::box, {0.5f, 0.5f}},
                     .samples_per_pixel = given.samples_per_pixel,
                     .time_limit = given.time_limit,
                     .max_depth = given.max_depth,
                     .light_selection = given.light_selection,
                     .seed = given.seed,
                     .clamp = given.bake->measures_light() ? given.clamp / scale : endless,
                     .film_scale = scale,
                     .target = given.target,
                     .grey = given.grey,
                     .texture_memory = given.texture_memory,
                     .despite_damage = given.despite_damage,
                     .frame_number = given.frame_number,
                     .occlusion_distance = given.bake->measures_light() ? endless : given.occlusion_distance,
                     .texture_footprint = given.texture_footprint,
                     .regularize = given.regularize,
                     .force_diffuse = given.force_diffuse,
                     .bake = given.bake,
                     .lod = given.lod,
                     .lod_bias = given.lod_bias};
  validate(own);
  return own;
}

std::filesystem::path file_of_band(std::filesystem::path first, int band) {
  return band == 0 ? first : first.replace_extension(fmt::format(".band{}{}", band + 1, first.extension().string()));
}

RenderResult trace_band(const Scene& scene, const RenderSettings& settings, int band, const RenderProgress& progress,
                        const BakeOptions& options, BakedMap& map) {
  if (!options.checkpoint) return render(scene, settings, progress, {.farm = options.farm});
  Checkpoint checkpoint(file_of_band(*options.checkpoint, band), options.checkpointing);
  RenderResult result = checkpoint.render(scene, options.identity, settings, progress, options.farm);
  try {
    checkpoint.finish();
  } catch (const std::system_error& error) {  // The map can still be written.
    map.unsaved.emplace_back(error.what());
  }
  return result;
}

void trace_bands(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress,
                 const BakeOptions& options, RowStore& traced, BakedMap& map) {
  const int rows = band_rows(options, settings.width);
  for (int band = 0, y = 0; y < settings.height && !map.cancelled; ++band, y += rows) {
    RenderSettings own = settings;
    const int end = std::min(y + rows, settings.height);
    own.crop = {0, y, settings.width, end};
    own.time_limit = std::max((settings.time_limit - map.stats.seconds) * (end - y) / (settings.height - y), 1e-6);
    const auto report = [&](double share) { return progress(std::lerp<double>(y, end, share) / settings.height); };
    RenderResult result = trace_band(scene, own, band, report, options, map);
    traced.append(result.picture.rgba);
    map.stats.add(result.stats);
    map.damaged_textures = std::move(result.damaged_textures);
    map.cancelled = result.cancelled;
    if (map.cancelled && end < settings.height) map.stats.samples_per_pixel = 0;
  }
}

}  // namespace

std::vector<BakePart> bake_parts(const Scene& scene, const RenderSettings& settings) {
  const std::shared_ptr<const Surfaces> surfaces = Atlas::surfaces_of(scene, settings_to_trace(settings));
  std::vector<BakePart> parts;
  for (const std::span<const SurfacePart> whole : Atlas::wholes_of(*surfaces))
    parts.push_back({whole[0].name, whole[0].shape, whole[0].copy});
  return parts;
}

std::set<int> bake_tiles(const Scene& scene, const RenderSettings& settings) {
  const std::shared_ptr<const Surfaces> surfaces = Atlas::surfaces_of(scene, settings_to_trace(settings));
  return udim_tiles_of(*surfaces, Atlas::parts_of(*surfaces, *settings.bake));
}

void check_bake(const Scene& scene, const RenderSettings& settings) { Atlas::of(scene, settings_to_trace(settings)); }

BakedMap bake(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress,
              const BakeOptions& options) {
  if (options.padding < 0 || options.padding > BakeOptions::most_padding)
    throw Error("the padding is {} texels; expected 0 to {}", options.padding, BakeOptions::most_padding);
  RenderSettings own = settings_to_trace(settings);
  const std::shared_ptr<const Atlas> atlas = Atlas::of(scene, own);
  own.width = atlas->width();
  own.height = atlas->height();
  const double tracing_share = options.denoiser ? 0.8 : 1;
  const auto report_from = [&](double first, double last) {
    return [&progress, first, last](double share) { return !progress || progress(std::lerp(first, last, share)); };
  };

  BakedMap map;
  RowStore traced(own.width, own.height);
  trace_bands(scene, own, report_from(0, tracing_share), options, traced, map);

  BakeOptions finishing = options;
  if (map.cancelled) finishing.denoiser = nullptr;
  Finisher finisher(traced, own.bake->mode, finishing, report_from(tracing_share, 1));
  const auto state = std::make_shared<BakedMap::State>();
  state->mode = own.bake->mode;
  if (atlas->ptex()) {
    finish_ptex(finisher, *atlas->ptex(), state->ptex);
  } else {
    finish_image(finisher, state->image.emplace(own.width, own.height));
  }
  map.state = state;
  map.cancelled |= finisher.cancelled();
  map.metadata = metadata_of(own, {.stats = map.stats, .cancelled = map.cancelled});
  map.metadata["motu/padding"] = options.padding;
  map.metadata.insert(finisher.metadata().begin(), finisher.metadata().end());
  return map;
}

}  // namespace motu
