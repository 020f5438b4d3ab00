#include "load/disk_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <system_error>
#include <vector>

namespace motu {

FileIdentity FileIdentity::of(const struct stat& status) {
  // Unsigned, so that a date centuries away wraps round.
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
  };
  return {.type = status.st_mode & S_IFMT,
          .inode = status.st_ino,
          .size = static_cast<std::uint64_t>(status.st_size),
          .modified = nanoseconds(status.st_mtim),
          .changed = nanoseconds(status.st_ctim)};
}

FileIdentity FileIdentity::of(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? of(status) : FileIdentity{.error = static_cast<std::uint32_t>(errno)};
}

bool FileIdentity::is_recent() const {
  constexpr std::int64_t coarsest_tick = 2'000'000'000;  // FAT's.
  const std::int64_t now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  // Anyone can set an mtime in the future, but a ctime there means that a server's clock is ahead.
  return changed > now - coarsest_tick || (modified > now - coarsest_tick && modified < now + coarsest_tick);
}

DiskFile::DiskFile(std::filesystem::path path, int flags, mode_t mode)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode)) {
  check(descriptor_ >= 0);
}

DiskFile::~DiskFile() { close(descriptor_); }

void DiskFile::check(bool succeeded) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), path_.string());
}

struct stat DiskFile::status() const {
  struct stat status{};
  check(fstat(descriptor_, &status) == 0);
  return status;
}

void DiskFile::read(std::uint64_t offset, std::span<std::byte> to) const {
  for (std::size_t done = 0; done < to.size();) {
    const ssize_t count = pread(descriptor_, &to[done], to.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) errno = ENODATA;
    check(count > 0);
    done += count;
  }
}

Digest DiskFile::digest(std::uint64_t offset, std::uint64_t end) const {
  std::vector<std::byte> buffer(256 << 10);  // It stays in the processor's cache.
  Hasher hasher;
  for (; offset < end; offset += buffer.size()) {
    const std::span part(buffer.data(), std::min<std::uint64_t>(buffer.size(), end - offset));
    read(offset, part);
    hasher.add(part);
  }
  return hasher.digest();
}

void DiskFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    check(count > 0);
    done += count;
  }
}

std::shared_ptr<const DiskFile> temporary_file(std::uint64_t bytes) {
  try {
    // A disk's pages can be huge, and can be dropped when memory is short.
    auto file = std::make_shared<const DiskFile>(std::filesystem::temp_directory_path(), O_TMPFILE | O_RDWR, 0600);
    file->check(fallocate(file->descriptor(), 0, 0, static_cast<off_t>(bytes)) == 0);
    return file;
  } catch (const std::system_error&) {
    struct Memory {
      int descriptor = memfd_create("motu", MFD_CLOEXEC);
      ~Memory() { close(descriptor); }
    } const memory;
    return std::make_shared<DiskFile>("/proc/self/fd/" + std::to_string(memory.descriptor), O_RDWR);
  }
}

void survive_file_size_limit() {
  sigset_t file_too_large;
  sigemptyset(&file_too_large);
  sigaddset(&file_too_large, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &file_too_large, nullptr);
}

}  // namespace motu
