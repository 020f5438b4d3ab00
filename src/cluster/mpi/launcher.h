// What is asked of the launcher itself, through PMIx.
#pragma once
#include <span>

namespace motu::cluster {

/// Has these ranks of this job ended, in a way that does not count as the job's failure. `MPI_Abort` cannot do that:
/// under `--with-ft ulfm` it ends only its caller. False if the launcher will not.
bool dismiss_ranks(std::span<const int> ranks);

/// Has SIGCONT sent to all ranks of this job, if the launcher will.
void continue_job();

}  // namespace motu::cluster
