#pragma once
#include <cstddef>
#include <cstdint>

namespace motu {

/// Memory for packed objects: one range, on huge pages, which may move when it grows.
class Block {
 public:
  Block() = default;
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  /// Adds zeroed lines and returns the first. Pointers into the block do not survive this.
  std::uint32_t append(std::uint64_t lines);

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace motu
