#include "cli/process.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <fstream>
#include <string_view>

namespace motu::cli {
namespace {

std::atomic<bool> deferring = false;
std::atomic<int> pending = 0;

// No wall clock ran while the shared libraries were loaded, so their processor time stands in for it.
const double seconds_before_main = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
const auto main_started = std::chrono::steady_clock::now();

void on_interrupt(int signal) {
  if (deferring) {
    // A repeat does not force an exit: `timeout` and batch systems signal both the process and its group.
    int none = 0;
    pending.compare_exchange_strong(none, signal);
    return;
  }
  constexpr std::string_view message = "\ninterrupted\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(exit_interrupted(signal));
}

}  // namespace

void catch_interrupts() {
  // Slurm and mpiexec send the last two, to warn that a job is about to end.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2}) std::signal(signal, on_interrupt);
}

void defer_interrupts() {
  deferring = true;
  // A closed terminal or a lost SSH connection, unless `nohup` has ruled that out.
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);  // Ctrl-C also ends a `tee` that reads the messages.
}

int pending_interrupt() { return pending; }

double seconds_since_start() {
  return seconds_before_main + std::chrono::duration<double>(std::chrono::steady_clock::now() - main_started).count();
}

std::uint64_t peak_resident_bytes() {
  // Not getrusage: its figure starts at that of the process which launched this one.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

}  // namespace motu::cli
