#pragma once
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/ptex.h"

namespace motu::usd::looks {

/// Opens each texture file once, or again when it has changed. What is missing or damaged is reported, and gives
/// nothing.
class TextureFiles {
 public:
  explicit TextureFiles(InputLog& log) : log_(log) {}

  /// `path` may lead into a package, as in "chair.usdz[wood.png]".
  std::shared_ptr<const TileSource> image(const std::string& path, Diagnostics& diagnostics, const Location& where);
  /// The images that "<UDIM>" stands for, from tile 1001 up to the last that there is, with nulls for gaps.
  std::vector<std::shared_ptr<const TileSource>> tiles(const std::string& pattern, Diagnostics& diagnostics,
                                                       const Location& where);
  std::optional<PtexHeader> ptex(const std::string& path, Diagnostics& diagnostics, const Location& where);

 private:
  struct Opened {
    std::filesystem::file_time_type written;
    std::shared_ptr<const TileSource> source;
  };

  /// When the file, or its package, was last written; nothing if it is missing.
  std::optional<std::filesystem::file_time_type> look_for(const std::string& path);
  void report_damage(const std::string& path, const Error& error, Diagnostics& diagnostics, const Location& where);

  InputLog& log_;
  std::unordered_map<std::string, Opened> images_;
};

}  // namespace motu::usd::looks
