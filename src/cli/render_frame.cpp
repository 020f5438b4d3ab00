#include "cli/render_frame.h"

#include <fmt/ranges.h>

#include "cli/checkpointing.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/outputs.h"
#include "cli/process.h"
#include "cli/progress.h"
#include "cli/render_stats.h"
#include "motu/image_io.h"
#include "motu/render.h"

namespace motu::cli {
namespace {

/// Shows progress until it is destroyed, and cancels on a signal.
RenderProgress metered(const std::string& activity) {
  return [meter = std::make_shared<Meter>(activity)](double share) {
    meter->update(share);
    return pending_interrupt() == 0;
  };
}

void report_render(const RenderResult& result, Diagnostics& diagnostics) {
  const RenderStats& stats = result.stats;
  const std::string resumed = stats.resumed_samples > 0
                                  ? fmt::format(", {} of them new,", stats.samples_per_pixel - stats.resumed_samples)
                                  : "";
  say(fmt::format("{} {} a pixel{} in {} ({:.1f} M rays/s, {})", result.cancelled ? "interrupted at" : "rendered",
                  counted(stats.samples_per_pixel, "sample"), resumed, duration_text(stats.seconds),
                  static_cast<double>(stats.rays) / 1e6 / stats.seconds, name_of(stats.target)));
  if (const auto& range = result.shown_range)
    say(fmt::format("the colours span {:g} to {:g}", range->low, range->high));

  const std::size_t said = diagnostics.entries().size();
  if (stats.dropped_samples > 0)
    diagnostics.report(Finding::note, {}, "a sample was too bright for a float, and counts as black",
                       stats.dropped_samples);
  for (const std::string& damage : result.damaged_textures)
    diagnostics.report(Finding::fallback, {}, damage + "; grey stands in for that part of the texture");
  for (const Diagnostics::Entry& entry : std::span(diagnostics.entries()).subspan(said))
    (entry.kind == Finding::note ? say : warn)(describe(entry));
}

/// An interrupt leaves the noisy picture, as one that was cancelled.
void denoise(Denoiser& denoiser, RenderJob& job, RenderResult& result) {
  const double started = seconds_since_start();
  result.cancelled = !denoiser.denoise(std::move(result.denoiser_input.value()), result.picture, metered("denoising"));
  job.denoise_seconds = seconds_since_start() - started;
  say(result.cancelled ? "interrupted while denoising" : "denoised in " + duration_text(job.denoise_seconds));
}

/// What only the command line knows of the render.
void add_metadata(const RenderCommand& command, Metadata& metadata) {
  metadata["motu/version"] = MOTU_VERSION;
  metadata["motu/scene"] = command.scene;
  if (command.edits) metadata["motu/edits"] = command.edits->string();
  std::vector<std::string> rules;
  rules.reserve(command.loading.refinement.rules.size());
  for (const auto& [level, pattern] : command.loading.refinement.rules)
    rules.push_back(fmt::format("{}{}{}", level, pattern.empty() ? "" : ":", pattern));
  const auto list = [&](const char* key, const std::vector<std::string>& words) {
    if (!words.empty()) metadata[key] = fmt::to_string(fmt::join(words, " "));
  };
  if (command.loading.dialect) metadata["motu/dialect"] = name_of(*command.loading.dialect);
  list("motu/subdivide", rules);
  list("motu/only", command.loading.selection.only);
  list("motu/exclude", command.loading.selection.exclude);
}

/// Without the layers that only other products asked for.
Picture picture_for(const Product& product, const RenderCommand& command, Picture picture) {
  std::erase_if(picture.layers, [&](const auto& layer) {
    return !product.render.layers.contains(layer.first) && !command.overrides.layers.contains(layer.first);
  });
  return picture;
}

/// Opaque black around the picture's own window, unless its backdrop is transparent.
Picture on_canvas(const Picture& picture, const PixelBox& canvas, bool transparent) {
  Picture whole{.width = picture.width, .height = picture.height, .window = canvas, .is_diagram = picture.is_diagram};
  whole.rgba.resize(std::size_t{4} * canvas.width() * canvas.height());
  for (std::size_t alpha = 3; alpha < whole.rgba.size() && !transparent; alpha += 4) whole.rgba[alpha] = 1;
  paste(picture, whole);
  return whole;
}

/// One file that fails does not cost the others. Returns whether all were written.
bool write_pictures(const RenderJob& job, const RenderResult& result, const ViewTransform& view) {
  const std::vector<std::filesystem::path>& outputs = job.command.outputs;
  bool all = true;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::filesystem::path path = result.cancelled ? partial_name(outputs[i]) : outputs[i];
    try {
      if (job.products.size() > 1) {
        write_picture(path, picture_for(job.products[i], job.command, result.picture), view);
      } else if (job.settings.canvas && !holds_layers(path)) {
        write_picture(path, on_canvas(result.picture, *job.settings.canvas, job.settings.transparent), view);
      } else {
        write_picture(path, result.picture, view);
      }
      say("wrote " + path.string());
    } catch (const std::runtime_error& error) {
      say_error(error.what());
      all = false;
    }
  }
  return all;
}

}  // namespace

int render_frame(const RenderSession& session, RenderJob& job) {
  const RenderCommand& command = job.command;
  const PixelBox box = job.settings.window();
  say(fmt::format("loaded {}{}in {}; rendering {}x{}",
                  command.frames.empty() ? "" : fmt::format("frame {} ", job.settings.frame_number.value()),
                  job.loaded.cache == CacheUse::hit ? "from the cache " : "", duration_text(job.load_seconds),
                  box.width(), box.height()));
  Metadata metadata;
  add_metadata(command, metadata);
  const std::unique_ptr<Checkpoint> checkpoint = open_checkpoint(command, metadata);
  const Scene& scene = job.loaded.scene.value();
  Farm* const farm = command.cluster ? command.cluster->farm() : nullptr;
  RenderResult result =
      checkpoint ? checkpoint->render(scene, job.loaded.identity.value(), job.settings, metered("rendering"), farm)
                 : render(scene, job.settings, metered("rendering"), {.farm = farm});
  report_render(result, job.diagnostics);
  // Before the pictures: after a signal, the process may have little time.
  const bool saved = !checkpoint || finish_checkpoint(command, *checkpoint);
  if (session.denoiser() && !result.cancelled) denoise(*session.denoiser(), job, result);
  result.picture.metadata.merge(metadata);

  const bool written = write_pictures(job, result, session.view());
  if (command.stats) write_stats(*command.stats, job, result);
  if (result.cancelled) return exit_interrupted(pending_interrupt());
  return written && saved ? 0 : exit_failure;
}

}  // namespace motu::cli
