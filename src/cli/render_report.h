// What the user and the files are told of a render or a bake.
#pragma once
#include "cli/options.h"
#include "motu/render.h"

namespace motu::cli {

/// Shows progress until it is destroyed, and cancels on a signal.
RenderProgress metered(const std::string& activity);

/// "rendered 16 samples a pixel in 2.1 s (31.0 M rays/s, avx2)". `done` is its first word, and `unit` the pixel.
std::string effort_text(const RenderStats& stats, bool cancelled, std::string_view done, std::string_view unit);

/// Says what went wrong on the way, and adds it to `diagnostics`.
void report_mishaps(const RenderStats& stats, std::span<const std::string> damaged_textures, Diagnostics& diagnostics);

/// What only the command line knows.
Metadata metadata_of(const RenderCommand& command);

}  // namespace motu::cli
