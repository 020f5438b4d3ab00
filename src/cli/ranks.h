// A command under an MPI launcher.
#pragma once
#include "motu/cluster.h"

namespace motu::cli {

/// Returns this rank's exit code. `render` and `view` spread over the ranks; other commands run on the head alone.
int run_as_rank(const Launch& launch, int argc, const char* const* argv);

}  // namespace motu::cli
