// Who the ranks are, whether they suit each other, and what each gets of its node.
#pragma once
#include <map>

#include "cluster/machine.h"
#include "cluster/network.h"
#include "cluster/wire.h"
#include "load/digest.h"
#include "motu/cluster.h"

namespace motu::cluster {

/// What a rank tells the head of itself.
struct Member {
  std::string host, machine;
  Cores cores;
  bool has_thread_limit = false;
  Target best_target = Target::portable;
  Digest kernels;  ///< They are modules, so the program's build id says nothing of them.
  std::string cache_folder;
  std::string scene;                  ///< Its name without the folder, and the options that shape it.
  std::optional<Digest> scene_start;  ///< Of its file's size and first bytes, if this rank can read them.
};
using Members = std::map<Rank, Member>;

/// What the head tells it back.
struct Placement {
  Target target = Target::portable;
  int index_on_node = 0;
  std::optional<int> threads;  ///< None if it need not give up any.
  std::uint64_t texture_memory = 0;
  std::vector<Rank> neighbours;  ///< The lower ranks on its host that have the same cache folder.
};

auto members_of(Is<Member> auto& member) {
  auto& [host, machine, cores, has_thread_limit, best_target, kernels, cache_folder, scene, scene_start] = member;
  auto& [bound, allowed, usable, is_one_core] = cores;
  return std::tie(host, machine, bound, allowed, usable, is_one_core, has_thread_limit, best_target, kernels,
                  cache_folder, scene, scene_start);
}

auto members_of(Is<Placement> auto& placement) {
  auto& [target, index_on_node, threads, texture_memory, neighbours] = placement;
  return std::tie(target, index_on_node, threads, texture_memory, neighbours);
}

Member describe_this_rank(const ClusterOptions& options);

/// `texture_memory` is a node's. Throws `Error` if a rank has other kernels or another scene than the head, or lacks
/// the `target`.
std::map<Rank, Placement> place(const Members& members, std::optional<Target> target, std::uint64_t texture_memory);

/// About the first rank that is bound to one core of a node where some are left idle.
std::optional<std::string> binding_warning(const Members& members);

}  // namespace motu::cluster
