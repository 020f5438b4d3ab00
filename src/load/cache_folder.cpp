#include "load/cache_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <ranges>

#include "load/entry_file.h"
#include "motu/error.h"
#include "motu/memory.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t key_digits = 32, draft_digits = 8;
constexpr const char *entry_suffix = ".motu-scene", *seal_suffix = ".motu-seal", *draft_suffix = ".motu-draft";
constexpr const char* digests_suffix = ".motu-digests";

struct OwnFile {
  fs::path path;
  std::uint64_t bytes;
  std::int64_t last_used;  ///< In nanoseconds.
};

fs::path seal_of(fs::path entry) { return entry.replace_extension(seal_suffix); }

/// The plain files that motu would have given such names, the last used first.
std::vector<OwnFile> own_files(const fs::path& folder, const char* suffix, std::size_t digits = key_digits) {
  std::vector<OwnFile> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string stem = entry.path().stem().string();
    if (entry.path().extension() != suffix || stem.size() != digits || entry.is_symlink(ignored) ||
        stem.find_first_not_of("0123456789abcdef") != std::string::npos)
      continue;
    if (const FileIdentity file = FileIdentity::of(entry.path()); file.is_file())
      files.push_back({entry.path(), file.size, std::max(file.modified, FileIdentity::of(seal_of(entry)).modified)});
  }
  std::ranges::sort(files, std::greater(), &OwnFile::last_used);
  return files;
}

std::vector<OwnFile> drafts_in(const fs::path& folder) {
  return own_files(folder, draft_suffix, key_digits + draft_digits);
}

/// A writer holds a lock, which the kernel drops however the process ends.
bool is_abandoned(const fs::path& draft) {
  try {
    return flock(DiskFile(draft, O_RDONLY).descriptor(), LOCK_SH | LOCK_NB) == 0;
  } catch (const std::system_error&) {
    return false;
  }
}

void remove_if_possible(const fs::path& path) { unlink(path.c_str()); }

void make_room(const fs::path& entry, std::uint64_t bytes, std::uint64_t max_bytes) {
  const fs::path folder = entry.parent_path();
  remove_if_possible(entry);
  const std::vector<OwnFile> entries = own_files(folder, entry_suffix);
  std::uint64_t held = 0;
  for (const auto& files : {entries, drafts_in(folder)})
    for (const OwnFile& file : files) held += file.bytes;

  const std::uint64_t limit = std::min<std::uint64_t>(max_bytes, (fs::space(folder).available + held) / 2);
  if (bytes > limit) {
    throw std::runtime_error(fmt::format("it takes {}, and {} may hold {} ({})", bytes_text(static_cast<double>(bytes)),
                                         folder.string(), bytes_text(static_cast<double>(limit)),
                                         limit < max_bytes ? "half the room on its disk" : "see MOTU_CACHE_GB"));
  }
  for (const OwnFile& oldest : entries | std::views::reverse) {
    if (held + bytes <= limit) break;
    if (unlink(oldest.path.c_str()) != 0) continue;
    remove_if_possible(seal_of(oldest.path));
    held -= oldest.bytes;
  }
  if (held + bytes > limit) throw std::runtime_error(folder.string() + " is full of entries that cannot go yet");
}

CacheListing listing_of(const OwnFile& file) {
  using Clock = std::chrono::system_clock;
  const Clock::time_point last_used(
      std::chrono::duration_cast<Clock::duration>(std::chrono::nanoseconds(file.last_used)));
  try {
    const EntryFile entry(file.path);
    return {file.path, entry.title(), file.bytes, last_used, entry.is_from_this_build()};
  } catch (const std::runtime_error&) {
    return {file.path, {}, file.bytes, last_used, false};
  }
}

/// Empty if it is not set.
std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

double number_variable(const char* name, double otherwise) {
  const std::string text = variable(name);
  if (text.empty()) return otherwise;
  double value = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr != end || !(value >= 0 && value <= 1e9))
    throw Error("{} is \"{}\"; expected a number from 0 to 1e9", name, text);
  return value;
}

}  // namespace

fs::path CacheFolder::entry_path(const Digest& key) const { return path_ / (key.text() + entry_suffix); }

bool CacheFolder::trusts(const DiskFile& entry) const {
  const struct stat file = entry.status();
  struct stat folder{};
  return file.st_uid == geteuid() || file.st_uid == 0 ||
         (stat(path_.c_str(), &folder) == 0 && file.st_uid == folder.st_uid);
}

Seal CacheFolder::read_seal(const Digest& key) const {
  try {
    return DiskFile(seal_of(entry_path(key)), O_RDONLY).read<Seal>(0);
  } catch (const std::system_error&) {
    return {};
  }
}

