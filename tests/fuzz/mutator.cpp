#include "fuzz/mutator.h"

#include <algorithm>
#include <cctype>
#include <random>
#include <set>

namespace motu::fuzz {
namespace {

constexpr std::string_view edge_numbers[] = {
    "0",     "-0",       "1",       "-1",         "2",           "3",          "4",          "7",
    "0.5",   "0.999999", "16",      "31",         "90",          "180",        "360",        "256",
    "65535", "65536",    "1000000", "16777217",   "1e-7",        "1e-20",      "1e-45",      "1e-300",
    "1e12",  "1e19",     "3e38",    "-3e38",      "1e39",        "1e300",      "-1e300",     "1e999",
    "nan",   "inf",      "-100",    "2147483647", "-2147483648", "4294967295", "4294967296", "18446744073709551616"};

bool is_in_number(unsigned char c) { return std::isdigit(c) != 0 || c == '.' || c == '-'; }
bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }
bool is_in_line(unsigned char c) { return c != '\n'; }

struct Piece {
  std::size_t start, size;
};

/// The longest runs of bytes that `belongs` takes.
std::vector<Piece> pieces_of(std::string_view text, bool (*belongs)(unsigned char)) {
  std::vector<Piece> pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && belongs(text[end])) ++end;
    if (end > start) pieces.push_back({start, end - start});
  }
  return pieces;
}

}  // namespace

Mutator::Mutator(const Target& target) {
  std::set<std::string_view> words, lines;
  const auto add_words = [&](std::string_view text) {
    for (const auto [start, size] : pieces_of(text, is_in_word))
      if (size <= 32 && std::isalpha(static_cast<unsigned char>(text[start])) != 0)
        words.insert(text.substr(start, size));
  };
  add_words(target.vocabulary);
  for (const std::string_view seed : target.seeds) {
    add_words(seed);
    for (const auto [start, size] : pieces_of(seed, is_in_line)) lines.insert(seed.substr(start, size));
  }
  words_.assign(words.begin(), words.end());
  lines_.assign(lines.begin(), lines.end());
}

std::string Mutator::mutated(std::string input, std::uint32_t seed) const {
  std::minstd_rand random(seed * 2654435761U);
  const auto below = [&](std::size_t count) { return random() % count; };
  const auto any_of = [&](const auto& choices) { return std::string(choices[below(std::size(choices))]); };
  const auto change = [&](bool (*belongs)(unsigned char), const auto& replacement_for) {
    const std::vector<Piece> pieces = pieces_of(input, belongs);
    if (pieces.empty()) return;
    const auto [start, size] = pieces[below(pieces.size())];
    input.replace(start, size, replacement_for(input.substr(start, size)));
  };

  for (std::size_t left = 1 + below(1 + below(4)); left > 0 && !input.empty(); --left) {
    const std::size_t kind = below(16), place = below(input.size());
    if (kind < 6) {
      change(is_in_number, [&](const std::string&) { return any_of(edge_numbers); });
    } else if (kind < 8) {
      change(is_in_word, [&](const std::string&) { return any_of(words_); });
    } else if (kind < 10) {
      change(is_in_line, [&](const std::string& line) { return (line + "\n").append(any_of(lines_)); });
    } else if (kind == 10) {
      change(is_in_line, [&](const std::string& line) { return (line + "\n").append(line); });
    } else if (kind == 11) {
      change(is_in_line, [](const std::string&) { return ""; });
    } else if (kind == 12) {
      input[place] = static_cast<char>(below(256));
    } else if (kind == 13) {  // A binary count at its least or its most.
      const std::size_t size = std::min(1 + below(4), input.size() - place);
      input.replace(place, size, size, below(2) == 0 ? '\0' : '\xff');
    } else if (kind == 14) {
      input[place] = static_cast<char>(input[place] ^ 1 << below(8));
    } else {
      input.erase(place, below(4) == 0 ? std::string::npos : 1 + below(8));
    }
  }
  return input;
}

}  // namespace motu::fuzz
