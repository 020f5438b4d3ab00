#pragma once
#include <atomic>
#include <cstdint>
#include <filesystem>

namespace motu {

/// Hears what an import depends on, and how far it has got. Every call may come from any thread.
class InputLog {
 public:
  /// What of a path bears on the packed scene.
  enum class Use : std::uint8_t {
    contents,  ///< Its bytes, or that it is missing. Of a folder, the names in it.
    presence,  ///< Only whether it exists: a texture whose texels are read while rendering.
  };
  struct Progress {
    std::uint64_t done = 0, known = 0;  ///< Bytes on disk. `known` grows as files are found.
  };

  InputLog() = default;
  InputLog(const InputLog&) = delete;
  InputLog& operator=(const InputLog&) = delete;
  virtual ~InputLog() = default;

  /// Importers call this before they open, list or look for `path`.
  virtual void will_use(const std::filesystem::path& /*path*/, Use /*use*/) {}
  /// Likewise before they list `folder` for `name` in any letter case. Its other names bear on nothing.
  virtual void will_search(const std::filesystem::path& folder, const std::string& /*name*/) {
    will_use(folder, Use::contents);
  }

  void expect_bytes(std::uint64_t bytes) { known_ += bytes; }
  void count_bytes(std::uint64_t bytes) { done_ += bytes; }
  Progress progress() const { return {done_, known_}; }

  /// For callers who want none of this.
  static InputLog& ignored() {
    static InputLog log;
    return log;
  }

 private:
  std::atomic<std::uint64_t> done_ = 0, known_ = 0;
};

}  // namespace motu
