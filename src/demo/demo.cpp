#include "motu/demo.h"

#include <array>

#include "demo/parts.h"
#include "demo/pbrt/options.h"
#include "motu/error.h"
#include "motu/pbrt_writer.h"

namespace motu {
namespace {

constexpr double smallest_scale = 0.0001, largest_scale = 4;
constexpr double instances_at_full_scale = 39e6;

void check(const DemoOptions& options) {
  if (!(options.scale >= smallest_scale && options.scale <= largest_scale))  // Negated so that NaN fails too.
    throw Error("the demo's scale is {}; expected {} to {}", options.scale, smallest_scale, largest_scale);
}

}  // namespace

SceneSettings generate_demo(const DemoOptions& options, SceneSink& sink,
                            const std::function<void(std::string_view)>& on_element) {
  check(options);
  demo::Stage stage(options, sink, on_element);
  const demo::Terrain terrain(stage);
  add_sky(stage);
  add_key_lights(stage, terrain);
  terrain.add_to(stage);
  stage.begin_element("osOcean");
  add_water(stage, terrain);
  stage.begin_element("isCoral");
  add_coral(stage, terrain);
  stage.begin_element("isCanoe");
  add_canoe(stage);
  stage.begin_element("isLavaRocks");
  add_rocks(stage, terrain);
  stage.begin_element("isPalms");
  add_palms(stage, terrain);
  stage.begin_element("isPandanus");
  add_pandanus(stage, terrain);
  stage.begin_element("isForest");
  add_trees(stage, terrain);
  stage.begin_element("isDunes");
  add_bushes(stage, terrain);
  add_grass(stage, terrain);
  stage.begin_element("isBeach");
  add_debris(stage, terrain, std::llround(instances_at_full_scale * options.scale) - stage.instances());

  const std::vector<Camera> cameras = make_cameras(terrain);
  RenderSettings render{
      .width = 1536, .height = 644, .camera = cameras.front(), .samples_per_pixel = 64, .max_depth = 8};
  // Hold the default view as pbrt does, in a float for the shorter axis, so that the two forms agree at any size.
  const double aspect = static_cast<double>(render.width) / render.height;
  render.camera.fov_degrees =
      static_cast<float>(pbrt_out::field_of_view(render.camera, Camera::FovAxis::shorter, aspect));
  render.camera.fov_axis = Camera::FovAxis::shorter;
  return {render, cameras, "island.exr"};
}

double demo_bytes(const DemoOptions& options, DemoFormat format) {
  struct Size {
    double fixed, usual, dense;  ///< The last two are for each unit of scale.
  };
  constexpr std::array<Size, 4> sizes{
      {{80e6, 20e9, 55e9}, {100e6, 33e9, 100e9}, {100e6, 23e9, 58e9}, {60e6, 9e9, 22e9}}};
  const Size& size = sizes[static_cast<int>(format)];
  return size.fixed + options.scale * (options.dense ? size.dense : size.usual);
}

void check_room_for_demo(const DemoOptions& options, const std::filesystem::path& folder, DemoFormat format) {
  check(options);
  std::error_code unknown;
  std::filesystem::path existing = std::filesystem::absolute(folder, unknown);
  while (existing.has_relative_path() && !std::filesystem::exists(existing, unknown)) existing = existing.parent_path();
  const std::filesystem::space_info disk = std::filesystem::space(existing, unknown);
  const double needed = demo_bytes(options, format), available = static_cast<double>(disk.available);
  // Some network and virtual file systems give no size.
  if (unknown || disk.capacity == 0 || needed <= available) return;
  throw Error(Location{folder},
              "the island at scale {} takes about {:.3g} GB, and this disk has {:.3g} GB free; expected more room, or "
              "a smaller scale",
              options.scale, needed / 1e9, available / 1e9);
}

void write_demo(const DemoOptions& options, const std::filesystem::path& folder, PbrtDialect dialect) {
  check_room_for_demo(options, folder, dialect == PbrtDialect::v3 ? DemoFormat::pbrt_v3 : DemoFormat::pbrt_v4);
  DemoOptions nested = options;
  nested.nested = true;  // The writer flattens it, by including a bush's list once for each copy.
  PbrtWriter writer(folder / "island.pbrt", dialect);
  writer.finish(generate_demo(nested, writer));
}

}  // namespace motu
