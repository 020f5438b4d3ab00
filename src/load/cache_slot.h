#pragma once
#include "load/cache_folder.h"
#include "load/scene_reader.h"
#include "load/texture_watch.h"

namespace motu {

struct PackedWorld {
  Scene scene;
  WorldRecord record;
};

/// The place in the cache of one scene, with one set of options, for this build.
class CacheSlot {
 public:
  /// None if the cache is off.
  static std::optional<CacheSlot> of(const SceneSource& source, const LoadOptions& options);

  /// What the user's cache, or else the team's, holds, if that is whole and fresh.
  std::optional<PackedWorld> open(const SceneReader& reader) const;

  const std::optional<CacheFolder>& own_folder() const { return own_; }
  const std::optional<CacheFolder>& shared_folder() const { return shared_; }

  bool is_worth_keeping(double load_seconds) const;
  /// Starts a thread that writes the entry.
  std::unique_ptr<CacheWriting> keep(PackedWorld world, const SceneReader& reader, const TextureWatch& textures) const;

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
