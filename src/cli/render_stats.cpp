#include "cli/render_stats.h"

#include "cli/findings.h"
#include "cli/json_text.h"
#include "cli/process.h"
#include "motu/files.h"

namespace motu::cli {
namespace {

Json stats_of(const RenderJob& job, const SceneSummary& summary, const RenderResult& result) {
  Json warnings = Json::array();
  for (const Diagnostics::Entry& entry : job.diagnostics.entries()) warnings.push_back(describe(entry));
  const RenderStats& stats = result.stats;
  return {{"load_seconds", job.load_seconds},
          {"render_seconds", stats.seconds},
          {"denoise_seconds", job.denoise_seconds},
          {"samples_per_pixel", stats.samples_per_pixel},
          {"resumed_samples", stats.resumed_samples},
          {"rays", stats.rays},
          {"peak_bytes", peak_resident_bytes()},
          {"scene_bytes", summary.bytes.packed()},
          {"texture_cache",
           {{"peak_bytes", stats.texture_cache.peak_bytes},
            {"misses", stats.texture_cache.misses},
            {"loaded_bytes", stats.texture_cache.loaded_bytes},
            {"files", stats.texture_cache.files}}},
          {"target", name_of(stats.target)},
          {"cache", name_of(job.loaded.cache)},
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

void write_stats(const std::filesystem::path& path, const RenderJob& job, const RenderResult& result) {
  Json stats = stats_of(job, job.loaded.scene.value().summary(), result);
  if (job.settings.frame_number) stats["frame"] = *job.settings.frame_number;
  write_file(path, json_text(stats));
}

}  // namespace motu::cli
