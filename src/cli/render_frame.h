#pragma once
#include "cli/render_job.h"

namespace motu::cli {

/// Renders a job that has its scene, and writes its files. Returns the exit code.
int render_frame(const RenderSession& session, RenderJob& job);

}  // namespace motu::cli
