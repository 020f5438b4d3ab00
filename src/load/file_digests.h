// The digests of a scene's files, remembered beside the scene cache so that each file is read once.
#pragma once
#include <optional>
#include <vector>

#include "load/cache_slot.h"

namespace motu {

/// A file's bytes from `offset` on.
struct FilePart {
  std::filesystem::path path;
  std::uint64_t offset = 0;
};

/// A digest for each of `parts`, read on all threads; none for what is not a plain, readable file. `log` is told the
/// bytes. With a `cache`, a file that has not changed since it was last read for this `scene` costs one `stat`. Throws
/// `Error` if reading fails.
std::vector<std::optional<Digest>> digests_of(std::span<const FilePart> parts, const std::filesystem::path& scene = {},
                                              const CacheSlot* cache = nullptr, InputLog& log = InputLog::ignored());

}  // namespace motu
