#pragma once
#include <cstddef>
#include <map>
#include <mutex>
#include <span>

#include "scene/block.h"

namespace motu {

/// Hands out the addresses after a block, to all versions of its scene. Any thread may call it.
class EditRoom {
 public:
  /// `block` must outlive this, and be finished before the first `take`.
  explicit EditRoom(const Block& block) : block_(block) {}

  /// Zeroed lines, which may be read past as the block's may. Throws `Error` if there is no more room.
  std::span<std::byte> take(std::size_t lines);
  /// Nearly all of the largest gap, for a guest `Block` whose size is not known yet. It cannot be used as it is.
  std::span<std::byte> take_most();
  /// Any part of what was taken.
  void give_back(std::span<std::byte> bytes);

 private:
  using Gaps = std::map<std::size_t, std::size_t>;  ///< Their sizes by their starts. No two touch.

  Gaps& gaps();
  std::span<std::byte> take_from(Gaps::iterator gap, std::size_t size);

  const Block& block_;
  std::mutex mutex_;
  Gaps gaps_;
  bool is_open_ = false;      ///< `gaps_` knows of the room.
  std::size_t writable_ = 0;  ///< All below is.
};

}  // namespace motu
