// A packed scene in a cache entry.
#pragma once
#include <map>
#include <optional>

#include "load/archive.h"
#include "load/entry_file.h"
#include "load/respelling.h"
#include "motu/scene.h"

namespace motu {

/// Describes `scene` in the manifest, and lays it out in `body`, which must be empty. `textures` has its images in
/// memory. Both must stay until the body is written.
void store_scene(const Scene& scene, const std::map<TextureId, Texture>& textures, ArchiveWriter& manifest,
                 EntryBody& body);

/// Maps the geometry, lights and names, and opens the textures again. Throws `std::runtime_error` if a texture has
/// changed so much that the importer would have treated it otherwise. `memory` is `CacheOptions::memory`.
Scene restore_scene(const EntryFile& entry, ArchiveReader& manifest, const Respelling& respell,
                    std::optional<std::uint64_t> memory);

/// The files that `restore_scene` would open, given the same arguments.
std::vector<std::filesystem::path> stored_texture_files(ArchiveReader& manifest, const Respelling& respell);

}  // namespace motu
