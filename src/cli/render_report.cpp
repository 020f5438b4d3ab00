#include "cli/render_report.h"

#include <fmt/ranges.h>

#include "cli/console.h"
#include "cli/findings.h"
#include "cli/process.h"
#include "cli/progress.h"

namespace motu::cli {

RenderProgress metered(const std::string& activity) {
  return [meter = std::make_shared<Meter>(activity)](double share) {
    meter->update(share);
    return pending_interrupt() == 0;
  };
}

std::string effort_text(const RenderStats& stats, bool cancelled, std::string_view done, std::string_view unit) {
  const std::string resumed = stats.resumed_samples > 0
                                  ? fmt::format(", {} of them new,", stats.samples_per_pixel - stats.resumed_samples)
                                  : "";
  return fmt::format("{} {} a {}{} in {} ({:.1f} M rays/s, {})", cancelled ? "interrupted at" : done,
                     counted(stats.samples_per_pixel, "sample"), unit, resumed, duration_text(stats.seconds),
                     static_cast<double>(stats.rays) / 1e6 / stats.seconds, name_of(stats.target));
}

void report_mishaps(const RenderStats& stats, std::span<const std::string> damaged_textures, Diagnostics& diagnostics) {
  const std::size_t said = diagnostics.entries().size();
  if (stats.dropped_samples > 0)
    diagnostics.report(Finding::note, {}, "a sample was too bright for a float, and counts as black",
                       stats.dropped_samples);
  for (const std::string& damage : damaged_textures)
    diagnostics.report(Finding::fallback, {}, damage + "; grey stands in for that part of the texture");
  for (const Diagnostics::Entry& entry : std::span(diagnostics.entries()).subspan(said))
    (entry.kind == Finding::note ? say : warn)(describe(entry));
}

Metadata metadata_of(const RenderCommand& command) {
  Metadata metadata;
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
  return metadata;
}

}  // namespace motu::cli
