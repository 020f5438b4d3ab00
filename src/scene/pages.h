// Ranges of addresses that take memory in whole huge pages.
#pragma once
#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace motu {

constexpr std::size_t huge_page_bytes = 2 << 20;

constexpr std::size_t in_huge_pages(std::size_t bytes) {
  return (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

/// Lets the pages that hold the bytes from `start` to `end` be written, and returns where those end. `base` is the
/// start of a huge page.
inline std::size_t make_writable(std::byte* base, std::size_t start, std::size_t end) {
  const std::size_t first = start - start % huge_page_bytes, last = in_huge_pages(end);
  if (mprotect(base + first, last - first, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return last;
}

/// Gives back the memory of the pages that lie wholly between `start` and `end`. They are zero when next used.
inline void discard_pages(std::byte* base, std::size_t start, std::size_t end) {
  const std::size_t first = in_huge_pages(start), last = end - end % huge_page_bytes;
  if (first < last) madvise(base + first, last - first, MADV_DONTNEED);
}

}  // namespace motu
