#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "fuzz/target.h"

namespace motu::fuzz {

/// Changes whole numbers, words and lines, which gets much further into a parser than changing bytes alone.
class Mutator {
 public:
  explicit Mutator(const Target& target);

  /// `input` with one to four changes, which depend only on `seed`.
  std::string mutated(std::string input, std::uint32_t seed) const;
  const std::vector<std::string>& words() const { return words_; }

 private:
  std::vector<std::string> words_, lines_;
};

}  // namespace motu::fuzz
