#include "cli/render_job.h"

#include <algorithm>

#include "cli/checkpointing.h"
#include "cli/console.h"
#include "cli/edits.h"
#include "cli/findings.h"
#include "cli/frame_range.h"
#include "cli/outputs.h"
#include "cli/overrides.h"
#include "cli/process.h"
#include "cli/products.h"

namespace motu::cli {
namespace {

/// The files of which each frame has its own.
std::vector<std::filesystem::path*> files_of_a_frame(RenderCommand& command) {
  std::vector<std::filesystem::path*> files;
  files.reserve(command.outputs.size());
  for (std::filesystem::path& output : command.outputs) files.push_back(&output);
  if (command.stats) files.push_back(&*command.stats);
  if (command.checkpoint) files.push_back(&*command.checkpoint);
  return files;
}

/// Throws `Error` if two of its frames would share a file.
RenderCommand at_frame(RenderCommand command, std::optional<double> frame) {
  if (!frame) return command;
  command.loading.frame = frame;
  for (std::filesystem::path* file : files_of_a_frame(command)) {
    if (command.frames.size() > 1) {
      if (!has_placeholder(*file))
        throw Error("all {} frames would be written to {}; expected a place for the number, as in {}.####{}",
                    command.frames.size(), file->string(), file->stem().string(), file->extension().string());
      path_at_frame(*file, command.frames[1]);  // It has the step's decimals, for which there must be room.
    }
    *file = path_at_frame(*file, *frame);
  }
  return command;
}

bool skips(const RenderCommand& command) { return command.skip_existing && skips_existing(command.outputs); }

}  // namespace

void take_loaded(const EditList& edits, double started, RenderJob& job) {
  apply_edits(edits, job.loaded);
  for (const Diagnostics::Entry& entry : job.loaded.findings.entries())
    job.diagnostics.report(entry.kind, entry.first_seen, entry.message, entry.count);
  job.load_seconds = seconds_since_start() - started;
}

RenderSession::RenderSession(const RenderCommand& command) : command_(command), source_(command.scene) {
  check_overrides(command.overrides);
  edits_ = read_edits(command.edits);
  view_.exposure_stops = command.exposure_stops;
  if (command.ocio) view_.display = ocio_view(*command.ocio, own_findings_);
  if (!command.overrides.denoise) return;
  if (command.overrides.show) {
    own_findings_.report(Finding::note, {}, "what --show draws is not denoised");
  } else {
    denoiser_ = std::make_unique<Denoiser>();
  }
}

/// Before the world is read, so that a slip does not cost that, and again when all its files are known.
RenderJob RenderSession::plan(const SceneSettings& unedited) const {
  SceneSettings own = with_edits(unedited, edits_);
  RenderJob job{command_, own_findings_};
  job.products = choose_products(command_, own, job.diagnostics);
  job.settings = apply_overrides(command_.overrides, own, source_.folder());
  job.settings.texture_memory = command_.loading.refinement.texture_memory.value_or(job.settings.texture_memory);
  job.settings.despite_damage = command_.strictness == Strictness::keep_going;
  if (!command_.outputs.empty()) job.products.clear();
  for (const Product& product : job.products)
    job.command.outputs.push_back(file_of(product, command_, source_, job.diagnostics));
  if (job.command.outputs.empty())
    job.command.outputs = {default_output(own.output, !job.settings.layers.empty(), source_, job.diagnostics)};
  job.command = at_frame(std::move(job.command), job.settings.frame_number);
  for (const std::filesystem::path* file : files_of_a_frame(job.command)) check_spares_inputs(*file, own.inputs);
  if (!job.products.empty()) std::ranges::for_each(job.command.outputs, make_room_for);
  return job;
}

std::optional<RenderJob> RenderSession::load(std::optional<double> frame, double started) {
  const RenderCommand command = at_frame(command_, frame);
  if (skips(command)) return {};
  check_outputs(command, source_);
  check_checkpoint(command);

  LoadOptions options = command.loading;
  options.check = [&](const SceneSettings& own) { plan(own); };
  options.accept = [&](const SceneSettings& own, const Diagnostics& findings) {
    plan(own);
    return !must_stop(findings, command.strictness);
  };
  LoadedScene loaded = load_with_progress(shot_, std::move(options));
  RenderJob job = plan(loaded.settings);
  if (skips(job.command)) return {};  // The scene may have named the picture, or chosen the frame.
  check_checkpoint(job.command);
  job.loaded = std::move(loaded);
  take_loaded(edits_, started, job);
  return job;
}

}  // namespace motu::cli
