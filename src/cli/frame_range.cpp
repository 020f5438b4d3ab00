#include "cli/frame_range.h"

#include <fmt/format.h>

#include "cli/numbers.h"
#include "motu/error.h"

namespace motu::cli {
namespace {

constexpr int frame_decimals = 6;
constexpr double ticks_in_a_frame = 1e6, farthest_frame = 1e9, most_frames = 1e6;

/// So that 0.1 * 3 is the frame 0.3, and -0 is 0.
double rounded_frame(double frame) { return std::round(frame * ticks_in_a_frame) / ticks_in_a_frame + 0.0; }

int decimals_of(double frame) {
  const std::string text = fmt::format("{:.{}f}", frame, frame_decimals);
  return static_cast<int>(text.find_last_not_of('0') - text.find('.'));
}

std::size_t run_length(std::string_view text) { return std::min(text.find_first_not_of('#'), text.size()); }

}  // namespace

std::vector<double> parse_frames(std::string_view text) {
  const auto refusal = [&](const char* expected) { return Error("--frames is \"{}\"; expected {}", text, expected); };
  const std::size_t cross = text.find('x');
  const bool has_step = cross != std::string_view::npos;
  const std::vector<double> ends = parse_numbers<double>(text.substr(0, cross), ':');
  const std::vector<double> steps = has_step ? parse_numbers<double>(text.substr(cross + 1)) : std::vector{1.0};
  if (steps.size() != 1 || !(ends.size() == 2 || (ends.size() == 1 && !has_step)))
    throw refusal("FIRST[:LAST[xSTEP]], such as 12, 1001:1100 or -2:2x0.5");
  const double first = ends.front(), last = ends.back(), step = steps[0];
  if (std::max(std::abs(first), std::abs(last)) > farthest_frame) throw refusal("frames from -1e9 to 1e9");
  if (std::abs(step) * ticks_in_a_frame < 1) throw refusal("a step of 0.000001 or more");
  if ((last - first) * step < 0) throw refusal("a step that leads from FIRST to LAST, as in 1:10 or 10:1x-1");
  const double count = 1 + std::floor((std::abs(last - first) + 0.5 / ticks_in_a_frame) / std::abs(step));
  if (count > most_frames) throw refusal("at most a million frames");

  std::vector<double> frames(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = rounded_frame(first + step * static_cast<double>(i));
  return frames;
}

bool has_placeholder(const std::filesystem::path& path) {
  return path.filename().string().find('#') != std::string::npos;
}

std::filesystem::path path_at_frame(const std::filesystem::path& path, double frame) {
  const std::string pattern = path.filename().string();
  std::string name;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::size_t digits = run_length(rest);
    if (digits == 0) name += rest.front();
    rest.remove_prefix(std::max<std::size_t>(digits, 1));
    if (digits == 0) continue;
    int decimals = decimals_of(frame);
    if (rest.starts_with(".#")) {
      const auto asked = static_cast<int>(run_length(rest.substr(1)));
      if (asked < decimals)
        throw Error("{} has no room for the frame {}; expected {} # after the point", path.string(), frame, decimals);
      decimals = asked;
      rest.remove_prefix(1 + asked);
    }
    name += fmt::format("{:0{}.{}f}", frame, digits + (decimals > 0 ? 1 + decimals : 0), decimals);
  }
  return std::filesystem::path(path).replace_filename(name);
}

}  // namespace motu::cli
