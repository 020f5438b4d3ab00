// --stats.
#pragma once
#include "cli/render_job.h"
#include "motu/render.h"

namespace motu::cli {

void write_stats(const std::filesystem::path& path, const RenderJob& job, const RenderResult& result);

}  // namespace motu::cli
