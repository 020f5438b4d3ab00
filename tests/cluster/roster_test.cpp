#include "cluster/roster.h"

#include <gmock/gmock.h>

#include <numeric>

namespace motu::cluster {
namespace {

/// On a machine of `usable` processors, of which it has `count` from `first` on.
Member member_on(const std::string& machine, int first, int count, int usable = 8) {
  Member member{machine, machine, {std::vector<int>(count), count, usable, count == 1}};
  std::iota(member.cores.bound.begin(), member.cores.bound.end(), first);
  return member;
}

Members in_order(const std::vector<Member>& all) {
  Members members;
  for (const Member& member : all) members.emplace(members.size(), member);
  return members;
}

/// 0 for a rank that keeps all that it has.
std::vector<int> threads_of(const std::vector<Member>& all) {
  std::vector<int> threads;
  for (const auto& [rank, placement] : place(in_order(all), {}, 1)) threads.push_back(placement.threads.value_or(0));
  return threads;
}

TEST(Roster, RanksDivideTheProcessorsThatTheyShare) {
  using ::testing::ElementsAre;
  const Member all = member_on("a", 0, 8), low = member_on("a", 0, 4), high = member_on("a", 4, 4);
  EXPECT_THAT(threads_of({all, all, all, member_on("b", 0, 8)}), ElementsAre(2, 3, 3, 0));
  EXPECT_THAT(threads_of({low, high}), ElementsAre(0, 0));
  EXPECT_THAT(threads_of({low, high, low}), ElementsAre(2, 0, 2));
  EXPECT_THAT(threads_of(std::vector(3, member_on("a", 0, 2))), ElementsAre(1, 1, 1));

  Member with_quota = all, with_option = all;
  with_quota.cores.allowed = 4;
  with_option.has_thread_limit = true;
  EXPECT_THAT(threads_of({with_quota, with_quota}), ElementsAre(2, 2));
  EXPECT_THAT(threads_of({all, with_option}), ElementsAre(4, 0));
}

TEST(Roster, ANodesRanksDivideItsTextureMemoryAndSharePagesIfTheyShareACache) {
  const Member a = member_on("a", 0, 8), b = member_on("b", 0, 8);
  Member apart = a;
  apart.cache_folder = "elsewhere";
  const auto placements = place(in_order({a, b, apart, a}), {}, 900);
  EXPECT_EQ(placements.at(1).texture_memory, 900);
  EXPECT_EQ(placements.at(3).texture_memory, 300);
  EXPECT_EQ(placements.at(1).index_on_node, 0);
  EXPECT_EQ(placements.at(3).index_on_node, 2);
  EXPECT_EQ(placements.at(2).neighbours, std::vector<Rank>{});
  EXPECT_EQ(placements.at(3).neighbours, std::vector<Rank>{0});
}

TEST(Roster, TheTargetIsTheBestThatAllHave) {
  Members members = in_order({member_on("new", 0, 8), member_on("old", 0, 8)});
  members[0].best_target = Target::avx512;
  members[1].best_target = Target::avx2;
  EXPECT_EQ(place(members, {}, 1).at(0).target, Target::avx2);
  EXPECT_EQ(place(members, Target::portable, 1).at(1).target, Target::portable);
  EXPECT_THAT([&] { place(members, Target::avx512, 1); },
              ::testing::ThrowsMessage<Error>("rank 1 on old cannot run the target avx512; its best is avx2"));
}

TEST(Roster, RanksMustHaveTheSameKernels) {
  const Member here = describe_this_rank({.scene = "demo:1"});
  EXPECT_NO_THROW(place(in_order({here, here}), {}, 1));
  Member other = here;
  other.kernels = {};
  EXPECT_THROW(place(in_order({here, other}), {}, 1), Error);
}

TEST(Roster, BindingToOneCoreIsWarnedOfOnlyIfOthersAreIdle) {
  EXPECT_THAT(binding_warning(in_order({member_on("a", 0, 8), member_on("b", 0, 1), member_on("b", 1, 1)})).value(),
              ::testing::HasSubstr("rank 1 on b is bound to one core, and 6 of that node's 8 processors stay idle"));
  EXPECT_FALSE(binding_warning(in_order({member_on("a", 0, 1, 2), member_on("a", 1, 1, 2)})));
  EXPECT_FALSE(binding_warning(in_order({member_on("a", 0, 4)})));
}

TEST(Launch, SrunCountsOnlyWithPmix) {
  setenv("SLURM_STEP_NUM_TASKS", "12", 1);
  EXPECT_FALSE(find_launch());
  setenv("PMIX_RANK", "5", 1);
  EXPECT_EQ(find_launch().value().rank, 5);
  EXPECT_EQ(find_launch().value().ranks, 12);
  for (const char* name : {"SLURM_STEP_NUM_TASKS", "PMIX_RANK"}) unsetenv(name);
}

}  // namespace
}  // namespace motu::cluster
