#include "load/scene_reader.h"

#include <algorithm>
#include <utility>

#include "load/usd_source.h"
#include "motu/import_moana.h"

namespace motu {

SceneReader::SceneReader(const SceneSource& source, const LoadOptions& options)
    : source_(source), options_(options), preamble_inputs_(options.will_use) {
  if (source.kind() == SceneSource::Kind::pbrt)
    pbrt_.emplace(source.file(), preamble_findings_, preamble_inputs_, options_.dialect);
}

std::optional<std::uint64_t> SceneReader::world_offset() const {
  if (!pbrt_ || !pbrt_->preamble().world_start) return {};
  return pbrt_->preamble().world_start->offset;
}

std::uint64_t SceneReader::first_line() const { return world_offset() ? pbrt_->preamble().world_start->line : 0; }

WorldRecord SceneReader::read_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log) {
  if (pbrt_ && std::exchange(is_spent_, true)) {
    preamble_findings_ = {};
    pbrt_.emplace(source_.file(), preamble_findings_, preamble_inputs_, options_.dialect);
  }
  WorldRecord world{.file = source_.file(), .folder = source_.folder(), .first_line = first_line()};
  switch (source_.kind()) {
    case SceneSource::Kind::demo:
      world.settings = generate_demo(source_.demo(), sink);
      break;
    case SceneSource::Kind::moana: {
      world.settings.inputs = import_moana(source_.file(), sink, diagnostics, log).inputs;
      for (const auto& camera : read_moana_settings(source_.file()).inputs) std::erase(world.settings.inputs, camera);
      break;
    }
    case SceneSource::Kind::usd: {
      UsdImport imported = import_usd(source_.file(), sink, diagnostics, log, usd_options(options_));
      world.settings = std::move(imported.settings);
      world.folder.clear();  // USD's paths are absolute, so none is ever respelled.
      if (imported.animation) world.animation = *imported.animation;
      world.unwatched = std::move(imported.unwatched);
      break;
    }
    case SceneSource::Kind::pbrt:
      world.pbrt = pbrt_->read_world(sink, diagnostics, log);
      world.bearing = pbrt_->preamble().bearing_on_world(world.pbrt.coordinate_systems);
      world.inputs = preamble_inputs_.files();
      if (!world_offset()) break;
      std::erase_if(world.inputs, [&](const WatchedPath& file) { return file.path != source_.file(); });
      world.inputs.at(0).watch = WatchedPath::Watch::world;
      break;
  }
  return world;
}

bool SceneReader::adopt(WorldRecord& world, const Respelling& respell) const {
  // `WorldBegin` may have moved into a file that only the preamble used to include.
  if (!respell.is_sound() || (first_line() == 0) != (world.first_line == 0)) return false;
  if (pbrt_ && pbrt_->preamble().bearing_on_world(world.pbrt.coordinate_systems) != world.bearing) return false;

  for (WatchedPath& input : world.inputs) input.path = respell(input.path);
  for (auto* inputs : {&world.pbrt.inputs, &world.settings.inputs})
    for (std::filesystem::path& input : *inputs) input = respell(input);
  for (Diagnostics::Entry& finding : world.findings) {
    Location& place = finding.first_seen;
    const bool in_top_file = place.file == world.file.native();
    if (in_top_file && place.line >= world.first_line) place.line += first_line() - world.first_line;
    place.file = in_top_file ? source_.file().string() : respell(place.file);
    if (finding.kind == Finding::missing_file || finding.kind == Finding::damaged_file)
      finding.message = respell(finding.message);
  }
  return true;
}

SceneSettings SceneReader::settings(const WorldRecord& world) const {
  if (pbrt_) return world.pbrt.complete(pbrt_->preamble().settings);
  if (source_.kind() != SceneSource::Kind::moana) return world.settings;
  SceneSettings settings = read_moana_settings(source_.file());
  settings.inputs.insert(settings.inputs.end(), world.settings.inputs.begin(), world.settings.inputs.end());
  return settings;
}

Diagnostics SceneReader::findings(std::span<const Diagnostics::Entry> of_world) const {
  Diagnostics all = preamble_findings_;
  for (const Diagnostics::Entry& entry : of_world) all.report(entry.kind, entry.first_seen, entry.message, entry.count);
  return all;
}

}  // namespace motu
