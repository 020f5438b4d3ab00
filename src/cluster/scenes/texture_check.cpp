#include "cluster/scenes/texture_check.h"

#include <fmt/ranges.h>

#include "load/file_digests.h"

namespace motu::cluster {

Digest fingerprint(const Files& files) {
  Hasher hasher;
  for (const std::filesystem::path& file : files) {
    const FileIdentity identity = FileIdentity::of(file);
    hasher.add(std::as_bytes(std::span(&identity, 1)));
  }
  return hasher.digest();
}

FileDigests contents_of(const Files& files, const ShelfOptions& options) {
  std::vector<FilePart> parts;
  parts.reserve(files.size());
  for (const std::filesystem::path& file : files) parts.push_back({file});
  return digests_of(parts, options.scene, options.cache ? &*options.cache : nullptr);
}

void require_same(const Files& files, const FileDigests& here, const FileDigests& on_head) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (here.at(i) == on_head.at(i)) continue;
    faults.push_back(files[i].string() + (here[i] ? " differs from the head's" : " is missing or cannot be read"));
  }
  if (faults.empty()) return;
  if (const std::size_t count = faults.size(); count > most_named) {
    faults.resize(most_named);
    faults.push_back(fmt::format("and likewise {} more", count - most_named));
  }
  throw Error("{}; expected the same texture files at the same paths on every node", fmt::join(faults, ", "));
}

}  // namespace motu::cluster
