#include "motu/diagnostics.h"

#include <fmt/format.h>

namespace motu {

std::string Location::text() const { return line ? fmt::format("{}:{}", file, line) : file; }

std::string Error::message(const Location& where, fmt::string_view format, fmt::format_args args) {
  const std::string text = fmt::vformat(format, args);
  return where.file.empty() ? text : where.text() + ": " + text;
}

void Diagnostics::report(Finding kind, const Location& where, const std::string& message, std::uint64_t count) {
  const auto [entry, is_new] = index_.try_emplace({kind, message}, entries_.size());
  if (is_new) entries_.push_back({kind, message, where, 0});
  entries_[entry->second].count += count;
}

void Diagnostics::locate(std::size_t first, const Location& where) {
  for (std::size_t i = first; i < entries_.size(); ++i) {
    if (entries_[i].first_seen.file.empty()) entries_[i].first_seen = where;
  }
}

}  // namespace motu
