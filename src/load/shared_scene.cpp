#include "load/shared_scene.h"

#include <malloc.h>
#include <unistd.h>

#include "load/stored_scene.h"
#include "scene/scene_data.h"

namespace motu {
namespace {

/// Reads up to the stored scene.
Respelling skip_world(const SceneEntry& entry, ArchiveReader& manifest) {
  manifest.next<Digest>();
  return {manifest.next<WorldRecord>().folder, entry.folder};
}

}  // namespace

EntryMaker entry_of_import(const Scene& scene, const TextureWatch& textures, const std::filesystem::path& folder,
                           const std::optional<Digest>& key, const CacheSlot::FutureEntry& cached) {
  return [=, originals = textures.textures()](const std::stop_token& stop) {
    while (cached.valid() && cached.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
      if (stop.stop_requested()) throw std::runtime_error("the writing was interrupted");
    SceneEntry entry{cached.valid() ? cached.get() : nullptr, key, folder};
    if (!entry.file) {
      EntryContents contents;
      ArchiveWriter manifest;
      manifest(Digest{}, WorldRecord{.folder = folder});
      store_scene(scene, originals, manifest, contents.body);
      contents.manifest = manifest.take();
      entry = {write_temporary_entry(std::move(contents), stop), {}, folder};
    }
    // The bytes are the same, and the kernel swaps them in one step, so rays may be under way.
    const Block& block = scene.data().packed->block;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    if (block.size() >= page) entry.file->map({block.data(), block.size() / page * page}, 0, Paging::ahead);
    malloc_trim(0);  // The other processes need the memory that the import has finished with.
    return entry;
  };
}

std::vector<std::filesystem::path> texture_files(const SceneEntry& entry) {
  ArchiveReader manifest(entry.file->manifest());
  const Respelling respell = skip_world(entry, manifest);
  return stored_texture_files(manifest, respell);
}

Scene map_scene(const SceneEntry& entry) {
  ArchiveReader manifest(entry.file->manifest());
  const Respelling respell = skip_world(entry, manifest);
  return restore_scene(*entry.file, manifest, respell, {});
}

}  // namespace motu
