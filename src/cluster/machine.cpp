#include "cluster/machine.h"

#include <sched.h>
#include <tbb/info.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <fstream>
#include <future>

#include "motu/cluster.h"

namespace motu {
namespace cluster {
namespace {

using Mask = std::array<cpu_set_t, 8>;  ///< As many processors as Linux allows.

std::string first_line(const std::string& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::vector<int> processors_of_this_thread() {
  Mask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  std::vector<int> processors;
  for (int i = 0; i < static_cast<int>(mask.size()) * CPU_SETSIZE; ++i)
    if (CPU_ISSET_S(i, sizeof mask, mask.data())) processors.push_back(i);
  return processors;
}

/// A thread that asks for all gets those of its cpuset, which is how a scheduler fences a job in.
int count_usable_processors() {
  const auto ask_for_all = [] {
    Mask mask;
    std::memset(mask.data(), 0xff, sizeof mask);
    sched_setaffinity(0, sizeof mask, mask.data());
    return static_cast<int>(processors_of_this_thread().size());
  };
  return std::async(std::launch::async, ask_for_all).get();
}

std::optional<int> whole_variable(const char* name) {
  const char* text = std::getenv(name);
  int value = 0;
  if (!text || std::from_chars(text, text + std::strlen(text), value).ec != std::errc()) return {};
  return value;
}

}  // namespace

Cores find_cores() {
  Cores cores{processors_of_this_thread(), tbb::info::default_concurrency(), count_usable_processors()};
  const auto core_of = [](int processor) {
    return first_line(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", processor));
  };
  const std::string first = core_of(cores.bound.at(0));
  cores.is_one_core = cores.bound.size() == 1 ||
                      (!first.empty() && std::ranges::all_of(cores.bound, [&](int i) { return core_of(i) == first; }));
  return cores;
}

std::string machine_id() { return first_line("/proc/sys/kernel/random/boot_id"); }

}  // namespace cluster

std::optional<Launch> find_launch() {
  // Without PMIX_RANK, srun's tasks are programs that know nothing of each other.
  const std::optional<int> rank = cluster::whole_variable("PMIX_RANK");
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"})
    if (const std::optional<int> ranks = cluster::whole_variable(name); rank && ranks) return Launch{*rank, *ranks};
  return {};
}

}  // namespace motu
