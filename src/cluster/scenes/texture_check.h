// Textures are not sent: each rank reads the files itself, so they must be the head's.
#pragma once
#include "cluster/scenes/shelf_options.h"

namespace motu::cluster {

using Files = std::vector<std::filesystem::path>;
/// None for a file that cannot be read.
using FileDigests = std::vector<std::optional<Digest>>;

/// Two ranks get the same if they see the very same files, as on a shared disk. It costs a `stat` for each.
Digest fingerprint(const Files& files);
/// Reads those that the cache does not remember.
FileDigests contents_of(const Files& files, const ShelfOptions& options);
/// Throws `Error`, naming the first few, if some differ.
void require_same(const Files& files, const FileDigests& here, const FileDigests& on_head);

}  // namespace motu::cluster
