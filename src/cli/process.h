// This process: its exit codes, signals, age and memory.
#pragma once
#include <cstdint>

namespace motu::cli {

constexpr int exit_failure = 1, exit_bad_input = 2;
constexpr int exit_interrupted(int signal) { return 128 + signal; }

/// Makes SIGINT, SIGTERM, SIGUSR1 and SIGUSR2 end the process at once, until `defer_interrupts`.
void catch_interrupts();
/// From here on there is work worth saving, so those signals and SIGHUP only set `pending_interrupt`.
void defer_interrupts();
/// The first deferred signal, or 0.
int pending_interrupt();

double seconds_since_start();
std::uint64_t peak_resident_bytes();

}  // namespace motu::cli
