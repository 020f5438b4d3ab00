#include "cluster/roster.h"

#include <dlfcn.h>
#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cluster/switchboard.h"
#include "load/cache_slot.h"
#include "render/targets.h"

namespace motu {
namespace cluster {
namespace {

std::optional<Digest> start_of(const std::filesystem::path& path) {
  constexpr std::uint64_t most_bytes = 1 << 20;
  try {
    const DiskFile file(path, O_RDONLY);
    const FileIdentity identity = file.identity();
    if (!identity.is_file()) return {};
    return Digest::of(fmt::format("{} {}", identity.size, file.digest(0, std::min(identity.size, most_bytes)).text()));
  } catch (const std::system_error&) {
    return {};  // A worker does not need the file.
  }
}

/// All targets are built from one source, and every processor can load this one.
Digest kernels_digest() {
  Dl_info module{};
  dladdr(&load_kernels(Target::portable), &module);
  const DiskFile file(module.dli_fname, O_RDONLY);
  return file.digest(0, file.identity().size);
}

/// The ranks on each machine, in their order.
std::map<std::string, std::vector<Rank>> nodes_of(const Members& members) {
  std::map<std::string, std::vector<Rank>> nodes;
  for (const auto& [rank, member] : members)
    nodes[member.machine.empty() ? member.host : member.machine].push_back(rank);
  return nodes;
}

void require_alike(const Members& members) {
  const Member& first = members.at(head);
  for (const auto& [rank, member] : members) {
    if (member.kernels != first.kernels) {
      throw Error("{} has another build of motu's kernels than the head; expected the same on all ranks",
                  rank_name(rank, member.host));
    }
    if (member.scene != first.scene) {
      throw Error("{} was given the scene {}, and the head {}; expected the same on all ranks",
                  rank_name(rank, member.host), member.scene, first.scene);
    }
    if (member.scene_start && first.scene_start && member.scene_start != first.scene_start) {
      throw Error("{} sees another file than the head for the scene {}; expected the same file, or none",
                  rank_name(rank, member.host), first.scene);
    }
  }
}

Target common_target(const Members& members, std::optional<Target> wanted) {
  const auto& [rank, weakest] =
      *std::ranges::min_element(members, {}, [](const auto& item) { return item.second.best_target; });
  if (wanted > weakest.best_target) {
    throw Error("{} cannot run the target {}; its best is {}", rank_name(rank, weakest.host), name_of(*wanted),
                name_of(weakest.best_target));
  }
  return wanted.value_or(weakest.best_target);
}

/// Each processor is split among the ranks that are bound to it, and a quota among the ranks of its container.
void divide_threads(const Members& members, const std::vector<Rank>& node, std::map<Rank, Placement>& placements) {
  std::map<int, int> sharers;
  std::map<std::string, int> ranks_of_host;
  for (const Rank rank : node) {
    ++ranks_of_host[members.at(rank).host];
    for (const int processor : members.at(rank).cores.bound) ++sharers[processor];
  }
  double sum = 1e-6;  // So that thirds add up to one.
  for (const Rank rank : node) {
    const Member& member = members.at(rank);
    double share = 0;
    for (const int processor : member.cores.bound) share += 1. / sharers[processor];
    if (member.cores.allowed < std::ssize(member.cores.bound))
      share = std::min(share, static_cast<double>(member.cores.allowed) / ranks_of_host[member.host]);
    // The running sum is rounded, so that no core is left over.
    const int threads = std::max(1, static_cast<int>(std::floor(sum + share) - std::floor(sum)));
    sum += share;
    if (!member.has_thread_limit && threads < member.cores.allowed) placements[rank].threads = threads;
  }
}

}  // namespace

Member describe_this_rank(const ClusterOptions& options) {
  Member member{host_name(), machine_id(), find_cores(), options.has_thread_limit, best_target(), kernels_digest()};
  const SceneSource source(options.scene);
  if (options.loading.use_cache)
    member.cache_folder = (options.loading.cache ? *options.loading.cache : CacheOptions::from_environment()).folder;
  // Nodes may mount it in different places.
  const std::filesystem::path path = (std::filesystem::path(options.scene) / "").parent_path();
  member.scene = path.filename().string() + options_text(options.loading);
  member.scene_start = start_of(source.file());
  return member;
}

std::map<Rank, Placement> place(const Members& members, std::optional<Target> target, std::uint64_t texture_memory) {
  require_alike(members);
  const Target common = common_target(members, target);
  std::map<Rank, Placement> placements;
  for (const auto& [machine, node] : nodes_of(members)) {
    for (int index = 0; index < std::ssize(node); ++index) {
      const Member& member = members.at(node[index]);
      Placement& placement = placements[node[index]] = {common, index, {}, texture_memory / node.size()};
      for (const Rank lower : std::span(node).first(index))
        if (members.at(lower).host == member.host && members.at(lower).cache_folder == member.cache_folder)
          placement.neighbours.push_back(lower);
    }
    divide_threads(members, node, placements);
  }
  return placements;
}

std::optional<std::string> binding_warning(const Members& members) {
  for (const auto& [machine, node] : nodes_of(members)) {
    std::set<int> busy;
    for (const Rank rank : node) busy.insert(members.at(rank).cores.bound.begin(), members.at(rank).cores.bound.end());
    for (const Rank rank : node) {
      const Member& member = members.at(rank);
      if (!member.cores.is_one_core || member.cores.usable <= std::ssize(busy)) continue;
      return fmt::format(
          "warning: {} is bound to one core, and {} of that node's {} processors stay idle; give mpiexec --bind-to "
          "none, or srun --cpus-per-task",
          rank_name(rank, member.host), member.cores.usable - std::ssize(busy), member.cores.usable);
    }
  }
  return {};
}

}  // namespace cluster

std::optional<std::string> binding_warning() {
  return cluster::binding_warning({{cluster::head, {.host = cluster::host_name(), .cores = cluster::find_cores()}}});
}

}  // namespace motu
