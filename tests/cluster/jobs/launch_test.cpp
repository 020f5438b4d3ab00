#include <elf.h>
#include <sched.h>

#include <cstring>

#include "cluster/jobs/mpi_job.h"

namespace motu::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Jobs, AnyNumberOfRanksGivesTheSameBits) {
  const std::string render = render_for(0.3), picture = alone(render);
  for (const int ranks : {1, 2, 3, 5}) {
    MpiJob job(folder.path(), render + " -o out.pfm", {ranks, ranks == 3 ? over_tcp : ""});
    expect_picture(job, picture);
  }
}

TEST_F(Jobs, WorkersBakeTheSameBits) {
  std::string bake = render_for(0.5) + " --object ball --size 200x130";
  bake.replace(0, std::strlen("render"), "bake");
  MpiJob job(folder.path(), bake + " -o out.pfm", {});
  EXPECT_TRUE(job.wait_until_tracing(1));
  expect_picture(job, alone(bake));
}

TEST_F(Jobs, EditsReachTheWorkers) {
  folder.write("e.json", R"({"format": "motu-edits", "version": 1, "edits": [
    {"target": {"instance": [["ball", 0]]}, "set": {"position": [0.5, 0, 0]}},
    {"target": {"light": "sky"}, "set": {"intensity": 2}}]})");
  const std::string render = render_for(0.5) + " --edits e.json";
  MpiJob job(folder.path(), render + " -o out.pfm", {});
  EXPECT_TRUE(job.wait_until_tracing(1));
  expect_picture(job, alone(render));
}

TEST_F(Jobs, WorkersRenderTheFramesOfAShotWithoutItsFilesOrUsd) {
  folder.write("shot.usda", R"(#usda 1.0
(upAxis = "Y"; startTimeCode = 1; endTimeCode = 3)
def Camera "camera" {
  double3 xformOp:translate = (0, 0, 8)
  uniform token[] xformOpOrder = ["xformOp:translate"]
}
def DomeLight "sky" {}
def Sphere "still" {}
def Mesh "flag" {
  uniform token subdivisionScheme = "none"
  int[] faceVertexCounts = [3]
  int[] faceVertexIndices = [0, 1, 2]
  point3f[] points.timeSamples = {1: [(0, 0, 1.2), (1, 0, 1.2), (0, 1, 1.2)], 3: [(-1, 0, 1.2), (1, -1, 2), (0, 1, 1.2)]}
})");
  fs::create_directory(folder.path() / "elsewhere");
  std::string render = render_for(0.4) + " --size 200x130 --frames 1:3";
  render.replace(render.find("scene.pbrt"), std::strlen("scene.pbrt"), "shot.usda");
  ASSERT_EQ(Program(folder.path(), render + " -o alone.#.pfm").finish().code, 0);
  MpiJob job(folder.path(), render + " -o out.#.pfm", {2, "", "[ $rank = 0 ] || cd elsewhere"});
  ASSERT_TRUE(job.wait_until_tracing(1)) << job.messages();
  EXPECT_THAT(contents(fmt::format("/proc/{}/maps", job.pid_of(1))), Not(HasSubstr("libmotu_usd")));
  EXPECT_EQ(job.finish().code, 0) << job.messages();

  const auto frame = [&](const char* name, int number) {
    return contents(folder.path() / fmt::format("{}.{}.pfm", name, number));
  };
  for (const int number : {1, 2, 3}) EXPECT_TRUE(frame("out", number) == frame("alone", number)) << number;
  EXPECT_FALSE(frame("out", 1) == frame("out", 3));
}

/// The device and inode of the file that a rank maps as its scene.
std::string scene_file_of(pid_t pid) {
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(maps, line);) {
    std::string addresses, access, offset, device, inode;
    std::istringstream(line) >> addresses >> access >> offset >> device >> inode;
    if (access == "r--s" && (line.find(".motu-scene") != std::string::npos || line.find("/#") != std::string::npos ||
                             line.find("memfd:motu") != std::string::npos))
      return fmt::format("{} {}", device, inode);
  }
  return "none";
}

TEST_F(Jobs, ANodesRanksMapOneFileFromTheFirstRunOnWithOrWithoutACache) {
  std::string balls;  // More than a page of them.
  for (int i = 0; i < 200; ++i) balls += "\nTranslate 0.01 0 0 ObjectInstance \"ball\"";
  folder.write("scene.pbrt", contents(folder.path() / "scene.pbrt") + balls);
  for (const std::string before : {"", "arguments=\"$arguments --no-cache\"", "MOTU_CACHE_DIR=wall.ppm/cache"}) {
    MpiJob job(folder.path(), endless, {.ranks = 3, .before = before});
    ASSERT_TRUE(job.wait_for("3 ranks have the scene\n")) << job.messages();
    const std::string on_head = scene_file_of(job.pid_of(0));
    EXPECT_NE(on_head, "none") << before;
    for (const int worker : {1, 2}) EXPECT_EQ(scene_file_of(job.pid_of(worker)), on_head) << before;
  }
}

TEST_F(Jobs, WorkersNeedOnlyTheTexturesAndSayWhichAreMissingOrDiffer) {
  const JobOptions elsewhere{3, with_ulfm, "[ $rank = 0 ] || cd elsewhere"};
  fs::create_directory(folder.path() / "elsewhere");
  expect_error(endless, elsewhere, "error: rank [12] on .*wall.ppm is missing");
  folder.write("elsewhere/wall.ppm", "P6 2 1 255\nz00AzB");
  expect_error(endless, elsewhere, "error: rank [12] on .*wall.ppm differs from the head's");

  folder.write("elsewhere/wall.ppm", contents(folder.path() / "wall.ppm"));
  const std::string render = render_for(0.3);
  MpiJob job(folder.path(), render + " -o out.pfm", elsewhere);
  EXPECT_THAT(expect_picture(job, alone(render)), HasSubstr("3 ranks have the scene"));
}

