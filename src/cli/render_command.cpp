#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/json_text.h"
#include "cli/outputs.h"
#include "cli/overrides.h"
#include "cli/process.h"
#include "cli/progress.h"
#include "motu/files.h"
#include "motu/render.h"

namespace motu::cli {
namespace {

namespace fs = std::filesystem;

/// Everything that a render needs, checked.
struct Job {
  Diagnostics diagnostics;
  RenderSettings settings;
  std::vector<fs::path> outputs;
  std::optional<Scene> scene;  ///< None if `diagnostics` must stop the render.
  double load_seconds = 0;
};

Job load(const RenderCommand& command) {
  const SceneSource source(command.scene);
  check_overrides(command.overrides);
  check_outputs(command, source);

  const Heartbeat heartbeat("loading");
  Job job{.outputs = command.outputs};
  SceneBuilder builder(job.diagnostics);
  const SceneSettings own = source.read(builder, job.diagnostics);
  job.settings = apply_overrides(command.overrides, own, source.file().parent_path());
  if (job.outputs.empty()) job.outputs = {default_output(own.output, source, job.diagnostics)};
  for (const fs::path& output : job.outputs) check_spares_inputs(output, own.inputs);
  if (command.stats) check_spares_inputs(*command.stats, own.inputs);
  if (!must_stop(job.diagnostics, command.strictness)) job.scene = builder.finish();
  job.load_seconds = seconds_since_start();
  return job;
}

RenderResult render_with_progress(const Scene& scene, const RenderSettings& settings) {
  RenderMeter meter;
  return render(scene, settings, [&](double share) {
    meter.update(share);
    return pending_interrupt() == 0;
  });
}

/// One file that fails does not cost the others. Returns whether all were written.
bool write_pictures(const std::vector<fs::path>& outputs, const RenderResult& result, const ViewTransform& view) {
  bool all = true;
  for (const fs::path& output : outputs) {
    const fs::path path = result.cancelled ? partial_name(output) : output;
    try {
      write_picture(path, result.picture, view);
      say("wrote " + path.string());
    } catch (const std::runtime_error& error) {
      say_error(error.what());
      all = false;
    }
  }
  return all;
}

Json stats_of(const Job& job, const SceneSummary& summary, const RenderResult& result) {
  Json warnings = Json::array();
  for (const Diagnostics::Entry& entry : job.diagnostics.entries()) warnings.push_back(describe(entry));
  const RenderStats& stats = result.stats;
  return {{"load_seconds", job.load_seconds},
          {"render_seconds", stats.seconds},
          {"samples_per_pixel", stats.samples_per_pixel},
          {"rays", stats.rays},
          {"peak_bytes", peak_resident_bytes()},
          {"scene_bytes", summary.bytes.packed()},
          {"target", name_of(stats.target)},
          {"cache", "off"},
          {"interrupted", result.cancelled},
          {"warnings", warnings},
          {"breakdown",
           {{"traversal", stats.breakdown.traversal},
            {"surface", stats.breakdown.surface},
            {"texture", stats.breakdown.texture},
            {"shading", stats.breakdown.shading},
            {"other", stats.breakdown.other}}}};
}

}  // namespace

int run(const RenderCommand& command) {
  Job job = load(command);
  report_findings(job.diagnostics, command.strictness);
  const Scene& scene = job.scene.value();

  defer_interrupts();
  const PixelBox box = job.settings.crop.value_or(PixelBox{0, 0, job.settings.width, job.settings.height});
  say(fmt::format("loaded in {}; rendering {}x{}", duration_text(job.load_seconds), box.width(), box.height()));
  const RenderResult result = render_with_progress(scene, job.settings);
  const RenderStats& stats = result.stats;
  say(fmt::format("{} {} a pixel in {} ({:.1f} M rays/s, {})", result.cancelled ? "interrupted at" : "rendered",
                  counted(stats.samples_per_pixel, "sample"), duration_text(stats.seconds),
                  static_cast<double>(stats.rays) / 1e6 / stats.seconds, name_of(stats.target)));

  if (stats.dropped_samples > 0) {
    job.diagnostics.report(Finding::note, {}, "a sample was too bright for a float, and counts as black",
                           stats.dropped_samples);
    say(describe(job.diagnostics.entries().back()));
  }

  const bool written = write_pictures(job.outputs, result, command.view);
  if (command.stats) write_file(*command.stats, json_text(stats_of(job, scene.summary(), result)));
  if (result.cancelled) return exit_interrupted(pending_interrupt());
  return written ? 0 : exit_failure;
}

}  // namespace motu::cli
