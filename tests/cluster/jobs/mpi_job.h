// Runs the real `motu` under the real `mpiexec`, on this machine alone.
#pragma once
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "cluster/eventually.h"

namespace motu::testing {

constexpr const char* with_ulfm = "--with-ft ulfm";
constexpr const char* over_tcp = "--mca pml ob1 --mca btl tcp,self";

struct JobOptions {
  int ranks = 2;
  std::string launcher;  ///< Options for mpiexec.
  /// Shell commands that each rank runs first. They see its number in $rank, and may change $motu and $arguments.
  std::string before;
  std::string network = "--mca btl_tcp_if_include lo";
  std::string wrapper;  ///< A command that is given mpiexec's.
};

class MpiJob {
 public:
  /// `arguments` are split at spaces. The scene cache is `folder`/cache, and takes even the smallest scene.
  MpiJob(const std::filesystem::path& folder, const std::string& arguments, const JobOptions& options) {
    const std::string logs = logs_.path().string();
    const auto rank = logs_.write("rank", fmt::format(R"(rank=$PMIX_RANK motu='{1}' arguments='{2}'
export MOTU_CACHE_DIR='{3}/cache' MOTU_CACHE_MIN_SECONDS=0 MOTU_SHARED_CACHE_DIR=
{4}
echo $$ > '{0}'/pid.$rank
exec "$motu" $arguments)",
                                                      logs, MOTU_PROGRAM, arguments, folder.string(), options.before));
    std::string line = fmt::format(
        "cd '{}' && export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 && exec {} '{}' -n {} "
        "--oversubscribe {} {} sh '{}' < /dev/null > '{}/out' 2> '{}/messages'",
        folder.string(), options.wrapper, MOTU_MPIEXEC, options.ranks, options.network, options.launcher, rank.string(),
        logs, logs);
    std::string shell = "/bin/sh", flag = "-c";
    char* const words[] = {shell.data(), flag.data(), line.data(), nullptr};
    if (posix_spawn(&launcher_, words[0], nullptr, nullptr, words, environ) != 0)
      throw std::runtime_error("cannot start mpiexec");
    ranks_ = options.ranks;
  }
  ~MpiJob() {
    if (has_ended()) return;
    for (int rank = 0; rank < ranks_; ++rank)
      if (is_running(rank)) signal(rank, SIGKILL);
    kill(launcher_, SIGKILL);
    waitpid(launcher_, nullptr, 0);
  }
  MpiJob(const MpiJob&) = delete;
  MpiJob& operator=(const MpiJob&) = delete;

  /// Standard error so far, of all ranks and mpiexec.
  std::string messages() const { return contents(logs_.path() / "messages"); }
  std::string out() const { return contents(logs_.path() / "out"); }
  /// False if the job ends without saying `text`.
  bool wait_for(const std::string& text) {
    const auto has_said = [&] { return messages().find(text) != std::string::npos; };
    return eventually([&] { return has_said() || has_ended(); }) && has_said();
  }

  /// 0 until it has started.
  pid_t pid_of(int rank) const {
    pid_t pid = 0;
    std::ifstream(logs_.path() / fmt::format("pid.{}", rank)) >> pid;
    return pid;
  }
  void signal(int rank, int number) const {
    ASSERT_GT(pid_of(rank), 0);
    EXPECT_EQ(kill(pid_of(rank), number), 0);
  }
  void signal_launcher(int number) const { kill(launcher_, number); }
  /// Stopped counts, and dead but not yet reaped does not.
  bool is_running(int rank) const {
    const std::string status = contents(fmt::format("/proc/{}/status", pid_of(rank)));
    return !status.empty() && status.find("State:\tZ") == std::string::npos;
  }

  /// Waits until that worker has the scene, and has then used more processor time than listening takes.
  bool wait_until_tracing(int rank) {
    clockid_t clock = 0;
    if (!wait_for("ranks have the scene") || clock_getcpuclockid(pid_of(rank), &clock) != 0) return false;
    const auto seconds = [&] {
      timespec time{};
      clock_gettime(clock, &time);
      return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    };
    const double start = seconds();
    return eventually([&] { return has_ended() || seconds() > start + 0.05; }) && !has_ended();
  }

