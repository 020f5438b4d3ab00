// A model of the viewer on more nodes than there are at hand. docs/benchmarks.md says what is measured and what is
// assumed.
#include <numeric>

#include "cluster/simulation.h"
#include "features/feature.h"
#include "motu/frames.h"
#include "motu/load.h"

namespace {

using namespace motu;
using namespace motu::bench;

Workload measure_workload(const std::string& scene_name, const std::string& camera) {
  const LoadedScene loaded = load_scene(SceneSource(scene_name), {.use_cache = false});
  Workload workload{loaded.settings.render};
  RenderSettings& settings = workload.settings;
  const auto& cameras = loaded.settings.cameras;
  if (const auto named = std::ranges::find(cameras, camera, &Camera::name); named != cameras.end())
    settings.camera = *named;
  settings.width = 1536;
  settings.height = 644;
  settings.max_depth = 5;
  settings.layers = {Aov::albedo, Aov::normal, Aov::cost};

  const ThreadLimit one(1);
  FrameSequence frames(loaded.scene.value(), settings);
  frames.next();  // It reads the textures.
  const double seconds = frames.next().seconds;
  workload.picture = frames.picture();
  workload.pixel_seconds = std::move(workload.picture.layers.at(Aov::cost).values);
  workload.picture.layers.clear();
  const double steps = std::reduce(workload.pixel_seconds.begin(), workload.pixel_seconds.end(), 0.);
  for (float& pixel : workload.pixel_seconds) pixel *= static_cast<float>(seconds / steps);
  return workload;
}

}  // namespace

int main(int argc, char** argv) {
  Feature feature("A model of the viewer at 1536x644");
  std::string scene = "demo:0.1", camera;
  Machines machines;
  feature.app.add_option("scene", scene);
  feature.app.add_option("--camera", camera);
  feature.app.add_option("--node-threads", machines.threads);
  feature.app.add_option("--link", machines.link_bytes_a_second, "Bytes a second");
  return feature.run(argc, argv, [&] {
    const Workload workload = measure_workload(scene, camera);
    for (const int nodes : {8, 64, 512}) {
      machines.nodes = nodes;
      for (const bool owners_encode : {false, true}) {
        const Outcome moving = simulate(workload, machines, {.moves = true, .owners_encode = owners_encode});
        const Outcome still = simulate(workload, machines, {.moves = false, .owners_encode = owners_encode});
        feature.add_row({{"nodes", nodes},
                         {"dearest_tile_over_cheapest", moving.unevenness},
                         {"encoded_by", owners_encode ? "owners" : "head"},
                         {"moving:_frames_a_second", 1 / moving.frame_seconds},
                         {"head_MB_a_frame", moving.head_bytes / 1e6},
                         {"head_messages", static_cast<int>(moving.head_messages)},
                         {"head_ms", 1e3 * moving.head_seconds},
                         {"still:_samples_a_second", still.samples / still.frame_seconds},
                         {"threads_busy", still.busy_share},
                         {"head_busy", still.head_seconds / still.frame_seconds}});
      }
    }
  });
}
