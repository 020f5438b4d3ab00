// The command lines of pbrt-v3 and pbrt-v4, so that "motu render" can take their place in a script.
#pragma once
#include <span>
#include <string>
#include <vector>

namespace motu::cli {

struct RespeltArguments {
  std::vector<std::string> words;
  std::vector<std::string> dropped;  ///< pbrt's options that cannot change the picture, and mean nothing to motu.
};

/// The words after "render", with pbrt's options in the one form that the parser knows: two dashes, and one value
/// after "=". All other words stay as they are.
RespeltArguments respell_pbrt_arguments(std::span<const char* const> words);

}  // namespace motu::cli
