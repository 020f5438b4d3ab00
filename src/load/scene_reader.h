// What differs between the kinds of scene. Each is a *world*, which is cached, and settings, which are read afresh.
#pragma once
#include "load/inputs.h"
#include "load/members.h"
#include "load/respelling.h"

namespace motu {

/// What reading a world gives besides the sink's contents.
struct WorldRecord {
  std::filesystem::path file, folder;  ///< As they were spelled.
  std::vector<WatchedPath> inputs;
  std::vector<Diagnostics::Entry> findings;
  PbrtWorld pbrt;
  std::string bearing;           ///< `PbrtPreamble::bearing_on_world`.
  std::uint64_t first_line = 0;  ///< Of the world in `file`.
  SceneSettings settings;        ///< All of the demo's or a stage's; of an island's, only the world's `inputs`.
  std::string unwatched;         ///< If not empty, why it must not be cached.
  std::optional<UsdAnimation> animation;
};

auto members_of(Is<WorldRecord> auto& world) {
  auto& [file, folder, inputs, findings, pbrt, bearing, first_line, settings, unwatched, animation] = world;
  return std::tie(file, folder, inputs, findings, pbrt, bearing, first_line, settings, animation);
}

class SceneReader {
 public:
  /// Reads a pbrt file up to its world. The arguments must outlive the reader.
  SceneReader(const SceneSource& source, const LoadOptions& options);

  /// The record's `inputs` lack what `log` heard, and it has no `findings`. A stage's importer applies the options'
  /// `selection` and `check` itself.
  WorldRecord read_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log);
  /// Where the world starts in a pbrt file whose preamble may change.
  std::optional<std::uint64_t> world_offset() const;

  /// Gives an earlier world the paths and lines that it would have now. False if it would read otherwise after today's
  /// preamble. It does not look at the world's files.
  bool adopt(WorldRecord& world, const Respelling& respell) const;

  /// Of the whole scene.
  SceneSettings settings(const WorldRecord& world) const;
  Diagnostics findings(std::span<const Diagnostics::Entry> of_world) const;

 private:
  std::uint64_t first_line() const;

  const SceneSource& source_;
  const LoadOptions& options_;
  Diagnostics preamble_findings_;
  InputRecorder preamble_inputs_;
  std::optional<PbrtImport> pbrt_;
  bool is_spent_ = false;  ///< `pbrt_` has read its world.
};

}  // namespace motu
