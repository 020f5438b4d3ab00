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

}  // namespace motu
