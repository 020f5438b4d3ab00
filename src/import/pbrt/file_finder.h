#pragma once
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "motu/input_log.h"

namespace motu::pbrt {

/// A name from Windows as a path. A backslash that was read as the start of an escape, as in "maps\tile.png", counts.
std::string with_forward_slashes(std::string_view name);

/// Equal for names that Windows or macOS takes for one: Unicode's NFKC_Casefold. A name that is not UTF-8 is in the
/// Western code page, in which pbrt-v3 opens files on Windows.
std::string folded(const std::string& name);

struct FoundFile {
  enum class Way : std::uint8_t {
    as_written,
    respelled,          ///< With other slashes, letter case or coding of accents.
    off_its_drive,      ///< The name starts with a drive letter, and its end was found in the scene's folder.
    in_working_folder,  ///< Where pbrt-v4 looks last.
    missing
  };

  std::filesystem::path path;  ///< As written, if it is missing.
  Way way = Way::missing;
  std::string rivals;  ///< If it is missing because several files fit equally well, their names.

  bool exists() const { return way != Way::missing; }
};

/// Finds the files that a scene names, as the machine that it was written on would have. Names are relative to the
/// folder of the top file, whichever file has them.
///
/// The log hears of every path that is tried and every search of a folder, since any of them may decide the result.
class FileFinder {
 public:
  FileFinder(const std::filesystem::path& scene, InputLog& log) : folder_(scene.parent_path()), log_(&log) {}

  FoundFile find(std::string_view name, InputLog::Use use);

 private:
  /// A folder's names, by what is left of each without its case and the coding of its accents.
  using Listing = std::multimap<std::string, std::string>;

  bool is_there(const std::filesystem::path& path, InputLog::Use use);
  const Listing& listing_of(const std::filesystem::path& folder, const std::string& sought);
  /// Empty if there is no such file, or there are `rivals`.
  std::filesystem::path respell(const std::filesystem::path& name, InputLog::Use use, std::string& rivals);

  std::filesystem::path folder_;
  InputLog* log_;
  std::map<std::filesystem::path, Listing> listings_;
};

}  // namespace motu::pbrt