  /// The test fails if the job hangs, or leaves a rank behind.
  Outcome finish() {
    EXPECT_TRUE(eventually([&] { return has_ended(); })) << "the job hangs\n" << messages();
    for (int rank = 0; status_ && rank < ranks_; ++rank) {
      if (eventually([&] { return !is_running(rank); })) continue;
      ADD_FAILURE() << "rank " << rank << " outlives its job";
      signal(rank, SIGKILL);
    }
    EXPECT_THAT(messages(), ::testing::Not(::testing::ContainsRegex("Sanitizer|runtime error")));
    const int status = status_.value_or(SIGKILL);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out(), messages()};
  }

 private:
  bool has_ended() {
    if (int status = 0; !status_ && waitpid(launcher_, &status, WNOHANG) == launcher_) status_ = status;
    return status_.has_value();
  }

  ScratchFolder logs_;
  pid_t launcher_ = 0;
  int ranks_ = 0;
  std::optional<int> status_;
};

inline int count_of(const std::string& part, const std::string& text) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// A textured scene whose tiles differ in cost.
class Jobs : public ::testing::Test {
 protected:
  static constexpr const char* endless = "render scene.pbrt --threads 1 --spp 1000000 -o out.pfm";

  Jobs() {
    folder.write("wall.ppm", "P6 2 1 255\nz00AzA");
    folder.write("scene.pbrt", R"(LookAt 0 0 -3  0 0 0  0 1 0  Camera "perspective" "float fov" 50
Film "rgb" "integer xresolution" 200 "integer yresolution" 130
WorldBegin LightSource "infinite" "rgb L" [1 1 1]
Texture "wall" "spectrum" "imagemap" "string filename" "wall.ppm"
Material "diffuse" "texture reflectance" "wall"
Shape "trianglemesh" "point3 P" [-2 -2 1  1 -2 1  1 2 1  -2 2 1] "integer indices" [0 1 2 0 2 3]
  "point2 uv" [0 0 1 0 1 1 0 1]
ObjectBegin "ball" Material "dielectric" Shape "sphere" "float radius" 0.6 ObjectEnd ObjectInstance "ball")");
  }

  /// Renders in one plain process, and returns the picture.
  std::string alone(const std::string& arguments) const {
    const Outcome outcome = Program(folder.path(), arguments + " -o alone.pfm").finish();
    EXPECT_EQ(outcome.code, 0) << outcome.messages;
    return contents(folder.path() / "alone.pfm");
  }

  /// A command for a render that takes one thread about that long, on any machine and in any build.
  std::string render_for(double seconds) const {
    constexpr double trial_seconds = 0.2;
    alone(fmt::format("render scene.pbrt --threads 1 --spp 1000000 --time-limit {} --stats trial.json", trial_seconds));
    const auto stats = nlohmann::json::parse(contents(folder.path() / "trial.json"));
    const double rate = stats["samples_per_pixel"].get<double>() / stats["render_seconds"].get<double>();
    return fmt::format("render scene.pbrt --threads 1 --spp {:.0f}", std::ceil(rate * seconds));
  }

  /// Returns its messages.
  std::string expect_picture(MpiJob& job, const std::string& picture) const {
    const Outcome outcome = job.finish();
    EXPECT_EQ(outcome.code, 0) << outcome.messages;
    EXPECT_TRUE(contents(folder.path() / "out.pfm") == picture) << outcome.messages;
    EXPECT_EQ(count_of("wrote out.pfm", outcome.messages), 1) << outcome.messages;
    EXPECT_THAT(outcome.messages, ::testing::Not(::testing::ContainsRegex("error|MPI|prterun")));
    std::filesystem::remove(folder.path() / "out.pfm");
    return outcome.messages;
  }

  void expect_error(const std::string& arguments, const JobOptions& options, const std::string& pattern,
                    int code = 2) const {
    const Outcome outcome = MpiJob(folder.path(), arguments, options).finish();
    EXPECT_EQ(outcome.code, code) << outcome.messages;
    EXPECT_EQ(count_of("error: ", outcome.messages), 1) << outcome.messages;
    EXPECT_THAT(outcome.messages, ::testing::ContainsRegex(pattern));
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "out.pfm"));
  }

  ScratchFolder folder;
};

}  // namespace motu::testing
