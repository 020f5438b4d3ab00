#include "import/pbrt/scene_files.h"

#include <algorithm>
#include <utility>

#include "import/ply/ply.h"

namespace motu::pbrt {
namespace {

/// What the files that are begun early may take in all. One mesh of any size may be, if nothing else is.
constexpr std::uint64_t max_bytes_ahead = 256 << 20;
/// A text file holds two chunks with their tokens, and a descriptor. Charging it more keeps those few too.
constexpr std::uint64_t bytes_for_text = max_bytes_ahead / 64;

std::uint64_t bytes_for_mesh(const std::filesystem::path& path, std::uint64_t size) {
  return size * (path.extension() == ".gz" ? 8 : 2);
}

}  // namespace

SceneFiles::SceneFiles(const std::filesystem::path& scene, InputLog& log, std::size_t chunk_bytes)
    : scene_(scene), log_(&log), finder_(scene, log), chunk_bytes_(chunk_bytes) {
  log.will_use(scene, InputLog::Use::contents);
  push(scene, std::make_unique<TokenStream>(pool_, scene, chunk_bytes_), false);
}

void SceneFiles::begin_world(InputLog& log) {
  log_ = &log;
  finder_ = {scene_, log};
  Forecast& forecast = forecast_.emplace(finder_, log);
  for (Open& file : open_) {
    log.expect_bytes(file.tokens->size_on_disk());
    log.count_bytes(file.counted_bytes);
    if (&log != &InputLog::ignored()) forecast.survey(*file.name, file.tokens->offset());
  }
  for (Open& file : open_) list_upcoming(file, file.tokens->offset());
}

bool SceneFiles::is_open(const std::filesystem::path& path) const {
  return std::ranges::any_of(open_, [&](const Open& file) { return *file.name == path.native(); });
}

void SceneFiles::open(const std::filesystem::path& path, bool imported) {
  std::unique_ptr<TokenStream> tokens;
  if (forecast_) {
    forecast_->begin_reading(path);
    if (std::optional<Upcoming> early = take_upcoming(path, false)) tokens = std::move(early->text);
  }
  push(path, tokens ? std::move(tokens) : std::make_unique<TokenStream>(pool_, path, chunk_bytes_), imported);
}

void SceneFiles::push(const std::filesystem::path& path, std::unique_ptr<TokenStream> tokens, bool imported) {
  Open& file =
      open_.emplace_back(std::move(tokens), &names_.insert_or_assign(path.string(), true).first->first, imported);
  file.tokens->on_chunk = [this, &file](const TokenStream::Chunk& chunk) { reach_chunk(file, chunk); };
  innermost_ = &file;
}

void SceneFiles::close_innermost() {
  while (!innermost_->upcoming.empty()) pop_upcoming(*innermost_);
  open_.pop_back();
  innermost_ = open_.empty() ? nullptr : &open_.back();
  if (innermost_) begin_upcoming(*innermost_);
}

TriangleMesh SceneFiles::read_mesh(const std::filesystem::path& path) {
  const std::uint64_t size = forecast_ ? forecast_->begin_reading(path) : 0;
  std::optional<Upcoming> early = take_upcoming(path, true);
  TriangleMesh mesh = early && early->mesh ? early->mesh->take() : read_ply(path);
  log_->count_bytes(size);
  return mesh;
}

std::vector<std::filesystem::path> SceneFiles::take_names() {
  std::vector<std::filesystem::path> paths;
  for (auto& [name, is_new] : names_)
    if (std::exchange(is_new, false)) paths.emplace_back(name);
  return paths;
}

void SceneFiles::reach_chunk(Open& file, const TokenStream::Chunk& chunk) {
  file.counted_bytes += chunk.disk_bytes;
  if (!forecast_) return;
  log_->count_bytes(chunk.disk_bytes);
  // The last statement of the chunk before may be still to come, since it ends only where the next one starts.
  while (!file.upcoming.empty() && file.upcoming.front().offset < file.last_chunk_offset) pop_upcoming(file);
  file.last_chunk_offset = chunk.offset;
  list_upcoming(file, chunk.offset);
}

void SceneFiles::list_upcoming(Open& file, std::uint64_t from_offset) {
  for (const NamedFile& named : file.tokens->chunk()->parsed.files) {
    if (named.offset < from_offset || !forecast_) continue;
    std::filesystem::path path = find(named.name, InputLog::Use::contents).path;
    const std::uint64_t size = forecast_->notice(path);
    const std::uint64_t bytes = named.is_mesh ? bytes_for_mesh(path, size) : bytes_for_text;
    if (size > 0 && pool_.threads() > 1) file.upcoming.push_back({std::move(path), named.offset, bytes, named.is_mesh});
  }
  begin_upcoming(file);
}

void SceneFiles::begin_upcoming(Open& file) {
  const std::size_t most = std::min(file.upcoming.size(), std::size_t{4} * pool_.threads());
  for (; file.begun < most; ++file.begun) {
    Upcoming& next = file.upcoming[file.begun];
    // A text file may name files of its own, which are needed before those that follow it here. Half is left for them.
    const std::uint64_t wanted = next.is_mesh ? next.bytes : file.bytes_ahead + 2 * next.bytes;
    if (bytes_ahead_ > 0 && bytes_ahead_ + wanted > max_bytes_ahead) return;
    bytes_ahead_ += next.bytes;
    file.bytes_ahead += next.bytes;
    try {
      if (next.is_mesh)
        next.mesh.emplace(pool_, [path = next.path] { return read_ply(path); });
      else
        next.text = std::make_unique<TokenStream>(pool_, next.path, chunk_bytes_);
    } catch (const Error&) {
      continue;  // It is opened again in its place.
    }
  }
}

SceneFiles::Upcoming SceneFiles::pop_upcoming(Open& file) {
  Upcoming first = std::move(file.upcoming.front());
  file.upcoming.pop_front();
  if (file.begun > 0) {
    --file.begun;
    bytes_ahead_ -= first.bytes;
    file.bytes_ahead -= first.bytes;
  }
  return first;
}

std::optional<SceneFiles::Upcoming> SceneFiles::take_upcoming(const std::filesystem::path& path, bool is_mesh) {
  if (!innermost_) return {};
  Open& file = *innermost_;
  const auto match = std::ranges::find_if(file.upcoming, [&](const Upcoming& each) {
    return each.is_mesh == is_mesh && each.path.native() == path.native();
  });
  if (match == file.upcoming.end()) return {};
  for (auto before = match - file.upcoming.begin(); before > 0; --before) pop_upcoming(file);
  Upcoming found = pop_upcoming(file);
  begin_upcoming(file);
  return found;
}

}  // namespace motu::pbrt
