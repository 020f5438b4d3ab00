#include "scene/block.h"

#include <sys/mman.h>

#include <new>

#include "motu/error.h"
#include "packed/geometry_records.h"

namespace motu {

Block::~Block() {
  if (data_) munmap(data_, capacity_);
}

std::uint32_t Block::append(std::uint64_t lines) {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t overread = 4 * line_bytes;  // Vector loads run past the last leaf.
  const std::uint64_t first = size_ / line_bytes;
  if ((first + lines) >> 32) throw Error("the scene's geometry takes over 256 GiB, which is the limit");
  const std::size_t size = size_ + lines * line_bytes;
  if (size + overread > capacity_) {
    const std::size_t capacity = (size + size / 8 + overread + huge_page - 1) / huge_page * huge_page;
    void* mapped = data_ ? mremap(data_, capacity_, capacity, MREMAP_MAYMOVE)
                         : mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    madvise(mapped, capacity, MADV_HUGEPAGE);  // Only a wish: rays run on small pages too.
    data_ = static_cast<std::byte*>(mapped);
    capacity_ = capacity;
  }
  size_ = size;
  return static_cast<std::uint32_t>(first);
}

}  // namespace motu
