#include "cli/cameras.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "cli/prim_names.h"
#include "motu/aim.h"
#include "motu/import_moana.h"

namespace motu::cli {
namespace {

namespace fs = std::filesystem;

/// The island's pbrt releases lie in folders beside json/.
std::array<fs::path, 3> camera_folders(const fs::path& scene_folder) {
  return {scene_folder / "cameras", scene_folder / "json/cameras", scene_folder / "../json/cameras"};
}

Camera camera_from_file(const fs::path& path, const Camera& replaced) {
  Camera camera = read_moana_camera(path);
  camera.shutter_open = replaced.shutter_open;
  camera.shutter_close = replaced.shutter_close;
  return camera;
}

}  // namespace

bool is_camera_file(const std::string& name) { return strcasecmp(fs::path(name).extension().c_str(), ".json") == 0; }

std::set<std::string> camera_names(const std::vector<Camera>& cameras, const fs::path& scene_folder) {
  std::set<std::string> names;
  for (const Camera& camera : cameras)
    if (!camera.name.empty()) names.insert(camera.name);
  std::error_code ignored;
  for (const fs::path& folder : camera_folders(scene_folder))
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
      if (is_camera_file(entry.path().string())) names.insert(entry.path().stem().string());
  return names;
}

Camera find_camera(const std::string& name, const SceneSettings& scene, const fs::path& scene_folder) {
  const std::vector<Camera>& cameras = scene.cameras;
  if (is_camera_file(name)) return camera_from_file(name, scene.render.camera);
  if (const Camera* found = find_by_name_or_path(cameras, name, "--camera")) return *found;
  std::error_code ignored;
  for (const fs::path& folder : camera_folders(scene_folder))
    if (const fs::path file = folder / (name + ".json"); fs::is_regular_file(file, ignored))
      return camera_from_file(file, scene.render.camera);

  const std::set<std::string> names = camera_names(cameras, scene_folder);
  if (names.empty()) throw Error("--camera is \"{}\", but the scene names no cameras; expected a .json file", name);
  throw Error("--camera is \"{}\"; expected a .json file or one of: {}", name, fmt::join(names, ", "));
}

void aim(Camera& camera, const LookAt& view, const Location& where) {
  motu::aim(camera, view.eye, view.target, view.up, where);
}

}  // namespace motu::cli
