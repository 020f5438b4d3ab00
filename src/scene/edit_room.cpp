#include "scene/edit_room.h"

#include <algorithm>
#include <utility>

#include "motu/error.h"
#include "packed/geometry_records.h"
#include "scene/pages.h"

namespace motu {

EditRoom::Gaps& EditRoom::gaps() {
  const std::size_t size = block_.room().size();
  if (!std::exchange(is_open_, true)) gaps_.emplace(0, size - std::min(size, Block::overread_bytes));
  return gaps_;
}

std::span<std::byte> EditRoom::take_from(Gaps::iterator gap, std::size_t size) {
  const std::span<std::byte> room = block_.room();
  if (gap == gaps_.end())
    throw Error("the scene's edits take over {:.3g} GB, which is the limit", static_cast<double>(room.size()) / 1e9);
  const auto [start, whole] = *gap;
  gaps_.erase(gap);
  if (whole > size) gaps_.emplace(start + size, whole - size);
  return room.subspan(start, size);
}

std::span<std::byte> EditRoom::take(std::size_t lines) {
  const std::size_t size = lines * line_bytes;
  std::unique_lock lock(mutex_);
  const std::span<std::byte> bytes =
      take_from(std::ranges::find_if(gaps(), [&](const auto& gap) { return gap.second >= size; }), size);
  const std::size_t start = bytes.data() - block_.room().data(), end = start + size + Block::overread_bytes;
  // Beyond `writable_` there may be pages of a guest block that it has never reached.
  if (end > writable_) {
    const std::size_t reached = make_writable(block_.room().data(), start, end);
    if (start <= writable_) writable_ = reached;
  }
  lock.unlock();
  std::ranges::fill(bytes, std::byte{0});
  return bytes;
}

std::span<std::byte> EditRoom::take_most() {
  const std::lock_guard lock(mutex_);
  const auto gap = std::ranges::max_element(gaps(), {}, &Gaps::value_type::second);
  const std::size_t lines = gap == gaps_.end() ? 0 : gap->second / line_bytes;
  return take_from(gap, (lines - lines / 16) * line_bytes);  // The rest is for other threads' edits meanwhile.
}

void EditRoom::give_back(std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  std::byte* const room = block_.room().data();
  const std::size_t first = bytes.data() - room, last = first + bytes.size();
  std::size_t start = first, end = last;
  const std::lock_guard lock(mutex_);
  auto next = gaps_.lower_bound(start);
  if (next != gaps_.end() && next->first == end) {
    end += next->second;
    next = gaps_.erase(next);
  }
  if (next != gaps_.begin() && std::prev(next)->first + std::prev(next)->second == start) {
    start = std::prev(next)->first;
    gaps_.erase(std::prev(next));
  }
  gaps_.emplace(start, end - start);
  discard_pages(room, std::max(start, first - first % huge_page_bytes), std::min(end, in_huge_pages(last)));
}

}  // namespace motu
