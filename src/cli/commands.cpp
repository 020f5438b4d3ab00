#include "cli/commands.h"

#include <cstdio>
#include <new>

#include "cli/console.h"
#include "cli/process.h"
#include "motu/error.h"
#include "motu/render.h"

namespace motu::cli {

int run(const Invocation& invocation) {
  std::optional<ThreadLimit> limit;
  if (invocation.threads) limit.emplace(*invocation.threads);
  return std::visit([](const auto& command) { return cli::run(command); }, invocation.command);
}

int exit_code_of(const std::function<int()>& work) {
  try {
    return work();
  } catch (const Error& error) {
    say_error(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory; the scene or the picture is too large for this machine\n", stderr);
  } catch (const std::exception& error) {
    say_error(error.what());
  }
  return exit_failure;
}

}  // namespace motu::cli
