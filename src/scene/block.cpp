#include "scene/block.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <new>
#include <system_error>

#include "motu/error.h"
#include "packed/geometry_records.h"
#include "scene/pages.h"

namespace motu {
namespace {

constexpr std::uint64_t max_block_lines = (std::uint64_t{1} << 32) - 1;

std::size_t address_limit() {
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return addresses.rlim_cur;
}

/// With the largest world, it is within the reach of a node's `first_child`.
std::size_t room_bytes() { return in_huge_pages(std::min(std::size_t{8} << 30, address_limit() / 32)); }

}  // namespace

Block::Block() {
  std::size_t bytes = in_huge_pages(std::min<std::size_t>(max_block_lines * line_bytes, address_limit() / 2));
  for (; !reserve(bytes); bytes = in_huge_pages(bytes / 2)) {
    if (bytes <= huge_page_bytes) throw std::bad_alloc();
  }
}

Block::Block(std::size_t bytes) : usable_(in_huge_pages(bytes)) {
  if (!reserve(std::min<std::size_t>(usable_ + room_bytes(), in_huge_pages(max_block_lines * line_bytes))))
    throw std::system_error(errno, std::generic_category(), "cannot reserve addresses for the scene");
}

Block::Block(const Block& host, std::span<std::byte> part)
    : data_(host.data_), size_(part.data() - data_), usable_(size_), reserved_(size_ + part.size()), is_guest_(true) {}

bool Block::reserve(std::size_t bytes) {
  void* range = mmap(nullptr, bytes + huge_page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) return false;
  const auto address = reinterpret_cast<std::uintptr_t>(range);
  const std::size_t lead = in_huge_pages(address) - address;
  data_ = static_cast<std::byte*>(range) + lead;
  reserved_ = bytes;
  if (lead > 0) munmap(range, lead);
  munmap(data_ + bytes, huge_page_bytes - lead);
  madvise(data_, bytes, MADV_HUGEPAGE);  // Only a wish: rays run on small pages too.
  return true;
}

Block::~Block() {
  if (!is_guest_) munmap(data_, reserved_);
}

std::uint32_t Block::append(std::uint64_t lines) {
  const std::lock_guard lock(growing_);
  const std::uint64_t first = size_ / line_bytes;
  if (lines > max_block_lines - first) throw Error("the scene's geometry takes over 256 GiB, which is the limit");
  const std::size_t size = size_ + lines * line_bytes;
  if (size + overread_bytes > reserved_) {
    if (is_guest_) throw Error("what edits or a frame add to the scene takes more than the room that is left for it");
    throw std::bad_alloc();
  }
  if (size + overread_bytes > usable_) usable_ = make_writable(data_, usable_, size + overread_bytes);
  if (is_guest_) std::fill(data_ + size_, data_ + size, std::byte{0});  // Earlier edits may have been here.
  size_ = size;
  return static_cast<std::uint32_t>(first);
}

void Block::erase_from(std::uint32_t first) {
  const std::lock_guard lock(growing_);
  size_ = first * line_bytes;
  const std::size_t kept = std::min(in_huge_pages(size_), usable_);
  std::fill(data_ + size_, data_ + kept, std::byte{0});
  discard_pages(data_, size_, usable_);
}

void Block::shrink_to_fit() {
  const std::lock_guard lock(growing_);
  const std::size_t kept = std::min(reserved_, usable_ + room_bytes());
  if (reserved_ > kept) munmap(data_ + kept, reserved_ - kept);
  reserved_ = kept;
}

}  // namespace motu
