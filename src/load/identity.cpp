#include "load/identity.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "load/file_digests.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

std::string digest_part(std::string_view bytes) { return "#" + Digest::of(bytes).text(); }

/// Binds every member, so that a new option must be given a part here, or be said to have none.
void add_options(const LoadOptions& options, SceneIdentity& identity) {
  const auto& [rules, memory, texture_memory] = options.refinement;
  const auto& [only, exclude] = options.selection;
  std::vector<std::string> levels;
  levels.reserve(rules.size());
  for (const auto& [level, pattern] : rules)
    levels.push_back(fmt::format("{}{}{}", level, pattern.empty() ? "" : ":", pattern));
  const auto add = [&](const char* name, const auto& words) {
    if (!words.empty()) identity.parts[name] = fmt::format("\"{}\"", fmt::join(words, "\" \""));
  };
  add("--subdivide", levels);
  add("--only", std::set(only.begin(), only.end()));
  add("--exclude", std::set(exclude.begin(), exclude.end()));
  if (!options.bake_uvs.value_or("").empty()) identity.parts["--uvs"] = *options.bake_uvs;
  if (options.dialect) identity.parts["--dialect"] = name_of(*options.dialect);
}

/// The demo has no files. Its counts stand for the generator, which a later release may have changed.
void add_demo(const DemoOptions& demo, const SceneSummary& summary, SceneIdentity& identity) {
  const auto& [scale, seed, wind, dense, nested] = demo;
  identity.parts["the demo"] =
      fmt::format("demo:{}{}{}{}{}", scale, dense ? ":dense" : "", seed != 0 ? fmt::format(", seed {}", seed) : "",
                  wind ? "" : ", no wind", nested ? ", nested" : "");
  identity.parts["what the demo holds"] = digest_part(fmt::format(
      "{:.0f} {:.0f} {:.0f}", summary.unique.triangles, summary.instanced.triangles, summary.instanced.instances));
}

/// The scene's own file comes first, if it has one. The others are in an order that moving the scene keeps.
std::vector<FilePart> files_of(const SceneSource& source, const SceneReader& reader, const WorldRecord& world) {
  // What precedes a pbrt world is either among the settings or in `bearing`, so a new sample count there is harmless.
  std::vector<fs::path> paths = world.settings.inputs;
  paths.insert(paths.end(), world.pbrt.inputs.begin(), world.pbrt.inputs.end());
  if (source.kind() == SceneSource::Kind::pbrt && !reader.world_offset()) paths = reader.settings(world).inputs;

  const fs::path here = fs::current_path(), top = (here / source.file()).lexically_normal();
  const std::string folder = (here / source.folder() / "").lexically_normal().string();
  std::map<std::tuple<std::string, bool, std::string>, fs::path> sorted;
  for (const fs::path& path : paths) {
    const fs::path whole = (here / path).lexically_normal();
    if (whole != top) sorted[{whole.filename().string(), !whole.native().starts_with(folder), whole.string()}] = path;
  }
  std::vector<FilePart> parts{{source.file(), reader.world_offset().value_or(0)}};
  for (const auto& [order, path] : sorted) parts.push_back({path});
  return parts;
}

void add_files(const SceneSource& source, std::span<const FilePart> parts,
               std::span<const std::optional<Digest>> digests, SceneIdentity& identity) {
  if (!digests[0] && !fs::is_directory(source.file()))
    throw Error(Location{source.file().string()},
                "cannot read this again to identify the scene; expected a plain file");
  const fs::path here = fs::current_path(), folder = (here / source.folder() / "").lexically_normal();
  std::string listing;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!digests[i]) continue;
    // With the names, so that two textures cannot swap unnoticed. The scene's own file may be renamed.
    listing += fmt::format("{}/{}/", i == 0 ? "" : parts[i].path.filename().string(), digests[i]->text());
    const std::string name = (here / parts[i].path).lexically_normal().lexically_relative(folder).string();
    identity.files[name] = digests[i]->text().substr(0, 8);
  }
  identity.parts["files"] = digest_part(listing);
}

}  // namespace

SceneIdentity identify(const SceneSource& source, const LoadOptions& options, const SceneReader& reader,
                       const WorldRecord& world, const Scene& scene, const CacheSlot* cache, InputLog& log) {
  SceneIdentity identity;
  add_options(options, identity);
  if (source.kind() == SceneSource::Kind::demo) {
    add_demo(source.demo(), scene.summary(), identity);
    return identity;
  }
  if (source.kind() == SceneSource::Kind::pbrt)
    identity.parts["what the world takes from before WorldBegin"] = digest_part(world.bearing);
  const std::vector<FilePart> parts = files_of(source, reader, world);
  add_files(source, parts, digests_of(parts, source.file(), cache, log), identity);
  return identity;
}

void add_frame_files(std::span<const fs::path> inputs, std::span<const fs::path> still, SceneIdentity& identity) {
  std::set<fs::path> seen(still.begin(), still.end());
  std::vector<FilePart> parts;
  for (const fs::path& path : inputs)
    if (seen.insert(path).second) parts.push_back({path});
  const std::vector<std::optional<Digest>> digests = digests_of(parts);
  std::multiset<std::string> lines;
  for (std::size_t i = 0; i < parts.size(); ++i)
    if (digests[i]) lines.insert(fmt::format("{}/{}/", parts[i].path.filename().string(), digests[i]->text()));
  if (!lines.empty()) identity.parts["a file of the frame"] = digest_part(fmt::to_string(fmt::join(lines, "")));
}

void require_unchanged(std::span<const WatchedPath> inputs) {
  for (const WatchedPath& input : inputs) {
    if (input.watch == WatchedPath::Watch::presence || !input.identity.is_file()) continue;
    if (FileIdentity::of(input.path) != input.identity)
      throw Error(Location{input.path.string()}, "this file changed while the scene was loading; start again");
  }
}

void add_edits(std::string_view text, std::span<const fs::path> files, SceneIdentity& identity) {
  std::vector<FilePart> parts;
  parts.reserve(files.size());
  for (const fs::path& file : files) parts.push_back({file});
  std::string listing(text);
  for (const std::optional<Digest>& digest : digests_of(parts)) listing += digest.value_or(Digest{}).text();
  identity.parts["--edits"] = digest_part(listing);
}

}  // namespace motu
