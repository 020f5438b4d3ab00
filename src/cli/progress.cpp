#include "cli/progress.h"

#include <fmt/format.h>
#include <indicators/progress_bar.hpp>
#include <unistd.h>

#include <condition_variable>
#include <iostream>

#include "cli/console.h"
#include "cli/process.h"

namespace motu::cli {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

bool on_terminal() { return !is_quiet() && isatty(STDERR_FILENO) != 0; }
double seconds_between_updates(bool terminal) { return terminal ? 0.1 : 3; }

void beat(const std::stop_token& stop, const std::string& activity) {
  StatusLine line;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); }))
    line.update(fmt::format("{}, {}", activity, duration_text(line.seconds())));
}

}  // namespace

StatusLine::StatusLine() : terminal_(on_terminal()), started_(seconds_since_start()), last_shown_(started_) {}

StatusLine::~StatusLine() {
  if (terminal_) std::cerr << clear_line;
}

double StatusLine::seconds() const { return seconds_since_start() - started_; }

void StatusLine::update(const std::string& text) {
  const double now = seconds_since_start();
  if (is_quiet() || now - last_shown_ < seconds_between_updates(terminal_)) return;
  last_shown_ = now;
  std::cerr << (terminal_ ? clear_line + text : text + '\n');
}

Heartbeat::Heartbeat(const std::string& activity) : thread_(beat, activity) {}

Meter::Meter(std::string activity)
    : activity_(std::move(activity)), started_(seconds_since_start()), last_shown_(started_) {
  namespace option = indicators::option;
  if (on_terminal())
    bar_ = std::make_unique<indicators::ProgressBar>(option::PrefixText{activity_ + " "}, option::BarWidth{36},
                                                     option::Stream{std::cerr});
}

Meter::~Meter() {
  if (bar_) std::cerr << clear_line;
}

void Meter::update(double share) {
  const double now = seconds_since_start();
  if (now - last_shown_ < seconds_between_updates(bar_ != nullptr)) return;
  last_shown_ = now;

  const int percent = std::min(static_cast<int>(100 * share), 99);  // A full bar would end its line.
  std::string text = fmt::format("{}%", percent);
  if (share > 0) text += fmt::format(", {} left", duration_text((now - started_) * (1 - share) / share));
  if (!bar_) return say(activity_ + ", " + text);
  bar_->set_option(indicators::option::PostfixText{fmt::format("{:24}", text)});
  bar_->set_progress(percent);
}

}  // namespace motu::cli
