// One file of the scene cache: a body of flat arrays, a manifest that says what they are, and a trailer.
#pragma once
#include <atomic>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "load/disk_file.h"

namespace motu {

/// A part of an entry's body.
struct Extent {
  std::uint64_t offset = 0, bytes = 0;
};

/// Lays out an entry's body, which is written straight from where its pieces are.
class EntryBody {
 public:
  /// Starts it on a cache line. `bytes` must stay until they are written.
  Extent add(std::span<const std::byte> bytes);
  std::uint64_t size() const { return size_; }
  const std::vector<std::span<const std::byte>>& pieces() const { return pieces_; }

 private:
  std::vector<std::span<const std::byte>> pieces_;
  std::uint64_t size_ = 0;
};

struct EntryContents {
  std::string title;  ///< For people.
  EntryBody body;
  std::string manifest;
  bool is_temporary = false;  ///< It need never reach a disk.

  std::uint64_t file_bytes() const;
};

/// Writes the whole entry, counting bytes in `written`. Throws `std::runtime_error` if it fails or is
/// stopped.
void write_entry(const DiskFile& file, const EntryContents& contents, const std::stop_token& stop,
                 std::atomic<std::uint64_t>& written);

enum class Paging : std::uint8_t {
  ahead,      ///< A thread reads it into huge pages.
  on_demand,  ///< Rays fault in small pages, and nothing around them, which would push out what they still need.
};

/// An entry that is open for reading. It stays whole if its file is replaced or removed.
class EntryFile {
 public:
  /// Reads and checks all but the body. Throws `std::runtime_error` if that is missing or damaged.
  explicit EntryFile(const std::filesystem::path& path);
  explicit EntryFile(std::shared_ptr<const DiskFile> file);

  const std::shared_ptr<const DiskFile>& file() const { return file_; }
  const std::string& title() const { return title_; }
  bool is_from_this_build() const { return build_ == build_digest(); }
  const std::string& manifest() const { return manifest_; }
  /// Of all that it should hold.
  const Digest& digest() const { return digest_; }
  // These two read all of it.
  bool body_is_intact() const { return file_->digest(0, body_bytes_) == body_digest_; }
  std::string read_body() const;

  /// Maps the start of the body over `addresses`, which stay the caller's to unmap. Returns the thread that reads the
  /// first `traced_bytes` ahead, if there is one.
  std::jthread map(std::span<std::byte> addresses, std::uint64_t traced_bytes, Paging paging) const;

 private:
  std::shared_ptr<const DiskFile> file_;
  std::string title_, manifest_;
  std::uint64_t body_bytes_ = 0;
  Digest build_, body_digest_, digest_;
};

/// In a `temporary_file`. Throws as `write_entry` does.
std::shared_ptr<const EntryFile> write_temporary_entry(EntryContents contents, const std::stop_token& stop);

}  // namespace motu
