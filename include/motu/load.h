// From a scene's name to a scene that can be rendered, through the scene cache.
#pragma once
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "motu/demo.h"
#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "motu/pbrt_dialect.h"
#include "motu/refine.h"
#include "motu/scene.h"
#include "motu/scene_cache.h"
#include "motu/scene_identity.h"
#include "motu/selection.h"
#include "motu/settings.h"

namespace motu {

/// A pbrt file, a USD stage, a folder in the Moana Island's own form, `demo:S` or `demo:S:dense`.
class SceneSource {
 public:
  enum class Kind : std::uint8_t { pbrt, moana, demo, usd };

  /// Throws `Error` if `name` is empty, or the demo's scale is not a number.
  explicit SceneSource(const std::string& name);

  Kind kind() const { return kind_; }
  const DemoOptions& demo() const { return demo_; }
  /// The file or folder; empty for the demo.
  const std::filesystem::path& file() const { return file_; }
  /// What the scene's relative paths start from, and where `cameras/` may be.
  std::filesystem::path folder() const;
  /// The file's name without its folder and extensions, or "island".
  std::string stem() const;

 private:
  Kind kind_ = Kind::demo;
  std::filesystem::path file_;
  DemoOptions demo_;
};

struct LoadProgress {
  enum class Stage : std::uint8_t { opening, reading, building, identifying };

  Stage stage = Stage::opening;
  InputLog::Progress bytes;  ///< Both 0 for the demo.
};

class SceneSharer;

struct LoadOptions {
  RefinerOptions refinement;
  Selection selection;
  std::optional<double> frame;  ///< A stage's time code; by default its first. In any scene it chooses the noise.
  std::optional<PbrtDialect> dialect;  ///< Of a pbrt scene; by default its text decides. Other scenes ignore it.
  /// Has a USD stage's meshes keep their Ptex faces and the uvs of this name, which `bake` needs and rendering does
  /// not. An empty name stands for a mesh's second set, or else its only one. Other scenes always keep theirs.
  std::optional<std::string> bake_uvs;
  bool lod = false;  ///< As in `BuilderOptions`.
  bool use_cache = true;
  std::optional<CacheOptions> cache;  ///< With none, `CacheOptions::from_environment()`.
  /// Fills `LoadedScene::identity`. That reads each of the scene's files, textures too, but the cache remembers their
  /// digests: from then on a file costs one `stat` until it changes.
  bool identify = false;
  /// From `Cluster::sharer`. The workers then get the scene, and every version that a `SceneEdit` makes of it.
  std::shared_ptr<SceneSharer> sharer;

  /// Called before a scene's files are imported, with the settings that are known by then, so that it can throw before
  /// a mistake has cost the import.
  std::function<void(const SceneSettings&)> check;
  /// Called once, with the settings and the findings so far, before the last trees are built. If it returns false
  /// there is no scene, on a hit too. What it throws passes through.
  std::function<bool(const SceneSettings&, const Diagnostics&)> accept;
  /// Told, on any thread, of each file that an import opens or looks for, so also of those of a load that then throws.
  std::function<void(const std::filesystem::path&)> will_use;
  /// Called ten times a second from another thread, until `load_scene` returns. It must not throw.
  std::function<void(const LoadProgress&)> progress;
};

enum class CacheUse : std::uint8_t { off, miss, hit };
/// "off", "miss" or "hit".
const char* name_of(CacheUse use);

/// A cache entry that a thread is writing while the scene is in use. Destroying it waits for that.
class CacheWriting {
 public:
  CacheWriting() = default;
  CacheWriting(const CacheWriting&) = delete;
  CacheWriting& operator=(const CacheWriting&) = delete;
  virtual ~CacheWriting() = default;

  /// Waits for at most that long, and returns whether the writing has ended.
  virtual bool wait_for(double seconds) = 0;
  virtual double share_done() const = 0;
  /// Gives up soon, and leaves nothing behind.
  virtual void cancel() = 0;
  /// Waits for the end. Why the scene was not cached, or empty if it was. The scene is sound either way.
  virtual std::string problem() = 0;
};

struct LoadedScene {
  std::optional<Scene> scene;  ///< None only if `LoadOptions::accept` said no.
  SceneSettings settings;
  Diagnostics findings;  ///< The same on a hit as on a miss. Look here before trusting the picture.
  CacheUse cache = CacheUse::off;
  std::optional<SceneIdentity> identity;  ///< If `LoadOptions::identify` asked for it, and there is a scene.
  std::unique_ptr<CacheWriting> writing;  ///< Null unless this was a miss, and slow.
};

/// Maps the scene from the cache if nothing that it depends on has changed. Otherwise imports, selects, refines and
/// packs it on all threads. Both ways render to the same bits. Throws `Error` on bad input; trouble with the cache
/// costs only time.
LoadedScene load_scene(const SceneSource& source, const LoadOptions& options = {});

/// Makes `identity` that of the scene with some edits: their `text`, and the `files` that they name.
void add_edits(std::string_view text, std::span<const std::filesystem::path> files, SceneIdentity& identity);

}  // namespace motu
