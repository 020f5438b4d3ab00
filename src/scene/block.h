#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>

namespace motu {

/// Memory for packed objects: one range, on huge pages, which never moves. It reserves addresses for the largest
/// scene, or half of what `ulimit -v` allows, and takes memory only as it grows. It keeps some addresses after its end,
/// where edits put their lines, so that one base serves all references.
class Block {
 public:
  static constexpr std::size_t overread_bytes = 256;  ///< Vector loads run this far past the last leaf.

  Block();
  /// Reserves `bytes` at `data()` for the caller to map a file over, and has no lines. Throws `std::system_error` if
  /// there are not that many addresses.
  explicit Block(std::size_t bytes);
  /// Grows in `part` of the room of `host`, which must outlive it. It has the host's `data()`, so its lines and its
  /// `size()` count from there. It can only be appended to.
  Block(const Block& host, std::span<std::byte> part);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  /// Adds zeroed lines and returns the first. Any thread may call it, while others use earlier lines.
  std::uint32_t append(std::uint64_t lines);
  /// Drops the lines from `first` on, and gives back their memory.
  void erase_from(std::uint32_t first);
  /// Gives back the addresses that were not needed. Nothing can be appended afterwards.
  void shrink_to_fit();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  /// After `shrink_to_fit`. It cannot be read or written as it is.
  std::span<std::byte> room() const { return {data_ + usable_, reserved_ - usable_}; }

 private:
  bool reserve(std::size_t bytes);

  std::byte* data_ = nullptr;
  std::atomic<std::size_t> size_ = 0;
  std::size_t usable_ = 0, reserved_ = 0;
  bool is_guest_ = false;
  std::mutex growing_;
};

}  // namespace motu
