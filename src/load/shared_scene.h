// A loaded scene as an entry that other processes can map.
#pragma once
#include <functional>
#include <future>

#include "load/cache_slot.h"

namespace motu {

struct SceneEntry {
  std::shared_ptr<const EntryFile> file;
  std::optional<Digest> key;     ///< Its place in a cache, if it has one.
  std::filesystem::path folder;  ///< The scene's, as this load spelled it.
};
/// It may take as long as writing the scene does. Throws `std::runtime_error` if it fails or is stopped.
using EntryMaker = std::function<SceneEntry(const std::stop_token&)>;

/// Brings each scene that is loaded to other processes. Any thread may call it.
class SceneSharer {
 public:
  SceneSharer() = default;
  SceneSharer(const SceneSharer&) = delete;
  SceneSharer& operator=(const SceneSharer&) = delete;
  virtual ~SceneSharer() = default;

  /// While the result lives, this process may use the cores of those that wait for the scene.
  virtual std::shared_ptr<void> borrow_cores() = 0;
  /// Does not wait. Returns the same version of the scene, with a follower.
  virtual Scene share(const Scene& scene, EntryMaker entry) = 0;
};

/// For a scene that has just been built. It takes the entry that is being `cached` under `key`, if there is one and
/// that succeeds, and else writes a temporary one. The scene's geometry then moves onto the entry's pages, so that the
/// processes of a machine hold it once.
EntryMaker entry_of_import(const Scene& scene, const TextureWatch& textures, const std::filesystem::path& folder,
                           const std::optional<Digest>& key, const CacheSlot::FutureEntry& cached);

/// The files that the scene's textures are read from.
std::vector<std::filesystem::path> texture_files(const SceneEntry& entry);
/// It looks at none of the scene's files but those.
Scene map_scene(const SceneEntry& entry);

}  // namespace motu
