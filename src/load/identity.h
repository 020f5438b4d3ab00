// Working out a `SceneIdentity`.
#pragma once
#include "load/cache_slot.h"
#include "motu/scene_identity.h"

namespace motu {

/// Of a `scene` that `reader` has just read as `world`, or adopted it for. `log` is told the bytes that it reads.
/// Throws `Error` if a file cannot be read again, as a pipe cannot.
SceneIdentity identify(const SceneSource& source, const LoadOptions& options, const SceneReader& reader,
                       const WorldRecord& world, const Scene& scene, const CacheSlot* cache, InputLog& log);

/// Adds the files that only one frame reads, such as its value clips: those of `inputs` that are not among `still`.
void add_frame_files(std::span<const std::filesystem::path> inputs, std::span<const std::filesystem::path> still,
                     SceneIdentity& identity);

/// Throws `Error` if one of an import's inputs is no longer as the import found it: an identity that was worked out
/// since then may be of another scene.
void require_unchanged(std::span<const WatchedPath> inputs);

}  // namespace motu
