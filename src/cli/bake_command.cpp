#include <fmt/format.h>

#include "cli/bake_plan.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/edits.h"
#include "cli/findings.h"
#include "cli/outputs.h"
#include "cli/process.h"
#include "cli/render_report.h"
#include "cli/render_stats.h"
#include "cli/scene_source.h"
#include "motu/bake.h"

namespace motu::cli {
namespace {

RenderJob load_for(const BakeCommand& command, Diagnostics findings) {
  const EditList edits = read_edits(command.edits);
  LoadOptions options = command.loading;
  options.accept = [&](const SceneSettings&, const Diagnostics& found) {
    return !must_stop(found, command.strictness);
  };
  RenderJob job{command, std::move(findings), {}, load_with_progress(SceneSource(command.scene), options)};
  job.loaded.settings = with_edits(job.loaded.settings, edits);
  job.settings = bake_settings(command, job.loaded.settings);
  take_loaded(edits, 0, job);
  return job;
}

/// Returns whether all were written.
bool write_map(const BakedMap& map, const PlannedMap& plan, const ViewTransform& view) {
  for (const std::string& problem : map.unsaved) say_error(problem);
  bool all = map.unsaved.empty();
  for (const std::filesystem::path& output : plan.outputs)
    all &= write_output(output, map.cancelled, [&](const std::filesystem::path& path) { map.write(path, view); });
  return all;
}

}  // namespace

int run(const BakeCommand& command) {
  if (command.quiet) be_quiet();
  check_bake_command(command);
  Diagnostics findings;
  const ViewTransform view{command.exposure_stops, command.ocio ? ocio_view(*command.ocio, findings) : nullptr};
  const auto denoiser = command.overrides.denoise ? std::make_unique<Denoiser>() : nullptr;
  RenderJob job = load_for(command, std::move(findings));
  report_findings(job.diagnostics, command.strictness);
  std::vector<PlannedMap> maps = plan_maps(command, job.loaded, job.settings);
  std::erase_if(maps, [&](const PlannedMap& map) { return command.skip_existing && skips_existing(map.outputs); });
  say(fmt::format("loaded {}in {}; baking {}", job.loaded.cache == CacheUse::hit ? "from the cache " : "",
                  duration_text(job.load_seconds), counted(static_cast<double>(maps.size()), "map")));
  defer_interrupts();

  BakeOptions options{.denoiser = denoiser.get(),
                      .farm = command.cluster ? command.cluster->farm() : nullptr,
                      .identity = job.loaded.identity.value_or(SceneIdentity{}),
                      .checkpointing = {command.checkpoint_interval, metadata_of(command), say}};
  options.padding = command.padding.value_or(options.padding);
  RenderResult all;
  bool written = true;
  for (std::size_t i = 0; i < maps.size() && !all.cancelled; ++i) {
    PlannedMap& plan = maps[i];
    plan.settings.time_limit =
        std::max((job.settings.time_limit - all.stats.seconds) / static_cast<double>(maps.size() - i), 1e-6);
    options.checkpoint = plan.checkpoint;
    BakedMap map = bake(*job.loaded.scene, plan.settings, metered("baking"), options);
    say(effort_text(map.stats, map.cancelled, "baked", "texel"));
    report_mishaps(map.stats, map.damaged_textures, job.diagnostics);
    map.metadata.merge(metadata_of(command));
    written &= write_map(map, plan, view);
    all.stats.add(map.stats);
    all.cancelled = map.cancelled || (pending_interrupt() && i + 1 < maps.size());
  }
  if (command.stats) write_stats(*command.stats, job, all);
  finish_caching(job.loaded);
  if (all.cancelled) return exit_interrupted(pending_interrupt());
  return written ? 0 : exit_failure;
}

}  // namespace motu::cli
