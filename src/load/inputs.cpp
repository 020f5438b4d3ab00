#include "load/inputs.h"

#include <fcntl.h>

#include <algorithm>
#include <system_error>

#include "import/pbrt/file_finder.h"

namespace motu {
namespace {

namespace fs = std::filesystem;
using Watch = WatchedPath::Watch;

/// Folders' names end in a slash.
std::set<std::string> names_in(const fs::path& folder, std::error_code& error) {
  std::set<std::string> names;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code ignored;
    names.insert(entry->path().filename().string() + (entry->is_directory(ignored) ? "/" : ""));
  }
  return names;
}

/// Of those that are `sought`, if any are.
Digest digest_of_names(std::set<std::string> names, const std::set<std::string>& sought = {}) {
  if (!sought.empty())
    std::erase_if(
        names, [&](const std::string& name) { return !sought.contains(pbrt::folded(name.substr(0, name.find('/')))); });
  ArchiveWriter listing;
  listing(names);
  return Digest::of(listing.bytes());
}

/// Of a folder's names, or of a file's bytes from `offset` on. Zero if they cannot be read.
Digest digest_of_input(const fs::path& path, const FileIdentity& identity, std::uint64_t offset = 0) {
  try {
    if (identity.is_file()) return DiskFile(path, O_RDONLY).digest(offset, identity.size);
  } catch (const std::system_error&) {
    return {};
  }
  std::error_code error;
  const Digest digest = digest_of_names(names_in(path, error));
  return error ? Digest{} : digest;
}

bool is_unchanged(const WatchedPath& file, const FileIdentity& now, std::optional<std::uint64_t> world_offset) {
  if (now.error != file.identity.error || now.type != file.identity.type) return false;
  if (now.error != 0 || file.watch == Watch::presence) return true;
  if (std::error_code ignored; file.watch == Watch::namesakes)
    return digest_of_names(names_in(file.path, ignored), file.sought) == file.digest;
  if (now.is_folder()) return digest_of_input(file.path, now) == file.digest;
  if (now == file.identity && !file.was_recent) return true;
  if (file.watch == Watch::world) return world_offset && digest_of_input(file.path, now, *world_offset) == file.digest;
  return now == file.identity && digest_of_input(file.path, now) == file.digest;
}

}  // namespace

void InputRecorder::will_use(const fs::path& path, Use use) {
  InputRelay::will_use(path, use);
  const auto mark = [&](WatchedPath& file) {
    if (use == Use::contents) file.watch = Watch::contents;
  };
  if (const std::lock_guard lock(mutex_); files_.contains(path.native())) return mark(files_.at(path.native()));

  WatchedPath file{.path = path, .identity = FileIdentity::of(path)};
  file.was_recent = file.identity.is_recent();
  // Whatever the use, since a texture may yet turn out to displace a mesh.
  if (file.identity.is_folder() || (file.identity.is_file() && file.was_recent))
    file.digest = digest_of_input(path, file.identity);
  const std::lock_guard lock(mutex_);
  mark(files_.try_emplace(path.native(), std::move(file)).first->second);
}

void InputRecorder::will_search(const fs::path& folder, const std::string& name) {
  will_use(folder, Use::presence);
  const std::lock_guard lock(mutex_);
  WatchedPath& file = files_.at(folder.native());
  if (file.watch == Watch::presence) {
    std::error_code ignored;
    listings_[folder.native()] = names_in(folder, ignored);
    file.watch = Watch::namesakes;
  }
  file.sought.insert(pbrt::folded(name));
}

std::vector<WatchedPath> InputRecorder::files() const {
  const std::lock_guard lock(mutex_);
  std::vector<WatchedPath> all;
  all.reserve(files_.size());
  for (const auto& [path, file] : files_) {
    all.push_back(file);
    if (file.watch == Watch::namesakes) all.back().digest = digest_of_names(listings_.at(path), file.sought);
  }
  return all;
}

void watch_all_but(const std::set<fs::path>& repaintable, std::vector<WatchedPath>& files) {
  // Importers take two names of one file for one texture, which holds only until a link is changed.
  std::map<std::pair<std::uint64_t, std::int64_t>, int> names;
  for (const WatchedPath& file : files) ++names[{file.identity.inode, file.identity.changed}];
  for (WatchedPath& file : files) {
    if (file.watch != Watch::presence || !file.identity.is_file()) continue;
    if (!repaintable.contains(file.path) || names[{file.identity.inode, file.identity.changed}] > 1)
      file.watch = Watch::contents;
  }
}

void settle_inputs(std::vector<WatchedPath>& files, std::uint64_t world_offset) {
  for (WatchedPath& file : files) {
    const FileIdentity& identity = file.identity;
    if (identity.error == 0 && !identity.is_file() && !identity.is_folder())
      throw std::runtime_error(file.path.string() + " is not a plain file");
    // The world is hashed first, so that the check of the whole file vouches for its digest.
    const bool has_world = file.watch == Watch::world;
    const Digest world = has_world ? digest_of_input(file.path, identity, world_offset) : Digest{};
    if (has_world) file.watch = Watch::contents;
    if (!is_unchanged(file, FileIdentity::of(file.path), {}))
      throw std::runtime_error(file.path.string() + " changed while it was loading");
    if (has_world) {
      file.watch = Watch::world;
      file.digest = world;
    }
    if (file.watch != Watch::presence && file.digest == Digest{})
      throw std::runtime_error(file.path.string() + " cannot be read");
  }
}

InputSurvey::InputSurvey(std::span<const WatchedPath> files) : files_(files) {
  identities_.reserve(files.size());
  for (const WatchedPath& file : files)
    any_recent_ |= identities_.emplace_back(FileIdentity::of(file.path)).is_recent();
}

std::optional<Digest> InputSurvey::fingerprint() const {
  if (any_recent_) return {};
  Hasher hasher;
  hasher.add(std::as_bytes(std::span(identities_)));
  return hasher.digest();
}

bool InputSurvey::finds_no_change(std::optional<std::uint64_t> world_offset) const {
  for (std::size_t i = 0; i < files_.size(); ++i)
    if (!is_unchanged(files_[i], identities_[i], world_offset)) return false;
  return true;
}

}  // namespace motu
