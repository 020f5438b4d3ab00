#include <gmock/gmock.h>

#include "cluster/local_cluster.h"
#include "motu/error.h"

namespace motu::cluster {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using testing::LocalCluster;
using ::testing::ThrowsMessage;

/// Keeps what comes on one topic.
class Ear {
 public:
  Ear(Network& network, Topic topic) : network_(network), topic_(topic) {
    network.listen(topic, {[this](Rank, std::string bytes) { hear(std::move(bytes)); },
                           [this](Rank rank) { hear(fmt::format("lost {}", rank)); }});
  }
  ~Ear() { network_.listen(topic_, {}); }
  Ear(const Ear&) = delete;
  Ear& operator=(const Ear&) = delete;

  std::vector<std::string> wait_for(std::size_t count) {
    EXPECT_TRUE(eventually([&] { return count_ >= count; }));
    const std::lock_guard lock(mutex_);
    return heard_;
  }

 private:
  void hear(std::string text) {
    const std::lock_guard lock(mutex_);
    heard_.push_back(std::move(text));
    ++count_;
  }

  Network& network_;
  Topic topic_;
  std::mutex mutex_;
  std::vector<std::string> heard_;
  std::atomic<std::size_t> count_ = 0;
};

TEST(Switchboard, MessagesOfAnySizeComeWholeAndInOrderEvenBeforeTheirListener) {
  LocalCluster ranks(2);
  std::vector<std::string> messages;
  for (const std::size_t size : {0, 1, 5 << 20, 512 << 10, (512 << 10) + 1, 0, 7}) {
    std::string& message = messages.emplace_back(size, 0);
    for (std::size_t i = 0; i < size; i += 997) message[i] = static_cast<char>(i / 997 + size);
    ranks[0].send(1, Topic::frame, message);
  }
  ranks[0].flush(std::chrono::minutes(1));
  EXPECT_TRUE(Ear(ranks[1], Topic::frame).wait_for(messages.size()) == messages);
}

TEST(Switchboard, ALongMessageDoesNotHoldUpAnotherTopic) {
  LocalCluster ranks(2);
  constexpr std::size_t long_bytes = 32 << 20;
  ranks.stall_after(1, long_bytes / 2);
  ranks.stall(1);
  ranks[0].send(1, Topic::scene, std::string(long_bytes, 'x'));
  ranks[0].send(1, Topic::frame, "urgent");
  ranks.resume(1);
  EXPECT_THAT(Ear(ranks[1], Topic::frame).wait_for(1), ElementsAre("urgent"));
}

TEST(Switchboard, ALongMessageIsHeardOfBeforeItIsWhole) {
  std::atomic<bool> has_part = false, is_whole = false;
  LocalCluster ranks(2);
  ranks[0].listen(Topic::frame, {.on_message = [&](Rank, const std::string&) { is_whole = true; },
                                 .on_part = [&](Rank from) { has_part = from == 1; }});
  ranks.stall_after(0, 1 << 20);
  ranks[1].send(0, Topic::frame, std::string(16 << 20, 'x'));
  EXPECT_TRUE(eventually([&] { return has_part.load(); }));
  EXPECT_FALSE(is_whole);
}

TEST(Switchboard, AStalledRankHoldsUpNoOtherAndMissesNothing) {
  LocalCluster ranks(3);
  ranks.stall(1);
  for (int i = 0; i < 200; ++i)
    for (const Rank to : {1, 2, 0}) ranks[0].send(to, Topic::frame, std::to_string(i));
  const std::vector<std::string> all = Ear(ranks[2], Topic::frame).wait_for(200);
  EXPECT_EQ(all.back(), "199");
  EXPECT_EQ(Ear(ranks[0], Topic::frame).wait_for(200), all);
  ranks.resume(1);
  EXPECT_EQ(Ear(ranks[1], Topic::frame).wait_for(200), all);
}

TEST(Switchboard, ARankThatTakesNothingIsGivenUpBeforeMemoryRunsOut) {
  LocalCluster ranks(2, {.backlog = 1 << 20, .patience = std::chrono::milliseconds(20)});
  ranks.stall(1);
  ranks[0].send(1, Topic::frame, std::string(4 << 20, 'x'));
  EXPECT_THAT(Ear(ranks[0], Topic::frame).wait_for(1), ElementsAre("lost 1"));
  EXPECT_EQ(ranks[0].standing(1), Switchboard::Standing::given_up);
}

TEST(Switchboard, EachTopicHearsOfADeathOnce) {
  LocalCluster ranks(2);
  ranks.kill(1);
  ranks.kill(1);
  Ear frame(ranks[0], Topic::frame), scene(ranks[0], Topic::scene);
  EXPECT_THAT(scene.wait_for(1), ElementsAre("lost 1"));
  ranks[0].send(0, Topic::frame, "after");
  EXPECT_THAT(frame.wait_for(2), ElementsAre("lost 1", "after"));
}

TEST(Switchboard, WhatAWorkersListenerThrowsReachesTheHeadWithItsKindAndRank) {
  LocalCluster ranks(2);
  ranks[1].listen(Topic::frame, {[](Rank, const std::string& bytes) { throw Error("{} is wrong", bytes); }});
  for (const char* text : {"the first", "the second"}) ranks[0].send(1, Topic::frame, text);
  const auto has_failed = ThrowsMessage<Error>(AllOf(HasSubstr("rank 1 on "), HasSubstr(": the first is wrong")));
  EXPECT_TRUE(eventually([&] { return ::testing::Value([&] { ranks[0].check(); }, has_failed); }));
}

}  // namespace
}  // namespace motu::cluster
