#include "fuzz/build.h"
#include "fuzz/files.h"
#include "fuzz/samples.h"
#include "fuzz/target.h"
#include "motu/import.h"

namespace motu::fuzz {
namespace {

/// And not a part that one includes.
bool is_scene(std::string_view text) { return text.find("WorldBegin") != text.npos; }

/// The files that the seeds name.
std::map<std::string, std::string> pbrt_assets() {
  std::map<std::string, std::string> assets{
      {"faces.ptx", sample_ptex()}, {"image.ppm", std::string(sample_ppm)}, {"mesh.ply", std::string(sample_ply)}};
  for (auto& [name, bytes] : project_files("bench/pbrt", ""))
    if (!is_scene(bytes)) assets[std::filesystem::path(name).filename()] = std::move(bytes);
  return assets;
}

void read_pbrt_input(std::string_view input) {
  static const std::map<std::string, std::string> assets = pbrt_assets();
  SceneFolder folder(input, "scene.pbrt");
  const WorkingFolder working(folder.path());
  for (const auto& [name, bytes] : assets)
    if (input.find(name) != std::string_view::npos) folder.add(name, bytes);
  build_scene([&](SceneSink& sink, Diagnostics& diagnostics) {
    // Chunks of many sizes, so that statements are cut everywhere.
    PbrtImport import(folder.path() / "scene.pbrt", diagnostics, folder,
                      {.chunk_bytes = 64 + input.size() * 37 % 4096});
    import.read_world(sink, diagnostics, folder);
  });
}

}  // namespace

Target pbrt_target() {
  Target target{read_pbrt_input, {}, literals_in("src/import/pbrt")};
  // Between them, the benchmark's scenes have every feature. Here their assets lie beside them.
  for (const char* folder : {"tests/fuzz/seeds", "bench/pbrt"}) {
    for (auto& [name, scene] : project_files(folder, ".pbrt")) {
      if (!is_scene(scene)) continue;
      for (std::size_t at = scene.find("\"../"); at != std::string::npos; at = scene.find("\"../", at))
        scene.erase(at + 1, scene.rfind('/', scene.find('"', at + 1)) - at);
      target.seeds.push_back(std::move(scene));
    }
  }
  return target;
}

}  // namespace motu::fuzz
