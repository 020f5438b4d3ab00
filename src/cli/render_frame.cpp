#include "cli/render_frame.h"

#include <fmt/format.h>

#include "cli/checkpointing.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/process.h"
#include "cli/render_report.h"
#include "cli/render_stats.h"
#include "motu/image_io.h"
#include "motu/render.h"

namespace motu::cli {
namespace {

/// An interrupt leaves the noisy picture, as one that was cancelled.
void denoise(Denoiser& denoiser, RenderJob& job, RenderResult& result) {
  const double started = seconds_since_start();
  result.cancelled = !denoiser.denoise(std::move(result.denoiser_input.value()), result.picture, metered("denoising"));
  job.denoise_seconds = seconds_since_start() - started;
  say(result.cancelled ? "interrupted while denoising" : "denoised in " + duration_text(job.denoise_seconds));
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

/// Returns whether all were written.
bool write_pictures(const RenderJob& job, const RenderResult& result, const ViewTransform& view) {
  const std::vector<std::filesystem::path>& outputs = job.command.outputs;
  bool all = true;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    all &= write_output(outputs[i], result.cancelled, [&](const std::filesystem::path& path) {
      if (job.products.size() > 1) {
        write_picture(path, picture_for(job.products[i], job.command, result.picture), view);
      } else if (job.settings.canvas && !holds_layers(path)) {
        write_picture(path, on_canvas(result.picture, *job.settings.canvas, job.settings.transparent), view);
      } else {
        write_picture(path, result.picture, view);
      }
    });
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
  Metadata metadata = metadata_of(command);
  const std::unique_ptr<Checkpoint> checkpoint = open_checkpoint(command, metadata);
  const Scene& scene = job.loaded.scene.value();
  Farm* const farm = command.cluster ? command.cluster->farm() : nullptr;
  RenderResult result =
      checkpoint ? checkpoint->render(scene, job.loaded.identity.value(), job.settings, metered("rendering"), farm)
                 : render(scene, job.settings, metered("rendering"), {.farm = farm});
  say(effort_text(result.stats, result.cancelled, "rendered", "pixel"));
  if (const auto& range = result.shown_range)
    say(fmt::format("the colours span {:g} to {:g}", range->low, range->high));
  report_mishaps(result.stats, result.damaged_textures, job.diagnostics);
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
