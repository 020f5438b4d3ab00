#pragma once
#include <charconv>
#include <cmath>
#include <string_view>
#include <vector>

namespace motu::cli {

/// The numbers between `separator`s; none unless all are well formed and finite.
template <class T>
std::vector<T> parse_numbers(std::string_view text, char separator = ',') {
  std::vector<T> numbers;
  const char* end = text.data() + text.size();
  for (const char* next = text.data();;) {
    while (next != end && *next == ' ') ++next;
    const auto [stop, problem] = std::from_chars(next, end, numbers.emplace_back());
    if (problem != std::errc{} || !std::isfinite(numbers.back())) return {};
    if (stop == end) return numbers;
    if (*stop != separator) return {};
    next = stop + 1;
  }
}

}  // namespace motu::cli
