#pragma once
#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <span>

#include "load/digest.h"

namespace motu {

/// What changes whenever a file does. The device is left out, since it differs between the machines that mount a disk.
/// It has no padding, so it can be hashed.
struct FileIdentity {
  std::uint32_t error = 0;  ///< `errno`, if there is no such file to be seen. All else is then 0.
  std::uint32_t type = 0;   ///< The `S_IFMT` bits.
  std::uint64_t inode = 0, size = 0;
  std::int64_t modified = 0, changed = 0;  ///< mtime and ctime, in nanoseconds.

  static FileIdentity of(const struct stat& status);
  /// Follows links.
  static FileIdentity of(const std::filesystem::path& path);

  bool is_file() const { return type == S_IFREG; }
  bool is_folder() const { return type == S_IFDIR; }
  /// Whether it changed so lately that another change might leave the same times.
  bool is_recent() const;
  friend bool operator==(const FileIdentity&, const FileIdentity&) = default;
};

/// An open file. Any thread may read it. Each call throws `std::system_error`, naming the file, if it fails.
class DiskFile {
 public:
  /// `flags` and `mode` are those of `open`. It never waits for a pipe.
  DiskFile(std::filesystem::path path, int flags, mode_t mode = 0);
  ~DiskFile();
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;

  int descriptor() const { return descriptor_; }
  const std::filesystem::path& path() const { return path_; }
  struct stat status() const;
  FileIdentity identity() const { return FileIdentity::of(status()); }

  void read(std::uint64_t offset, std::span<std::byte> to) const;
  template <class T>
  T read(std::uint64_t offset) const {
    T value;
    read(offset, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  Digest digest(std::uint64_t offset, std::uint64_t end) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// Throws for `errno` unless a system call on this file has `succeeded`.
  void check(bool succeeded) const;

 private:
  std::filesystem::path path_;
  int descriptor_;
};

/// A file without a name, with room for `bytes`: in the folder for temporary files, or else in memory.
std::shared_ptr<const DiskFile> temporary_file(std::uint64_t bytes);

/// Past `ulimit -f`, this thread's writes then fail instead of ending the process.
void survive_file_size_limit();

}  // namespace motu
