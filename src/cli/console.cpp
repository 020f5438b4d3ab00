#include "cli/console.h"

#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

namespace motu::cli {
namespace {

std::atomic<bool> quiet = false;

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  // fmt's debug form does the work, but must not see quotes and backslashes, which are harmless.
  while (true) {
    const std::size_t stop = text.find_first_of("\"\\");
    const std::string quoted = fmt::format("{:?}", text.substr(0, stop));
    result.append(quoted, 1, quoted.size() - 2);
    if (stop == std::string_view::npos) return result;
    result += text[stop];
    text.remove_prefix(stop + 1);
  }
}

void print_result(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void be_quiet() { quiet = true; }

bool is_quiet() { return quiet; }

void say(std::string_view line) {
  if (!quiet) warn(line);
}

void warn(std::string_view line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

void say_error(std::string_view message) { warn(fmt::format("error: {}", message)); }

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.{}f} s", seconds, seconds < 9.95 ? 1 : 0);
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace motu::cli
