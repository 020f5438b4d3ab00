#include <cctype>
#include <charconv>
#include <cmath>

#include "motu/load.h"

namespace motu {

SceneSource::SceneSource(const std::string& name) {
  constexpr std::string_view prefix = "demo:";
  if (name.empty()) throw Error("SCENE is empty; expected a pbrt or USD file, an island's folder, or demo:S");
  if (!name.starts_with(prefix)) {
    std::error_code ignored;
    file_ = name;
    std::string extension = file_.extension();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const bool is_usd = extension == ".usd" || extension == ".usda" || extension == ".usdc" || extension == ".usdz";
    kind_ = std::filesystem::is_directory(name, ignored) ? Kind::moana : is_usd ? Kind::usd : Kind::pbrt;
    return;
  }
  constexpr std::string_view dense = ":dense";
  demo_.dense = name.size() >= prefix.size() + dense.size() && name.ends_with(dense);
  const char* end = name.data() + name.size() - (demo_.dense ? dense.size() : 0);
  const auto [stop, problem] = std::from_chars(name.data() + prefix.size(), end, demo_.scale);
  if (problem != std::errc{} || stop != end || !std::isfinite(demo_.scale))
    throw Error("the scene is \"{}\"; expected a scale after the colon, as in demo:0.01", name);
}

std::filesystem::path SceneSource::folder() const { return kind_ == Kind::moana ? file_ : file_.parent_path(); }

std::string SceneSource::stem() const {
  if (kind_ == Kind::demo || kind_ == Kind::moana) return "island";
  return (file_.extension() == ".gz" ? file_.stem() : file_).stem().string();
}

}  // namespace motu