TEST_F(Jobs, BadInputOnAnyRankIsReportedOnce) {
  expect_error("render scene.pbrt --spp many", {3, with_ulfm}, "error: --spp");
  expect_error("render none.pbrt -o out.pfm", {3}, "error: none.pbrt");
  expect_error(endless, {3, with_ulfm, "[ $rank = 2 ] && arguments='render scene.pbrt --spp 0'"},
               "error: rank 2 on .*--spp");
}

TEST_F(Jobs, RanksMustNameOneScene) {
  expect_error(endless, {2, with_ulfm, "[ $rank = 1 ] && arguments='render demo:1'"},
               "rank 1 on .* was given the scene demo:1, and the head scene.pbrt");
  folder.write("old/scene.pbrt", "WorldBegin");
  expect_error(endless, {2, with_ulfm, "[ $rank = 1 ] && cd old"}, "rank 1 on .* sees another file");
}

TEST_F(Jobs, RanksMustRunOneBuild) {
  std::string program = contents(MOTU_PROGRAM);
  const std::uint32_t type = NT_GNU_BUILD_ID;
  const std::string note = std::string(reinterpret_cast<const char*>(&type), sizeof type) + "GNU";
  program.at(program.find(note) + note.size() + 1) ^= 1;
  fs::permissions(folder.write("bin/motu", program), fs::perms::owner_all);
  fs::create_directory_symlink(fs::path(MOTU_PROGRAM).parent_path() / "../lib", folder.path() / "lib");
  expect_error(endless, {2, with_ulfm, "[ $rank = 1 ] && motu=bin/motu"}, "rank 1 on .* runs another build");
}

TEST_F(Jobs, OtherCommandsRunOnTheHeadAlone) {
  for (const std::string arguments : {"--version", "info scene.pbrt --no-cache"}) {
    const Outcome outcome = MpiJob(folder.path(), arguments, {3}).finish();
    EXPECT_EQ(outcome.code, 0) << outcome.messages;
    EXPECT_EQ(outcome.out, Program(folder.path(), arguments).finish().out);
  }
}

TEST_F(Jobs, OneRankLoadsNoMpiAndIsWarnedOfItsBinding) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  for (const std::string binding : {"hwthread", "none"}) {
    MpiJob job(folder.path(), endless, {1, "--map-by hwthread --bind-to " + binding});
    ASSERT_TRUE(job.wait_for("rendering")) << job.messages();
    EXPECT_THAT(contents(fmt::format("/proc/{}/maps", job.pid_of(0))), Not(HasSubstr("libmpi")));
    if (CPU_COUNT(&allowed) > 1) {
      EXPECT_EQ(count_of("give mpiexec --bind-to none", job.messages()), binding == "none" ? 0 : 1) << job.messages();
    }
  }
}

TEST_F(Jobs, ThreeNetworkNamespacesWithCachesOfTheirOwnEachGetTheSceneOnce) {
  // All of it is within namespaces that end with the test: no interface of the machine's is seen or changed.
  folder.write("network", R"(set -e
PATH=$PATH:/usr/sbin:/sbin
mount -t tmpfs none /run
ip link set lo up
ip link add hub type bridge
ip address add 10.9.0.1/24 dev hub
ip link set hub up
for n in 2 3; do
  ip netns add 10.9.0.$n
  ip link add wire$n type veth peer name eth0 netns 10.9.0.$n
  ip link set wire$n master hub up
  nsenter --net=/run/netns/10.9.0.$n sh -ec "ip link set lo up; ip address add 10.9.0.$n/24 dev eth0; ip link set eth0 up"
done
exec "$@")");
  const fs::path login = folder.write("login", R"(#!/bin/sh
address=$1 && shift
exec nsenter --net=/run/netns/$address unshare --uts sh -c "echo node${address##*.} > /proc/sys/kernel/hostname; $*")");
  fs::permissions(login, fs::perms::owner_all);
  const JobOptions options{
      .ranks = 4,
      .launcher = fmt::format("--host 10.9.0.1:1,10.9.0.2:2,10.9.0.3:1 --bind-to none --mca plm_ssh_agent {} {}",
                              login.string(), over_tcp),
      .before = "[ $rank = 0 ] || MOTU_CACHE_DIR=$MOTU_CACHE_DIR-$(uname -n)",
      .network = "--mca btl_tcp_if_include 10.9.0.0/24",
      .wrapper = "unshare --map-root-user --net --mount sh network"};
  const std::string trial = fmt::format("cd '{}' && {} true 2> refusal", folder.path().string(), options.wrapper);
  if (std::system(trial.c_str()) != 0)  // NOLINT(bugprone-command-processor): the words are the test's own.
    GTEST_SKIP() << "this machine does not allow network namespaces: " << contents(folder.path() / "refusal");

  const std::string render = render_for(0.8), picture = alone(render);
  MpiJob first(folder.path(), render + " -o out.pfm", options);
  EXPECT_TRUE(first.wait_until_tracing(2));
  EXPECT_THAT(expect_picture(first, picture), HasSubstr("4 ranks have the scene, which was sent to 2 nodes\n"));
  MpiJob second(folder.path(), render + " -o out.pfm", options);
  EXPECT_THAT(expect_picture(second, picture), HasSubstr("4 ranks have the scene\n"));
}

}  // namespace
}  // namespace motu::testing
