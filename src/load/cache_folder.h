// A folder of cache entries: their names, who may read them, and how many there may be.
#pragma once
#include <functional>

#include "load/disk_file.h"
#include "motu/scene_cache.h"

namespace motu {

/// What was last checked of an entry, so that it need not be again. It is a file of its own, since an entry cannot
/// hold its own ctime, and its date says when the entry was last used.
struct Seal {
  FileIdentity entry;  ///< It had the right checksums.
  Digest inputs;       ///< An `InputSurvey::fingerprint` that it was fresh for, or zero.
};

class CacheFolder {
 public:
  /// Others may read what is written to one that `is_public`.
  explicit CacheFolder(std::filesystem::path path, bool is_public = false)
      : path_(std::move(path)), is_public_(is_public) {}

  std::filesystem::path entry_path(const Digest& key) const;
  /// Kernels trust what they trace, so only this user, the folder's owner or root may have written an entry.
  bool trusts(const DiskFile& entry) const;

  /// Zeros if there is none.
  Seal read_seal(const Digest& key) const;
  /// Does nothing if the folder cannot be written.
  void write_seal(const Digest& key, const Seal& seal) const;

  /// What `digests_of` remembers of a scene's files. Empty if there is nothing, or it is damaged.
  std::string read_digests(const Digest& key) const;
  /// Does nothing if the folder cannot be written.
  void write_digests(const Digest& key, const std::string& bytes) const;

  /// Removes what killed writers have left.
  void sweep() const;
  /// Makes room for `bytes`, has `write` fill a new file, makes it the entry for `key`
  /// and seals it. Does nothing if another process is writing that entry. Throws `std::runtime_error` if there is no
  /// room or the writing fails, and leaves nothing behind.
  void publish(const Digest& key, std::uint64_t bytes, std::uint64_t max_bytes,
               const std::function<void(const DiskFile&)>& write) const;

 private:
  void create() const;
  mode_t file_mode() const { return is_public_ ? 0644 : 0600; }

  std::filesystem::path path_;
  bool is_public_;
};

}  // namespace motu
