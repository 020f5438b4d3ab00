#pragma once
#include <future>

#include "load/cache_folder.h"
#include "load/entry_file.h"
#include "load/scene_reader.h"
#include "load/texture_watch.h"

namespace motu {

struct PackedWorld {
  Scene scene;
  WorldRecord record;
  std::shared_ptr<const EntryFile> entry;  ///< That it is mapped from, if any.
};

/// Those that shape a scene, as a command line has them, each after a space.
std::string options_text(const LoadOptions& options);

/// The place in the cache of one scene, with one set of options, for this build.
class CacheSlot {
 public:
  /// Null if it could not be written, or another process was writing it.
  using FutureEntry = std::shared_future<std::shared_ptr<const EntryFile>>;
  struct Keeping {
    std::unique_ptr<CacheWriting> writing;
    FutureEntry entry;
  };

  /// None if the cache is off.
  static std::optional<CacheSlot> of(const SceneSource& source, const LoadOptions& options);

  /// What the user's cache, or else the team's, holds, if that is whole and fresh.
  std::optional<PackedWorld> open(const SceneReader& reader) const;

  const Digest& key() const { return key_; }
  std::uint64_t max_bytes() const { return options_.max_bytes; }
  const std::optional<CacheFolder>& own_folder() const { return own_; }
  const std::optional<CacheFolder>& shared_folder() const { return shared_; }

  bool is_worth_keeping(double load_seconds) const;
  /// Starts a thread that writes the entry.
  Keeping keep(PackedWorld world, const SceneReader& reader, const TextureWatch& textures) const;

 private:
  CacheSlot(const SceneSource& source, const LoadOptions& options, CacheOptions cache);

  /// `seal_key` names the entry's seal in the user's own folder.
  std::optional<PackedWorld> open_in(const CacheFolder& folder, const Digest& seal_key,
                                     const SceneReader& reader) const;

  CacheOptions options_;
  std::optional<CacheFolder> own_, shared_;
  std::filesystem::path scene_folder_;
  std::string title_;
  Digest key_;
};

}  // namespace motu
