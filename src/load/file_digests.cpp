#include "load/file_digests.h"

#include <fcntl.h>
#include <tbb/parallel_for.h>
#include <unistd.h>

#include <map>
#include <system_error>

#include "load/archive.h"
#include "motu/error.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

/// A file is hashed in pieces of this size, so that one huge file keeps all threads busy. Stored identities depend on
/// it.
constexpr std::uint64_t piece_bytes = 16 << 20;

struct KnownFile {
  FileIdentity identity;
  std::uint64_t offset;
  Digest digest;
};
using KnownFiles = std::map<std::string, KnownFile>;  ///< By absolute path.

std::string archive_of(const KnownFiles& files) {
  ArchiveWriter archive;
  for (const auto& [path, file] : files) archive(true, path, file);
  archive(false);
  return archive.bytes();
}

void add_known_files(std::string_view bytes, KnownFiles& files) {
  if (bytes.empty()) return;
  for (ArchiveReader archive(bytes); archive.next<bool>();) {
    const auto path = archive.next<std::string>();
    files[path] = archive.next<KnownFile>();
  }
}

/// The digest of its pieces' digests.
Digest read_digest(const FilePart& part, std::uint64_t size, InputLog& log) {
  std::vector<Digest> pieces((size - part.offset + piece_bytes - 1) / piece_bytes);
  try {
    tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t piece) {
      const std::uint64_t start = part.offset + piece * piece_bytes, end = std::min(start + piece_bytes, size);
      pieces[piece] = DiskFile(part.path, O_RDONLY).digest(start, end);
      log.count_bytes(end - start);
    });
  } catch (const std::system_error& error) {
    throw Error(Location{part.path.string()}, "cannot read this file to identify the scene: {}",
                error.code().message());
  }
  Hasher hasher;
  hasher.add(std::as_bytes(std::span(pieces)));
  return hasher.digest();
}

}  // namespace

std::vector<std::optional<Digest>> digests_of(std::span<const FilePart> parts, const fs::path& scene,
                                              const CacheSlot* cache, InputLog& log) {
  const fs::path here = fs::current_path();
  const auto name_of = [&](const fs::path& path) { return (here / path).lexically_normal().string(); };
  const Digest key = Digest::of("file digests 1 " + name_of(scene));
  KnownFiles own, shared;
  if (cache && cache->own_folder()) add_known_files(cache->own_folder()->read_digests(key), own);
  if (cache && cache->shared_folder()) add_known_files(cache->shared_folder()->read_digests(key), shared);

  std::vector<std::optional<Digest>> digests(parts.size());
  struct Unknown {
    std::size_t part;
    FileIdentity identity;
    bool was_recent;
  };
  std::vector<Unknown> unknown;
  std::uint64_t unknown_bytes = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const FileIdentity identity = FileIdentity::of(parts[i].path);
    if (!identity.is_file() || identity.size < parts[i].offset) continue;
    for (const KnownFiles* files : {&own, &shared}) {
      const auto known = files->find(name_of(parts[i].path));
      if (known != files->end() && known->second.identity == identity && known->second.offset == parts[i].offset)
        digests[i] = known->second.digest;
    }
    if (digests[i] || access(parts[i].path.c_str(), R_OK) != 0) continue;
    unknown.push_back({i, identity, identity.is_recent()});
    unknown_bytes += identity.size - parts[i].offset;
  }

  log.expect_bytes(unknown_bytes);
  tbb::parallel_for(std::size_t{0}, unknown.size(), [&](std::size_t i) {
    digests[unknown[i].part] = read_digest(parts[unknown[i].part], unknown[i].identity.size, log);
  });

  constexpr std::uint64_t worth_remembering = 8 << 20;  // Less is read in a few milliseconds.
  if (!cache || !cache->own_folder() || unknown_bytes < worth_remembering) return digests;
  for (const auto& [part, identity, was_recent] : unknown)
    if (!was_recent) own[name_of(parts[part].path)] = {identity, parts[part].offset, *digests[part]};
  cache->own_folder()->write_digests(key, archive_of(own));
  return digests;
}

}  // namespace motu
