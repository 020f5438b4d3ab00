#include "cli/commands.h"
#include "cli/process.h"
#include "cli/ranks.h"

int main(int argc, char** argv) {
  using namespace motu::cli;
  catch_interrupts();
  return exit_code_of([&] {
    if (const std::optional<motu::Launch> launch = motu::find_launch()) return run_as_rank(*launch, argc, argv);
    const std::optional<Invocation> invocation = parse_command_line(argc, argv);
    return invocation ? run(*invocation) : 0;
  });
}
