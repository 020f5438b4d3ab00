#include "motu/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "motu/error.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

/// How the hidden files that belong to `path` start. A hash (FNV-1a), since its name may be as long as names can be.
std::string hidden_prefix(const fs::path& path) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : path.filename().string()) hash = (hash ^ c) * 0x100000001b3;
  return fmt::format(".motu-{:016x}", hash);
}

/// A new file in the folder of `destination`, so that renaming it is atomic. It is removed unless it was renamed.
struct TemporaryFile {
  explicit TemporaryFile(const fs::path& destination)
      : path(destination.parent_path() /
             fmt::format("{}-{}-{:08x}.tmp", hidden_prefix(destination), getpid(), std::random_device()())),
        stream(path, std::ios::binary) {}
  ~TemporaryFile() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }

  fs::path path;
  std::ofstream stream;
};

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Of a file or a folder.
std::error_code flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return last_error();
  const std::error_code problem = fsync(descriptor) == 0 ? std::error_code() : last_error();
  close(descriptor);
  return problem;
}

}  // namespace

void check_can_write_file(const fs::path& path) {
  const auto refuse = [&](const std::string& reason) {
    throw Error(Location{path.string()}, "cannot write this file: {}", reason);
  };
  if (!path.has_filename()) refuse("it has no name");
  std::error_code problem;
  const fs::file_status status = fs::status(path, problem);
  if (!fs::status_known(status)) refuse(problem.message());
  if (fs::exists(status)) {
    if (!fs::is_regular_file(status)) refuse("a folder or a device has that name");
    if (access(path.c_str(), W_OK) != 0) refuse(last_error().message());
  }
  if (const TemporaryFile trial(path); !trial.stream)
    refuse(errno == ENOENT ? "its folder does not exist" : last_error().message());
}

void write_file(const fs::path& path, std::string_view bytes, Survives survives) {
  write_file(path, [&](const WriteAt& write) { write(0, bytes); }, survives);
}

void write_file(const fs::path& path, const std::function<void(const WriteAt&)>& fill, Survives survives) {
  const auto fail = [&](std::error_code why) {
    throw std::system_error(why, path.string() + ": cannot write this file");
  };
  TemporaryFile file(path);
  if (!file.stream) fail(last_error());
  std::uint64_t position = 0;  // A seek would empty the stream's buffer.
  fill([&](std::uint64_t offset, std::string_view bytes) {
    if (offset != position) file.stream.seekp(static_cast<std::streamoff>(offset));
    if (!(file.stream << bytes)) fail(last_error());
    position = offset + bytes.size();
  });
  file.stream.close();
  std::error_code problem = file.stream ? std::error_code() : last_error(), ignored;
  if (const fs::file_status old = fs::status(path, ignored); fs::is_regular_file(old))
    fs::permissions(file.path, old.permissions() & fs::perms::all, ignored);  // Some file systems have none.
  if (file.stream && survives == Survives::power_cut) problem = flush_to_disk(file.path);
  if (file.stream && !problem) fs::rename(file.path, path, problem);
  if (!file.stream || problem) fail(problem);
  // Not every folder can be flushed. A power cut may then bring back the old file, but whole.
  if (survives == Survives::power_cut) ignored = flush_to_disk(path.parent_path() / ".");
}

WritersLock::WritersLock(const fs::path& path) : file_(path.parent_path() / (hidden_prefix(path) + ".lock")) {
  // A holder removes the file before it lets go, so the one that was opened may no longer be the one of that name.
  for (bool is_current = false; !is_current;) {
    descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) throw std::system_error(last_error(), path.string() + ": cannot write this file");
    const bool is_taken = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat held{}, named{};
    is_current = fstat(descriptor_, &held) == 0 && stat(file_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
    if (is_taken || !is_current) close(descriptor_);
    if (is_taken) throw Error(Location{path.string()}, "another motu is using this file; expected a file of its own");
  }
  const std::string drafts = hidden_prefix(path) + "-";
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path() / ".", ignored))
    if (entry.path().filename().string().starts_with(drafts)) fs::remove(entry.path(), ignored);
}

WritersLock::~WritersLock() {
  unlink(file_.c_str());
  close(descriptor_);
}

}  // namespace motu
