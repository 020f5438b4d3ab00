// One input as the several files of a scene.
#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "motu/input_log.h"
#include "support/scratch_folder.h"

namespace motu::fuzz {

std::string gzipped(std::string_view bytes);
/// The bytes of all files in `folder` of the project whose names end so, by their paths within it.
std::map<std::string, std::string> project_files(const std::filesystem::path& folder, std::string_view ending);
/// The quoted text in the C++ files of `folder` of the project, which has every keyword that they know.
std::string literals_in(const std::filesystem::path& folder);

/// `text`, changed so that no name in it leads out of its folder, even once its escapes are undone: a slash, or what
/// stands for one, only follows a letter, a digit or a colon, and no dot follows a dot.
std::string confined(std::string text);

/// A scratch folder. As the log of an import, it ends the program before any path outside it is used.
class SceneFolder final : public InputLog {
 public:
  /// The input starts with the file `first`, and a line "==== NAME" starts another. Those called *.gz are gzipped.
  SceneFolder(std::string_view input, const std::string& first);

  const std::filesystem::path& path() const { return root_; }
  /// As it is, so it must name no files.
  void add(const std::string& name, std::string_view bytes) const;
  void will_use(const std::filesystem::path& path, Use use) override;

 private:
  testing::ScratchFolder scratch_;
  std::filesystem::path root_ = scratch_.path() / "scene";
};

/// A pbrt scene's files are also looked for in the working folder, which is `folder` while this lasts.
class WorkingFolder {
 public:
  explicit WorkingFolder(const std::filesystem::path& folder) { std::filesystem::current_path(folder); }
  ~WorkingFolder() { std::filesystem::current_path(before_); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

}  // namespace motu::fuzz
