#include "motu/demo.h"

#include "motu/pbrt_writer.h"

namespace motu {

SceneSettings generate_demo(const DemoOptions&, SceneSink& sink) {
  sink.add_light(EnvironmentLight{});
  return {};
}

void write_demo(const DemoOptions& options, const std::filesystem::path& folder) {
  PbrtWriter writer(folder / "island.pbrt");
  writer.finish(generate_demo(options, writer));
}

}  // namespace motu
