#pragma once
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace motu {

/// Throws `Error` unless `write_file` could create or replace `path`. Leaves nothing behind.
void check_can_write_file(const std::filesystem::path& path);

/// What a file that is being written must come through whole. `power_cut` waits for the disk, so it is for what cannot
/// be made again.
enum class Survives : bool { crash, power_cut };

/// The file appears whole or not at all, with the permissions of the one that it replaces. Throws `std::system_error`
/// if it cannot be written.
void write_file(const std::filesystem::path& path, std::string_view bytes, Survives survives = Survives::crash);

/// Puts bytes at an offset in a file, which is at most its size so far.
using WriteAt = std::function<void(std::uint64_t offset, std::string_view bytes)>;

/// Likewise, for a file that is too large to be held in memory first. What `fill` throws passes through.
void write_file(const std::filesystem::path& path, const std::function<void(const WriteAt&)>& fill,
                Survives survives = Survives::crash);

/// The right to write a file, which one process has at a time. It ends with the process, however that ends.
/// A file system that has no locks gives it to all who ask.
class WritersLock {
 public:
  /// Also removes what killed writers of `path` have left. Throws `Error` if another has the lock, and
  /// `std::system_error` if the folder cannot be written.
  explicit WritersLock(const std::filesystem::path& path);
  ~WritersLock();
  WritersLock(const WritersLock&) = delete;
  WritersLock& operator=(const WritersLock&) = delete;

 private:
  std::filesystem::path file_;
  int descriptor_ = -1;
};

}  // namespace motu
