// What libFuzzer and the seeded tests both drive. See docs/fuzzing.md.
#pragma once
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace motu::fuzz {

struct Target {
  /// Takes the bytes as a user's files. It may throw `Error`; any other exception is a fault.
  std::function<void(std::string_view)> read;
  std::vector<std::string> seeds;  ///< `read` accepts each.
  std::string vocabulary;          ///< Holds the words of the format that the seeds may lack.
};

/// For what must hold of any input that was accepted.
inline void ensure(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

Target edits_target();
Target image_target();
Target island_target();
Target pbrt_target();
Target ply_target();
Target ptex_target();
/// The parsers that are too small for a target each: IES, MaterialX, .usdz packages, patterns and frame ranges.
Target small_target();

}  // namespace motu::fuzz
