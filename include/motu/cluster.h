// One picture on all the ranks of an MPI job; see docs/cluster.md.
#pragma once
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "motu/load.h"
#include "motu/render.h"

namespace motu {

struct Launch {
  int rank = 0, ranks = 1;
};

/// What Open MPI's `mpiexec` or `srun --mpi=pmix` says in the environment, if one has started this process.
std::optional<Launch> find_launch();

/// For a job of one rank, which needs no `Cluster`: the warning that one would give about its cores, if any.
std::optional<std::string> binding_warning();

struct ClusterOptions {
  std::string scene;    ///< As `SceneSource` takes it. Only the head reads it, but all must name the same.
  LoadOptions loading;  ///< Says where this rank's cache is. The head's `refinement.texture_memory` is a node's.
  std::optional<Target> target;  ///< The head's counts. With none, the best that all ranks have.
  /// The caller has a `ThreadLimit` of its own. If not, the ranks of a node divide its cores.
  bool has_thread_limit = false;
  bool is_interactive = false;  ///< Messages are noticed within a millisecond, for about 2% of a core.
  std::exception_ptr failure;   ///< What has gone wrong on this rank already. It ends the job as a later one would.
  /// Told, on any thread, what someone at the terminal should know. It is the head's, unless the head is lost.
  std::function<void(const std::string&)> say = [](const std::string&) {};
};

/// This process's part in a job. Rank 0, the *head*, loads, renders and writes as it would alone, but with `sharer` and
/// `farm`. The others, the *workers*, call `serve`. Use from one thread.
class Cluster {
 public:
  /// Starts MPI, which every rank must do, and only once. Throws only if that fails: ranks that do not suit each other
  /// are left to `check`.
  explicit Cluster(ClusterOptions options);
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  bool is_head() const;
  /// From 0, among the ranks on this machine.
  int index_on_node() const;

  /// On a worker, the last call. Works until the head ends the job or is lost, or until `should_leave`, which is asked
  /// many times a second, says so. Returns the exit code.
  int serve(const std::function<bool()>& should_leave);

  // The rest is for the head. Call `check` first.

  /// Throws the first failure of any rank. Any thread may call it.
  void check() const;
  /// For `RenderSettings`.
  Target target() const;
  std::uint64_t texture_memory() const;
  /// For `LoadOptions`.
  std::shared_ptr<SceneSharer> sharer() const;
  /// For `RenderOptions`. It lasts until `finish`.
  Farm* farm() const;

  /// Waits for nodes that are still putting the scene in their caches, until `should_stop` says so. Throws as `check`
  /// does.
  void wait_for_caches(const std::function<bool()>& should_stop);
  /// The last call. Ends the workers within a few seconds, the stalled ones too. If the launcher cannot do that, it
  /// aborts the job with `exit_code`, which the process should go on to exit with.
  void finish(int exit_code);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
