#include "cli/ranks.h"

#include <cstdio>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/process.h"

namespace motu::cli {
namespace {

template <class Command>
concept Spreads = requires(Command command) { command.cluster; };

constexpr auto wants_quiet = [](const auto& command) {
  if constexpr (requires { command.quiet; }) return command.quiet;
  return false;
};

void say_unless_interrupted(const std::string& line) {
  if (!pending_interrupt()) say(line);
}

/// None if the command does not spread.
std::optional<ClusterOptions> cluster_options(const Invocation& invocation) {
  return std::visit(
      [&]<class Command>(const Command& command) -> std::optional<ClusterOptions> {
        if constexpr (Spreads<Command>) {
          return ClusterOptions{.scene = command.scene,
                                .loading = command.loading,
                                .target = command.overrides.target,
                                .has_thread_limit = invocation.threads.has_value(),
                                .is_interactive = std::same_as<Command, ViewCommand>,
                                .say = say_unless_interrupted};
        }
        return {};
      },
      invocation.command);
}

int run_as_head(Cluster& cluster, Invocation invocation) {
  cluster.check();
  std::visit(
      [&]<class Command>(Command& command) {
        if constexpr (Spreads<Command>) {
          command.cluster = &cluster;
          command.loading.sharer = cluster.sharer();
          command.loading.refinement.texture_memory = cluster.texture_memory();
          command.overrides.target = cluster.target();
        }
      },
      invocation.command);
  const int code = run(invocation);
  if (code == 0) cluster.wait_for_caches([] { return pending_interrupt() != 0; });
  return code;
}

}  // namespace

int run_as_rank(const Launch& launch, int argc, const char* const* argv) {
  const bool is_head = launch.rank == 0;
  if (!is_head && !std::freopen("/dev/null", "w", stdout)) return exit_failure;  // The help would go there.

  // Bad usage goes through the cluster too, so that it is reported once, and whichever rank has it.
  Invocation invocation;
  std::optional<ClusterOptions> options;
  std::optional<ThreadLimit> limit;
  try {
    const std::optional<Invocation> parsed = parse_command_line(argc, argv);
    if (!parsed) return 0;
    invocation = *parsed;
    if (std::visit(wants_quiet, invocation.command)) be_quiet();
    options = cluster_options(invocation);
    if (options && invocation.threads) limit.emplace(*invocation.threads);
  } catch (const Error&) {
    options = {.failure = std::current_exception()};
  }
  if (!options) return is_head ? run(invocation) : 0;
  if (launch.ranks == 1) {
    if (options->failure) std::rethrow_exception(options->failure);
    if (const std::optional<std::string> warning = binding_warning()) say(*warning);
    return run(invocation);
  }

  if (!is_head) defer_interrupts();
  Cluster cluster(*options);
  if (!is_head) return cluster.serve([] { return pending_interrupt() != 0; });
  const int code = exit_code_of([&] { return run_as_head(cluster, invocation); });
  defer_interrupts();
  cluster.finish(code);
  return code;
}

}  // namespace motu::cli
