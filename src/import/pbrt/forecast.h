#pragma once
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <unordered_map>

#include "import/pbrt/file_finder.h"
#include "import/pbrt/lexer.h"
#include "motu/input_log.h"

namespace motu::pbrt {

/// Calls `use` for the files that the head of `text_file` names from `offset` on, and returns how many bytes it
/// tokenised. What is wrong is passed over.
std::uint64_t read_head(const std::filesystem::path& text_file, std::uint64_t offset,
                        const std::function<void(const NamedFile&)>& use);

/// Tells a log how many bytes of scene files and meshes are to come, as early as that can be known.
class Forecast {
 public:
  Forecast(FileFinder& finder, InputLog& log) : finder_(finder), log_(log) {}

  /// Expects the files that `text_file` names from `offset` on, and those that they name. Large files mostly hold data
  /// and not lists of files, so only their heads are read. What is wrong is passed over.
  void survey(const std::filesystem::path& text_file, std::uint64_t offset);
  /// Expects `path` unless it has been met before. Returns its size, or 0 if it has none.
  std::uint64_t notice(const std::filesystem::path& path);
  /// Expects `path`, which is being opened, unless that has been done for this use of it. Returns its size.
  std::uint64_t begin_reading(const std::filesystem::path& path);

 private:
  struct File {
    std::uint64_t size = 0;
    std::uint64_t uses_to_come = 0;  ///< Those that the log has been told of.
  };

  void survey_head(const std::filesystem::path& text_file, std::uint64_t offset,
                   std::deque<std::filesystem::path>& included);
  /// Expects one more use. True if it is the first.
  bool expect(const std::filesystem::path& path);

  FileFinder& finder_;
  InputLog& log_;
  std::unordered_map<std::string, File> files_;
  std::uint64_t surveyed_bytes_ = 0, tokenised_bytes_ = 0;
};

}  // namespace motu::pbrt
