// What a rank can find out about where it runs.
#pragma once
#include <string>
#include <vector>

namespace motu::cluster {

struct Cores {
  std::vector<int> bound;    ///< The processors that it may run on.
  int allowed = 1;           ///< The threads that it would use alone: fewer than those, if its cgroup has a quota.
  int usable = 1;            ///< The processors that it could have been bound to.
  bool is_one_core = false;  ///< `bound` are the hardware threads of a single core.
};

Cores find_cores();
/// Containers on one machine have the same, whatever their host names.
std::string machine_id();

}  // namespace motu::cluster
