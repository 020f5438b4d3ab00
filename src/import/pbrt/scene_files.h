#pragma once
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "import/pbrt/forecast.h"
#include "import/pbrt/token_stream.h"
#include "refine/triangle_mesh.h"

namespace motu::pbrt {

/// The text files of a scene that are open, one inside another. In the world, it also begins to read the files and
/// meshes that they are about to name, within a bound on memory.
class SceneFiles {
  /// A file that an open one names in its chunks at hand.
  struct Upcoming {
    std::filesystem::path path;
    std::uint64_t offset;  ///< Of its statement.
    std::uint64_t bytes;   ///< Of memory, once it is begun.
    bool is_mesh;
    std::unique_ptr<TokenStream> text;
    std::optional<Ahead<TriangleMesh>> mesh;
  };

 public:
  struct Open {
    std::unique_ptr<TokenStream> tokens;
    const std::string* name;  ///< Lasts as long as the `SceneFiles`.
    bool imported;
    std::uint64_t counted_bytes = 0, last_chunk_offset = 0;
    std::deque<Upcoming> upcoming;
    std::size_t begun = 0;          ///< How many of `upcoming`.
    std::uint64_t bytes_ahead = 0;  ///< Of those.
  };

  /// Opens the top file. `log` hears of the files that are opened until `begin_world`.
  SceneFiles(const std::filesystem::path& scene, InputLog& log, std::size_t chunk_bytes);

  /// From now on, reads ahead, and tells `log` of files and of progress.
  void begin_world(InputLog& log);

  /// Null when all are closed.
  Open* innermost() { return innermost_; }
  /// The file that includes it, or null.
  Open* next_outer() { return open_.size() > 1 ? &open_[open_.size() - 2] : nullptr; }
  std::size_t depth() const { return open_.size(); }
  bool is_open(const std::filesystem::path& path) const;
  FoundFile find(std::string_view name, InputLog::Use use) { return finder_.find(name, use); }
  /// Call it for a file that was found. Throws `Error` if it cannot be read.
  void open(const std::filesystem::path& path, bool imported);
  void close_innermost();

  /// Call it in the world, for a file that is there.
  TriangleMesh read_mesh(const std::filesystem::path& path);

  const std::filesystem::path& scene() const { return scene_; }
  /// The text files that have been opened since the last call.
  std::vector<std::filesystem::path> take_names();

 private:
  void push(const std::filesystem::path& path, std::unique_ptr<TokenStream> tokens, bool imported);
  void reach_chunk(Open& file, const TokenStream::Chunk& chunk);
  void list_upcoming(Open& file, std::uint64_t from_offset);
  void begin_upcoming(Open& file);
  Upcoming pop_upcoming(Open& file);
  /// Drops what comes before it, which was named but not needed.
  std::optional<Upcoming> take_upcoming(const std::filesystem::path& path, bool is_mesh);

  std::filesystem::path scene_;
  InputLog* log_;
  FileFinder finder_;
  std::size_t chunk_bytes_;
  std::optional<Forecast> forecast_;   ///< In the world.
  std::map<std::string, bool> names_;  ///< And whether each is new.
  ReadPool pool_;
  std::deque<Open> open_;
  Open* innermost_ = nullptr;
  std::uint64_t bytes_ahead_ = 0;
};

}  // namespace motu::pbrt
