#pragma once
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "import/pbrt/dialect.h"
#include "import/pbrt/file_finder.h"
#include "import/pbrt/parameters.h"
#include "motu/diagnostics.h"
#include "motu/ptex.h"
#include "motu/scene_sink.h"
#include "refine/triangle_mesh.h"

namespace motu::pbrt {

class SceneFiles;

/// Calls what knows nothing of pbrt files, such as the sink, and gives its `Error` a place.
template <class Call>
decltype(auto) at(const Place& place, Call&& call) {
  try {
    return call();
  } catch (const Error& error) {
    throw Error(place, "{}", error.what());
  }
}

/// What all parts of one import share: the sink, the dialect, the scene's files, and the findings.
class Context {
 public:
  using Use = InputLog::Use;

  Context(SceneFiles& files, Dialect dialect, Diagnostics& diagnostics)
      : files_(files), dialect_(dialect), diagnostics_(&diagnostics) {}

  /// Nothing is sent, and no file is looked for, before this.
  void begin_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log);

  bool v3() const { return dialect_ == Dialect::v3; }
  /// Returns `call(sink)`, and gives what the sink throws or reports a place.
  template <class Call>
  auto send(const Place& place, Call&& call) {
    struct Locator {
      Diagnostics& diagnostics;
      const Place& place;
      std::size_t known = diagnostics.entries().size();
      ~Locator() {
        if (diagnostics.entries().size() > known) diagnostics.locate(known, place);
      }
    } locator{*diagnostics_, place};
    return at(place, [&] { return call(*sink_); });
  }

  template <class... Args>
  void report(Finding kind, const Place& place, fmt::format_string<Args...> format, Args&&... args) {
    report_formatted(kind, place, format.get(), fmt::make_format_args(args...));
  }
  template <class... Args>
  void unsupported(const Place& place, fmt::format_string<Args...> format, Args&&... args) {
    report_formatted(Finding::unsupported, place, format.get(), fmt::make_format_args(args...));
  }
  /// A shape, light or texture of a kind that pbrt lacks. v3 goes on without it, and v4 does not.
  Finding unknown_kind() const { return v3() ? Finding::fallback : Finding::unsupported; }
  /// A mistake that pbrt-v3 steps over and pbrt-v4 stops at. Throws in v4, unless a missing scene file may be why.
  template <class... Args>
  void mistake(const Place& place, fmt::format_string<Args...> format, Args&&... args) {
    if (!v3() && !lacks_scene_file_) throw Error(place, format, std::forward<Args>(args)...);
    report_formatted(Finding::fallback, place, format.get(), fmt::make_format_args(args...));
  }
  /// Reports the parameters that no look-up has found. `kind` and `name` say whose they are.
  void report_unused(const Parameters& parameters, std::string_view kind, std::string_view name);

  /// Reports how a file was found, if that was not as written, or that it was not.
  void report_search(const Place& place, const FoundFile& file);
  /// Likewise, for an `Include` or `Import`.
  void report_scene_file_search(const Place& place, const FoundFile& file);
  bool lacks_scene_file() const { return lacks_scene_file_; }

  /// The file that a parameter names. Reports it if it is missing.
  std::optional<std::filesystem::path> find_file(const Parameter& name, Use use = Use::contents);
  /// Equal for all spellings of the path of a file that was found.
  std::filesystem::path identity_of(const std::filesystem::path& path);

  /// Of a file that was found.
  TriangleMesh mesh(const std::filesystem::path& path);
  /// Likewise. None if it is damaged, which is reported.
  std::optional<PtexHeader> ptex_header(const Place& place, const std::filesystem::path& path);
  /// Null if it is missing or damaged. Each image is read once.
  std::shared_ptr<const Image> image(const Parameter& name);
  /// Likewise, for a texture: only its header is read.
  std::shared_ptr<const TileSource> image_source(const Parameter& name, Use use);
  /// Of such a source, which is scanned once.
  bool has_transparency(const Parameter& name, const TileSource& source);
  const std::set<std::filesystem::path>& files_found() const { return files_found_; }

  bool heeds_media = false, heeds_subsurface = false;  ///< In pbrt, under the scene's integrator.
  bool has_met_subsurface = false;                     ///< So `heeds_subsurface` has mattered.
  float edge_length_scale = 1;                         ///< v4's option "displacementedgescale".
  /// Its option "rendercoordsys".
  enum class RenderSpace : std::uint8_t { camera_world, camera, world } render_space = RenderSpace::camera_world;

 private:
  void report_formatted(Finding kind, const Place& place, fmt::string_view format, fmt::format_args args);
  /// `read()`; or if that finds damage, which is reported, nothing.
  template <class Read>
  auto unless_damaged(const Place& place, const Read& read) -> std::optional<decltype(read())>;
  /// Likewise, for the header of a file of which the log may have heard only as `presence`.
  template <class Read>
  auto read_header(const Place& place, const std::filesystem::path& path, const Read& read)
      -> std::optional<decltype(read())>;

  SceneFiles& files_;
  Dialect dialect_;
  Diagnostics* diagnostics_;
  SceneSink* sink_ = nullptr;
  InputLog* log_ = &InputLog::ignored();
  bool lacks_scene_file_ = false;
  std::map<const TileSource*, bool> transparent_;
  std::map<std::filesystem::path, std::shared_ptr<const Image>> images_;
  std::map<std::filesystem::path, std::shared_ptr<const TileSource>> image_sources_;
  std::set<std::filesystem::path> files_found_;
  std::map<std::filesystem::path, std::filesystem::path> first_spellings_;  ///< By identity.
};

}  // namespace motu::pbrt
