// The files that a cached scene was made from, and whether they are still the same.
#pragma once
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "load/archive.h"
#include "load/disk_file.h"
#include "motu/input_log.h"

namespace motu {

/// A path, as it was just before the import used it.
struct WatchedPath {
  /// What must stay the same.
  enum class Watch : std::uint8_t {
    presence,   ///< Of a folder, or of a texture, which is opened again.
    contents,   ///< A file's identity, and its digest if there is one. A folder's names.
    namesakes,  ///< Those of a folder's names that are `sought`. Renders may add others beside their scene.
    world,      ///< A pbrt file's bytes from `WorldBegin` on, which the digest is of.
  };

  std::filesystem::path path;
  Watch watch = Watch::presence;
  FileIdentity identity;
  bool was_recent = false;  ///< If so, its identity alone proves nothing.
  std::optional<Digest> digest;
  std::set<std::string> sought;  ///< Without their case.
};

auto members_of(Is<WatchedPath> auto& file) {
  auto& [path, watch, identity, was_recent, digest, sought] = file;
  return std::tie(path, watch, identity, was_recent, digest, sought);
}

/// Passes on the paths that an import uses, if anyone listens.
class InputRelay : public InputLog {
 public:
  using Listener = std::function<void(const std::filesystem::path&)>;

  explicit InputRelay(Listener listener = {}) : listener_(std::move(listener)) {}
  void will_use(const std::filesystem::path& path, Use) override {
    if (listener_) listener_(path);
  }

 private:
  Listener listener_;
};

class InputRecorder final : public InputRelay {
 public:
  using InputRelay::InputRelay;

  void will_use(const std::filesystem::path& path, Use use) override;
  void will_search(const std::filesystem::path& folder, const std::string& name) override;
  std::vector<WatchedPath> files() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, WatchedPath> files_;
  std::map<std::string, std::set<std::string>> listings_;  ///< Of each folder before its first search.
};

/// Watches the contents of every file but those `repaintable` ones that have no second name among `files`.
void watch_all_but(const std::set<std::filesystem::path>& repaintable, std::vector<WatchedPath>& files);

/// Call it after the import. Hashes the world, which starts at `world_offset` in its file. Throws `std::runtime_error`
/// if a file has changed meanwhile, or cannot be watched.
void settle_inputs(std::vector<WatchedPath>& files, std::uint64_t world_offset);

/// How a cached scene's inputs are now. It costs a `stat` for each.
class InputSurvey {
 public:
  /// `files` must outlive the survey.
  explicit InputSurvey(std::span<const WatchedPath> files);

  /// Two surveys with the same fingerprint have seen the same files. None while one of them `is_recent`.
  std::optional<Digest> fingerprint() const;
  /// `world_offset` is where the world starts now, if it does.
  bool finds_no_change(std::optional<std::uint64_t> world_offset) const;

 private:
  std::span<const WatchedPath> files_;
  std::vector<FileIdentity> identities_;
  bool any_recent_ = false;
};

}  // namespace motu
