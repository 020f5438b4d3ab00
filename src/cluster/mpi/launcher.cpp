#include "cluster/mpi/launcher.h"

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

// Open MPI's package has the PMIx library without its headers. These are from the PMIx Standard 5.0.
extern "C" {
struct pmix_proc_t {
  char nspace[256];
  std::uint32_t rank;
};
struct pmix_info_t;
void PMIx_Load_procid(pmix_proc_t* process, const char* job, std::uint32_t rank);
pmix_info_t* PMIx_Info_create(std::size_t count);
void PMIx_Info_free(pmix_info_t* info, std::size_t count);
int PMIx_Info_load(pmix_info_t* info, const char* key, const void* value, std::uint16_t type);
int PMIx_Job_control(const pmix_proc_t* targets, std::size_t target_count, const pmix_info_t* directives,
                     std::size_t directive_count, pmix_info_t** results, std::size_t* result_count);
}

namespace motu::cluster {
namespace {

constexpr const char *pmix_job_ctrl_kill = "pmix.jctrl.kill", *pmix_job_ctrl_signal = "pmix.jctrl.sig";
constexpr std::uint16_t pmix_bool = 1, pmix_int = 6;
constexpr std::uint32_t pmix_rank_wildcard = UINT32_MAX - 1;

bool control(const std::vector<std::uint32_t>& ranks, const char* key, const void* value, std::uint16_t type) {
  const char* job = std::getenv("PMIX_NAMESPACE");
  if (!job) return false;
  std::vector<pmix_proc_t> targets(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) PMIx_Load_procid(&targets[i], job, ranks[i]);

  pmix_info_t *directive = PMIx_Info_create(1), *results = nullptr;
  std::size_t result_count = 0;
  PMIx_Info_load(directive, key, value, type);
  const int status = PMIx_Job_control(targets.data(), targets.size(), directive, 1, &results, &result_count);
  PMIx_Info_free(directive, 1);
  PMIx_Info_free(results, result_count);
  return status == 0;
}

}  // namespace

bool dismiss_ranks(std::span<const int> ranks) {
  const bool yes = true;
  return control({ranks.begin(), ranks.end()}, pmix_job_ctrl_kill, &yes, pmix_bool);
}

void continue_job() {
  const int signal = SIGCONT;
  control({pmix_rank_wildcard}, pmix_job_ctrl_signal, &signal, pmix_int);
}

}  // namespace motu::cluster
