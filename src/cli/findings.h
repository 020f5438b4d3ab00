// Telling the user what loading found.
#pragma once
#include <string>

#include "cli/options.h"
#include "motu/diagnostics.h"

namespace motu::cli {

/// "scene.pbrt:12: missing file: wood.png (3 times)".
std::string describe(const Diagnostics::Entry& entry);

bool must_stop(const Diagnostics& diagnostics, Strictness strictness);

/// Says the notes, then one counted list of what changes the picture. Throws `Error` after that if `must_stop`.
void report_findings(const Diagnostics& diagnostics, Strictness strictness);

}  // namespace motu::cli
