// A render that survives the end of its process. docs/checkpoints.md has the file's format.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "motu/render.h"
#include "motu/scene_identity.h"

namespace motu {

struct CheckpointOptions {
  /// Between two saves. With none, they come as often as costs under 2% of the time, and at most twice a minute in a
  /// long render.
  std::optional<double> interval_seconds;
  Metadata metadata;  ///< For the file, besides what `render` gives a picture.
  /// Told, on the calling thread, what a user should know: what is resumed, what will differ, a save that failed.
  std::function<void(const std::string&)> tell;
};

/// The file that holds one render's sums. No other process can use it while this lives. Use from one thread at a time.
class Checkpoint {
 public:
  /// Reads only the header. Throws `Error`, and leaves the file alone, if it is in use, is no checkpoint or one of a
  /// later version, or neither exists nor can be created.
  explicit Checkpoint(const std::filesystem::path& path, CheckpointOptions options = {});
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  /// What `motu::render` gives, going on from the file if it exists. Another thread saves now and then, and at the end;
  /// a save that fails stops nothing. Call it once. Throws `Error`, and leaves the file alone, if that is damaged or is
  /// of another scene or other settings.
  RenderResult render(const Scene& scene, const SceneIdentity& identity, const RenderSettings& settings,
                      const RenderProgress& progress = {}, Farm* farm = nullptr);

  /// Waits for the last save, and returns whether `render` made any. Throws
  /// `std::system_error` if it failed; the file then holds an earlier one.
  bool finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
