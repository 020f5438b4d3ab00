#include <cstdio>
#include <new>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/process.h"
#include "motu/error.h"
#include "motu/render.h"

namespace motu::cli {
namespace {

int run(int argc, const char* const* argv) {
  const std::optional<Invocation> invocation = parse_command_line(argc, argv);
  if (!invocation) return 0;
  std::optional<ThreadLimit> limit;
  if (invocation->threads) limit.emplace(*invocation->threads);
  return std::visit([](const auto& command) { return cli::run(command); }, invocation->command);
}

}  // namespace
}  // namespace motu::cli

int main(int argc, char** argv) {
  using namespace motu::cli;
  catch_interrupts();
  try {
    return run(argc, argv);
  } catch (const motu::Error& error) {
    say_error(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory; the scene or the picture is too large for this machine\n", stderr);
  } catch (const std::exception& error) {
    say_error(error.what());
  }
  return exit_failure;
}
