#include <set>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/process.h"
#include "cli/render_frame.h"
#include "cli/scene_source.h"

namespace motu::cli {
namespace {

/// Those that no earlier frame has `said`.
Diagnostics new_findings(const Diagnostics& findings, std::set<std::string>& said) {
  Diagnostics fresh;
  for (const Diagnostics::Entry& entry : findings.entries())
    if (said.insert(describe(entry)).second) fresh.report(entry.kind, entry.first_seen, entry.message, entry.count);
  return fresh;
}

}  // namespace

int run(const RenderCommand& command) {
  if (command.quiet) be_quiet();
  for (const std::string& option : command.unused_options) say("note: pbrt's option " + option + " is not used");
  RenderSession session(command);
  std::vector<std::optional<double>> frames(command.frames.begin(), command.frames.end());
  if (frames.empty()) frames.emplace_back();
  std::set<std::string> said;
  double started = 0;
  for (const std::optional<double>& frame : frames) {
    if (pending_interrupt()) return exit_interrupted(pending_interrupt());
    std::optional<RenderJob> job = session.load(frame, started);
    if (!job) continue;
    report_findings(new_findings(job->diagnostics, said), command.strictness);
    defer_interrupts();
    const int code = render_frame(session, *job);
    finish_caching(job->loaded);
    if (code != 0) return code;
    started = seconds_since_start();
  }
  return 0;
}

}  // namespace motu::cli
