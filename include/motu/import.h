#pragma once
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/pbrt_dialect.h"
#include "motu/scene_sink.h"
#include "motu/settings.h"

namespace motu {

/// Streams a pbrt-v3 or pbrt-v4 scene into `sink`. Throws `Error` on bad input. Missing files and unsupported
/// features are replaced or left out and reported to `diagnostics`: look there before trusting the picture.
/// A scene with subdivision or displacement needs a `Refiner` as its sink.
///
/// Files are read on all threads, but only the calling one uses `sink` and `diagnostics`, in the order of the text.
///
/// `log` hears of a colour texture or normal map as `presence`, although its header is read. The result stands as long
/// as that header can be read and, in an image, still says the same of whether the texels are integers.
///
/// Without a `dialect`, the scene's text decides; where that is unclear, a note says which was assumed.
SceneSettings import_pbrt(const std::filesystem::path& path, SceneSink& sink, Diagnostics& diagnostics,
                          InputLog& log = InputLog::ignored(), std::optional<PbrtDialect> dialect = {});

/// What a pbrt scene says up to `WorldBegin`.
struct PbrtPreamble {
  struct Start {
    std::uint64_t offset, line;
  };

  SceneSettings settings;  ///< Its `inputs` are the files read so far.
  /// Where the word `WorldBegin` starts in the top file. None if it is not in that file, or the file is gzipped.
  std::optional<Start> world_start;
  std::string state;                                      ///< All that any world takes from here. Not text.
  std::map<std::string, std::string> coordinate_systems;  ///< Likewise for a world that names one, such as "camera".

  /// Worlds of equal text and files, which look up the `used` coordinate systems, give the same sink calls and findings
  /// after preambles for which this is equal.
  std::string bearing_on_world(const std::set<std::string>& used) const;
};

/// What follows from the rest of the scene, besides the sink's contents.
struct PbrtWorld {
  std::set<std::string> coordinate_systems;   ///< Those that it looked for in the preamble.
  std::optional<std::uint32_t> seed;          ///< From an `Option` after `WorldBegin`.
  std::vector<std::filesystem::path> inputs;  ///< Every file that it read.

  /// The settings of the whole scene, given those of its preamble.
  SceneSettings complete(SceneSettings settings) const;
};

/// `import_pbrt` in two steps, for a caller who may already have the world. Use from one thread at a time.
class PbrtImport {
 public:
  struct Tuning {
    std::size_t chunk_bytes = 256 << 10;  ///< The text that one task takes. The result does not depend on it.
  };

  /// Reads up to `WorldBegin`; without a `dialect` or a `Film`, also as far as shows the dialect. Keeps no argument.
  PbrtImport(const std::filesystem::path& path, Diagnostics& diagnostics, InputLog& log = InputLog::ignored(),
             std::optional<PbrtDialect> dialect = {});
  PbrtImport(const std::filesystem::path& path, Diagnostics& diagnostics, InputLog& log, const Tuning& tuning,
             std::optional<PbrtDialect> dialect = {});
  ~PbrtImport();

  const PbrtPreamble& preamble() const;

  /// Reads the rest; call it once. `log` is told the bytes of the files that are open already, but not their names.
  PbrtWorld read_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log = InputLog::ignored());

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
