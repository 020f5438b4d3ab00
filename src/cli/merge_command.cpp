#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/outputs.h"
#include "cli/process.h"
#include "motu/denoiser.h"
#include "motu/image_io.h"
#include "motu/merge.h"

namespace motu::cli {
namespace {

void check_merge_outputs(const MergeCommand& command) {
  for (const std::filesystem::path& output : command.outputs) {
    check_writable(output);
    if (std::ranges::any_of(command.inputs, [&](const auto& input) { return same_file(output, input); }))
      throw Error(Location{output.string()}, "this would overwrite a file that is merged; name another");
  }
}

void denoise_merged(Denoiser& denoiser, Picture& picture) {
  if (picture.metadata.contains("motu/show")) throw Error("the files show a layer; expected pictures for --denoise");
  if (!picture.layers.contains(Aov::albedo) || !picture.layers.contains(Aov::normal))
    throw Error("--denoise needs albedo and normals in every file; render them with --aov albedo,normal");
  denoiser.denoise({picture, typical_luminance(picture)}, picture);
}

std::string samples_text(const MergedPicture& merged) {
  const int least = std::get<int>(merged.picture.metadata.at("motu/samples_per_pixel"));
  const double most = merged.samples.empty() ? least : std::ranges::max(merged.samples);
  return (most > least ? fmt::format("{} to ", least) : "") + counted(most, "sample");
}

}  // namespace

int run(const MergeCommand& command) {
  check_merge_outputs(command);
  Diagnostics findings;
  ViewTransform view{.exposure_stops = command.exposure_stops};
  if (command.ocio) view.display = ocio_view(*command.ocio, findings);
  report_findings(findings, Strictness::normal);
  std::optional<Denoiser> denoiser;
  if (command.denoise) denoiser.emplace();

  MergedPicture merged = merge_renders(command.inputs, {.raw = command.denoise, .ignore_scene = command.ignore_scene});
  say(fmt::format("merged {}: {}x{}, {} a pixel", counted(static_cast<double>(command.inputs.size()), "file"),
                  merged.picture.window.width(), merged.picture.window.height(), samples_text(merged)));
  for (const std::string& note : merged.notes) say("note: " + note);
  if (denoiser) denoise_merged(*denoiser, merged.picture);

  defer_interrupts();  // So that no half-written file is left.
  for (const std::filesystem::path& output : command.outputs) {
    if (pending_interrupt()) return exit_interrupted(pending_interrupt());
    write_merged(output, merged, view);
    say("wrote " + output.string());
  }
  return 0;
}

}  // namespace motu::cli
