// The interactive viewer's server. docs/viewer-protocol.md says what it speaks.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "motu/aim.h"
#include "motu/edit_file.h"
#include "motu/load.h"
#include "motu/render.h"
#include "motu/view_transform.h"

namespace motu {

/// As the options of `motu render` with these names, which act in this order.
struct CameraChanges {
  std::optional<LookAt> look_at;
  std::optional<double> fov, lens_radius, focus_distance;
};

struct ViewerOptions {
  std::string scene;  ///< As `SceneSource` takes it.
  LoadOptions loading;
  /// For every load, on a thread of the viewer's. The view starts from the `settings.render` that it gives.
  std::function<LoadedScene(const SceneSource&, const LoadOptions&)> load = load_scene;
  /// Given the scene's settings with the camera that is in use, before any change below.
  std::function<void(RenderSettings&)> adjust = [](RenderSettings&) {};

  // How the view starts.
  CameraChanges camera_changes;
  std::optional<Vector2<int>> size;
  std::optional<PixelBox> crop;
  std::optional<int> samples_per_pixel;  ///< With none, the scene's, and at least 1024.
  float exposure_stops = 0;
  std::optional<OcioNames> ocio;

  // For the `motu render` command that gives the view.
  std::optional<std::string> camera_argument;  ///< The `--camera` that `load` applies.
  std::vector<std::string> render_arguments;   ///< What else `loading` and `adjust` do that clients cannot change.

  std::string address = "127.0.0.1";
  std::optional<int> port;  ///< 0 for any. With none, the first free one from 8700.
  bool first_hit_cache = true;
  Farm* farm = nullptr;    ///< As in `ProgressiveRenderer::Options`.
  std::string edits_note;  ///< Shown to clients until edits have been saved.
  /// Told, on any thread, what someone at the terminal should know.
  std::function<void(const std::string&)> say = [](const std::string&) {};
};

/// Serves the page, and loads, renders, saves and reloads on threads of its own.
class Viewer {
 public:
  /// Listens at once, and starts to load. It applies the edits that `file` has, and keeps them there.
  /// Throws `Error` if an option is wrong or the port cannot be had.
  Viewer(ViewerOptions options, EditFile file);
  /// Waits for a load that is under way, which cannot be cancelled.
  ~Viewer();
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  int port() const;
  /// Whoever has it can see and edit the scene.
  const std::string& url() const;
  bool is_loading() const;
  /// Throws what the first load threw, if no change to a file could mend that.
  void check() const;

  /// Drops the clients and saves the edits, without waiting for a load. Returns the edits if they could not be saved.
  std::optional<EditList> stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
