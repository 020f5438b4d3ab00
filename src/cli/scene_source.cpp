#include "cli/scene_source.h"

#include <fmt/format.h>

#include "cli/console.h"
#include "cli/process.h"
#include "cli/progress.h"
#include "motu/memory.h"

namespace motu::cli {
namespace {

std::string loading_text(const LoadProgress& progress, double seconds) {
  const std::string so_far = duration_text(seconds);
  if (progress.stage == LoadProgress::Stage::opening) return "loading, " + so_far;
  if (progress.stage == LoadProgress::Stage::building) return "loading, " + so_far + ": building";
  const auto done = static_cast<double>(progress.bytes.done), known = static_cast<double>(progress.bytes.known);
  if (progress.stage == LoadProgress::Stage::identifying)
    return fmt::format("loading, {}: identifying the scene, {} of {}", so_far, bytes_text(done), bytes_text(known));
  if (!(done > 0 && done <= known)) return "loading, " + so_far;
  return fmt::format("loading, {}: {} of {}, about {} left", so_far, bytes_text(done), bytes_text(known),
                     duration_text(seconds * (known - done) / done));
}

}  // namespace

LoadedScene load_with_progress(const SceneSource& source, LoadOptions options) {
  Shot shot(source);
  return load_with_progress(shot, std::move(options));
}

LoadedScene load_with_progress(Shot& shot, LoadOptions options) {
  StatusLine line;
  options.progress = [&line, also = options.progress](const LoadProgress& progress) {
    line.update(loading_text(progress, line.seconds()));
    if (also) also(progress);
  };
  return shot.load(options);
}

void finish_caching(LoadedScene& loaded) {
  if (!loaded.writing) return;
  for (Meter meter("writing the cache"); !loaded.writing->wait_for(0.05);) {
    if (pending_interrupt()) loaded.writing->cancel();
    meter.update(loaded.writing->share_done());
  }
  if (const std::string problem = loaded.writing->problem(); !problem.empty())
    say("note: the scene is not cached: " + problem);
  loaded.writing.reset();
}

}  // namespace motu::cli
