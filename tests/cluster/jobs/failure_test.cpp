#include <sys/ptrace.h>

#include "cluster/jobs/mpi_job.h"

namespace motu::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

/// Long enough for a signal to come in the middle, however many cores the ranks have.
constexpr double long_render_seconds = 1.5;

TEST_F(Jobs, AKilledWorkerCostsOnlyTimeUnderUlfm) {
  const std::string render = render_for(long_render_seconds), picture = alone(render);
  MpiJob job(folder.path(), render + " -o out.pfm", {3, with_ulfm});
  ASSERT_TRUE(job.wait_until_tracing(1)) << job.messages();
  job.signal(1, SIGKILL);
  EXPECT_THAT(expect_picture(job, picture), ContainsRegex("rank 1 on .* was lost.*rendered"));
}

TEST_F(Jobs, AStoppedWorkerHoldsUpNeitherThePictureNorTheEnd) {
  const std::string render = render_for(long_render_seconds), picture = alone(render);
  for (const char* launcher : {"", over_tcp, with_ulfm}) {
    MpiJob job(folder.path(), render + " -o out.pfm", {3, launcher});
    ASSERT_TRUE(job.wait_until_tracing(2)) << job.messages();
    job.signal(2, SIGSTOP);
    expect_picture(job, picture);
  }
}

TEST_F(Jobs, AWorkerThatIsToldToEndLeavesTheJobRunningEvenWithoutUlfm) {
  MpiJob job(folder.path(), endless, {3, over_tcp});
  ASSERT_TRUE(job.wait_until_tracing(1)) << job.messages();
  job.signal(1, SIGTERM);
  EXPECT_TRUE(eventually([&] { return !job.is_running(1); }));
  ASSERT_TRUE(job.wait_until_tracing(2)) << job.messages();

  job.signal_launcher(SIGUSR1);
  const Outcome outcome = job.finish();
  EXPECT_EQ(outcome.code, 128 + SIGUSR1);
  EXPECT_THAT(outcome.messages, ContainsRegex("rank 1 on .* has left.*wrote out.partial.pfm"));
}

TEST_F(Jobs, AfterTheHeadIsKilledTheJobFailsAndOtherRanksResumeItsCheckpoint) {
  const std::string render = render_for(long_render_seconds), picture = alone(render);
  const std::string resumable = render + " -o out.pfm --checkpoint work.exr --checkpoint-interval 0.05 --stats s.json";
  MpiJob first(folder.path(), resumable, {3, with_ulfm});
  ASSERT_TRUE(first.wait_until_tracing(1)) << first.messages();
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder.path() / "work.exr"); }));
  first.signal(0, SIGKILL);
  const Outcome outcome = first.finish();
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(count_of("error: the head, rank 0, was lost", outcome.messages), 1) << outcome.messages;

  MpiJob second(folder.path(), resumable, {2});
  expect_picture(second, picture);
  const auto stats = nlohmann::json::parse(contents(folder.path() / "s.json"));
  EXPECT_GT(stats["resumed_samples"], 0);
  EXPECT_LT(stats["resumed_samples"], stats["samples_per_pixel"]);
}

TEST_F(Jobs, WithoutUlfmAKilledWorkerEndsTheJob) {
  MpiJob job(folder.path(), endless, {3});
  ASSERT_TRUE(job.wait_until_tracing(1)) << job.messages();
  job.signal(1, SIGKILL);
  EXPECT_EQ(job.finish().code, 128 + SIGKILL);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "out.pfm"));
}

TEST_F(Jobs, TheHeadsExitCodeIsTheJobsEvenWithAStoppedWorker) {
  MpiJob job(folder.path(), endless, {3, with_ulfm});
  ASSERT_TRUE(job.wait_until_tracing(1)) << job.messages();
  job.signal(1, SIGSTOP);
  job.signal(0, SIGINT);
  const Outcome outcome = job.finish();
  EXPECT_EQ(outcome.code, 128 + SIGINT);
  EXPECT_THAT(outcome.messages, HasSubstr("wrote out.partial.pfm"));
}

TEST_F(Jobs, WorkersThatHangAreEndedAndTheJobSucceeds) {
  for (const char* launcher : {over_tcp, with_ulfm}) {
    MpiJob job(folder.path(), std::string(endless) + " --time-limit 1", {4, launcher});
    ASSERT_TRUE(job.wait_for("ranks have the scene")) << job.messages();
    // Unlike SIGSTOP, this holds the main thread whatever signal comes but SIGKILL.
    const pid_t hanging[] = {job.pid_of(1), job.pid_of(3)};
    for (const pid_t pid : hanging) {
      if (ptrace(PTRACE_SEIZE, pid, nullptr, nullptr) != 0) GTEST_SKIP() << "this machine does not allow ptrace";
      ptrace(PTRACE_INTERRUPT, pid, nullptr, nullptr);
    }
    for (const pid_t pid : hanging) {
      int status = 0;
      EXPECT_TRUE(eventually([&] { return waitpid(pid, &status, WNOHANG) == pid && !WIFSTOPPED(status); }));
    }
    const Outcome outcome = job.finish();
    EXPECT_EQ(outcome.code, 0) << outcome.messages;
    EXPECT_THAT(outcome.messages, ::testing::EndsWith("wrote out.pfm\n"));
  }
}

}  // namespace
}  // namespace motu::testing
