#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>

#include "import/pbrt/file_finder.h"
#include "motu/error.h"

namespace motu::pbrt {

/// Bounds the work that `Include` and `Import` can ask for. A few small files that each name the next one twice would
/// take for ever, so once files repeat it looks ahead, and refuses such a scene long before reading reaches the limit.
class IncludeBudget {
 public:
  static constexpr int max_depth = 64;
  static constexpr std::uint64_t max_includes = 500'000, max_bytes_again = std::uint64_t{16} << 30;

  explicit IncludeBudget(std::filesystem::path scene)
      : scene_(std::move(scene)), finder_(scene_, InputLog::ignored()) {}

  /// Throws `Error` if the scene is or will be past a limit, now that `where` includes `file`.
  void include(const Location& where, const std::string& file);
  /// `file` has been read to its end, and unpacked to `bytes`.
  void finish(const std::string& file, std::uint64_t bytes) { lengths_[file] = bytes; }

 private:
  /// Doubles, because they multiply past 64 bits.
  struct Cost {
    double includes = 0, bytes = 0;
  };

  /// At least what reading `file` takes, with all that it includes.
  Cost survey(const std::string& file, int depth);

  std::filesystem::path scene_;
  FileFinder finder_;
  std::unordered_map<std::string, std::uint64_t> lengths_;
  std::unordered_map<std::string, Cost> surveyed_;
  double surveyed_bytes_ = 0;  ///< Of each of those once.
  std::uint64_t includes_ = 0, repeats_ = 0, bytes_again_ = 0;
};

}  // namespace motu::pbrt
