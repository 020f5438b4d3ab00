// An edit's calls as bytes, with all that they borrow.
#pragma once
#include <filesystem>
#include <map>
#include <set>

#include "edit/edit_calls.h"
#include "load/disk_file.h"

namespace motu::cluster {

class ScriptWriter {
 public:
  void add(calls::Any call);
  std::size_t mark() const { return calls_.size(); }
  void cut(std::size_t mark) noexcept { calls_.erase(mark); }

  /// The textures' files, which the script only names.
  std::vector<std::filesystem::path> files() const { return {files_.begin(), files_.end()}; }
  /// The last call. The calls have made `result`.
  std::string finish(const Scene& result);

 private:
  class Packer;

  std::string calls_;
  std::set<std::filesystem::path> files_;
  // Each is written once, however many textures show it.
  std::map<std::shared_ptr<const Image>, std::size_t> images_;
  std::map<std::shared_ptr<const std::string>, std::size_t> ptex_contents_;
};

/// Between scripts it remembers where texels came from, so that a texture that is changed keeps its cached tiles.
class ScriptPlayer {
 public:
  /// Returns the next version of `scene`, which must be a copy of the one that the script was written for.
  Scene play(std::string_view script, Scene scene);

 private:
  class Unpacker;

  std::map<std::filesystem::path, std::pair<FileIdentity, std::weak_ptr<const TileSource>>> sources_;
  std::map<std::string, std::weak_ptr<const std::string>> ptex_contents_;  ///< By digest.
};

}  // namespace motu::cluster
