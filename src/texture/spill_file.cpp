#include "texture/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <system_error>

namespace motu {
namespace {

[[noreturn]] void fail() {
  throw std::system_error(
      errno, std::generic_category(),
      "cannot keep decoded textures or baked maps in a temporary file; set TMPDIR to a folder with room");
}

/// A full island's files take gigabytes here, and many systems keep /tmp in memory.
std::string folder_on_disk() {
  if (const char* chosen = std::getenv("TMPDIR"); chosen && *chosen) return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

template <class Byte, class Call>
void transfer(Call call, int descriptor, std::uint64_t offset, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = call(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0) fail();
    offset += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace

SpillFile::~SpillFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void SpillFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (const std::lock_guard lock(creating_); descriptor_ < 0) {
    std::string name = folder_on_disk() + "/motu-textures-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail();
    unlink(name.c_str());
    posix_fadvise(descriptor_, 0, 0, POSIX_FADV_RANDOM);  // Where memory is short, reading ahead wastes it.
  }
  transfer(pwrite, descriptor_, offset, bytes);
}

void SpillFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  transfer(pread, descriptor_, offset, bytes);
}

}  // namespace motu