void CacheFolder::write_seal(const Digest& key, const Seal& seal) const {
  try {
    create();
    DiskFile(seal_of(entry_path(key)), O_WRONLY | O_CREAT | O_NOFOLLOW, file_mode())
        .write(0, std::as_bytes(std::span(&seal, 1)));
  } catch (const std::system_error&) {
    return;  // The entry is checked again next time.
  }
}

std::string CacheFolder::read_digests(const Digest& key) const {
  try {
    const DiskFile file(path_ / (key.text() + digests_suffix), O_RDONLY);
    const auto checksum = file.read<Digest>(0);
    std::string bytes(std::max<std::uint64_t>(file.identity().size, sizeof checksum) - sizeof checksum, 0);
    file.read(sizeof checksum, std::as_writable_bytes(std::span(bytes)));
    return trusts(file) && Digest::of(bytes) == checksum ? bytes : "";
  } catch (const std::system_error&) {
    return {};
  }
}

void CacheFolder::write_digests(const Digest& key, const std::string& bytes) const {
  try {
    create();
    // In place: the checksum catches a writer that was killed, and two that wrote at once.
    const DiskFile file(path_ / (key.text() + digests_suffix), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, file_mode());
    const Digest checksum = Digest::of(bytes);
    file.write(0, std::as_bytes(std::span(&checksum, 1)));
    file.write(sizeof checksum, std::as_bytes(std::span(bytes)));
  } catch (const std::system_error&) {
    return;  // The files are read again next time.
  }
}

void CacheFolder::create() const {
  fs::path folder;
  for (const fs::path& part : path_) {
    folder /= part;
    if (!fs::is_directory(folder) && mkdir(folder.c_str(), is_public_ ? 0755 : 0700) != 0 && errno != EEXIST)
      throw std::system_error(errno, std::generic_category(), folder.string());
  }
}

void CacheFolder::sweep() const {
  for (const OwnFile& draft : drafts_in(path_))
    if (is_abandoned(draft.path)) remove_if_possible(draft.path);
}

void CacheFolder::publish(const Digest& key, std::uint64_t bytes, std::uint64_t max_bytes,
                          const std::function<void(const DiskFile&)>& write) const {
  create();
  sweep();
  for (const OwnFile& draft : drafts_in(path_))
    if (draft.path.filename().string().starts_with(key.text())) return;
  make_room(entry_path(key), bytes, max_bytes);

  const DiskFile draft(path_ / fmt::format("{}{:08x}{}", key.text(), std::random_device()(), draft_suffix),
                       O_RDWR | O_CREAT | O_EXCL, file_mode());
  struct Remover {
    const fs::path& path;
    ~Remover() { remove_if_possible(path); }
  } const remover{draft.path()};
  draft.check(flock(draft.descriptor(), LOCK_EX) == 0);
  // At its full size from the start, so that other writers count it.
  draft.check(ftruncate(draft.descriptor(), static_cast<off_t>(bytes)) == 0);
  write(draft);
  // Dated back, so that any later write changes its identity, however coarse the disk's clock is.
  fs::last_write_time(draft.path(), fs::last_write_time(draft.path()) - std::chrono::seconds(4));
  fs::rename(draft.path(), entry_path(key));
  write_seal(key, {draft.identity(), {}});
}

CacheOptions CacheOptions::from_environment() {
  CacheOptions options{.folder = variable("MOTU_CACHE_DIR"), .shared_folder = variable("MOTU_SHARED_CACHE_DIR")};
  // The XDG specification has a relative path ignored.
  const fs::path caches = variable("XDG_CACHE_HOME"), home = variable("HOME");
  if (options.folder.empty() && caches.is_absolute()) options.folder = caches / "motu";
  if (options.folder.empty() && !home.empty()) options.folder = home / ".cache" / "motu";
  const double gigabytes = number_variable("MOTU_CACHE_GB", static_cast<double>(options.max_bytes) / 1e9);
  options.max_bytes = static_cast<std::uint64_t>(gigabytes * 1e9);
  options.min_seconds = number_variable("MOTU_CACHE_MIN_SECONDS", options.min_seconds);
  return options;
}

std::vector<CacheListing> list_cache(const fs::path& folder) {
  std::vector<CacheListing> all;
  for (const auto& files : {drafts_in(folder), own_files(folder, entry_suffix)})
    for (const OwnFile& file : files) all.push_back(listing_of(file));
  return all;
}

std::vector<CacheListing> clear_cache(const fs::path& folder) {
  std::vector<CacheListing> gone = list_cache(folder);
  std::erase_if(gone, [](const CacheListing& listing) {
    return listing.file.extension() == draft_suffix && !is_abandoned(listing.file);
  });
  for (const CacheListing& listing : gone) fs::remove(listing.file);
  for (const char* suffix : {seal_suffix, digests_suffix})
    for (const OwnFile& file : own_files(folder, suffix)) fs::remove(file.path);
  return gone;
}

}  // namespace motu
