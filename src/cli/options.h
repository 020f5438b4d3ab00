// What the command line asked for. An empty optional leaves the scene's own setting.
#pragma once
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "motu/aim.h"
#include "motu/cluster.h"
#include "motu/demo.h"
#include "motu/load.h"
#include "motu/settings.h"
#include "motu/view_transform.h"

namespace motu::cli {

struct Overrides {
  std::optional<Vector2<int>> size;
  std::optional<PixelBox> crop;
  // pbrt's crops: x0, x1, y0 and y1, in pixels or in shares of the picture. The second prevails.
  std::optional<std::array<int, 4>> pixel_bounds;
  std::optional<std::array<float, 4>> crop_window;
  std::optional<std::string> camera;
  std::optional<LookAt> look_at;
  std::optional<double> fov, time_limit, lens_radius, focus_distance;
  std::optional<int> samples_per_pixel, max_depth;
  std::optional<std::uint32_t> seed;
  std::optional<float> clamp, lod_bias;
  std::optional<Target> target;
  std::optional<LightSelection> light_selection;
  std::vector<double> shutter;  ///< A factor, or when it opens and closes.
  std::set<Aov> layers;
  std::optional<Aov> show;
  std::optional<Show::Range> show_range;
  bool transparent = false, grey = false, denoise = false, lod = false;
  bool quick = false, disable_jitter = false, disable_texture_filtering = false, force_diffuse = false;  ///< pbrt's.
};

/// Which findings stop a render.
enum class Strictness : std::uint8_t { keep_going, normal, strict };

struct RenderCommand {
  std::string scene;
  LoadOptions loading;  ///< Its `refinement.texture_memory` bounds the render too.
  Overrides overrides;
  std::vector<std::filesystem::path> outputs;
  std::optional<std::filesystem::path> stats, edits;
  float exposure_stops = 0;
  std::optional<OcioNames> ocio;
  Strictness strictness = Strictness::normal;
  std::vector<double> frames;  ///< With none, the scene's own.
  bool skip_existing = false;
  std::optional<std::string> product;
  std::optional<std::filesystem::path> checkpoint;
  std::optional<double> checkpoint_interval;  ///< Seconds.
  bool quiet = false;
  std::vector<std::string> unused_options;  ///< Those of pbrt's that mean nothing here.
  Cluster* cluster = nullptr;               ///< If this is the head of one.
};

/// It has no use for the options of cameras, layers and products.
struct BakeCommand : RenderCommand {
  Bake bake;  ///< Its part, tile and Ptex follow from the outputs.
  bool all = false;
  std::optional<float> distance;
  std::optional<int> face_size, padding;
};

struct ViewCommand {
  std::string scene;
  LoadOptions loading;
  Overrides overrides;
  std::optional<std::filesystem::path> edits;
  float exposure_stops = 0;
  std::optional<OcioNames> ocio;
  std::string address = "127.0.0.1";
  std::optional<int> port;
  bool opens_browser = true, first_hit_cache = true;
  Cluster* cluster = nullptr;  ///< If this is the head of one.
};

struct InfoCommand {
  std::string scene;
  LoadOptions loading;
  bool json = false;
};

struct BenchCommand {
  std::string scene;
  LoadOptions loading;
  Overrides overrides;
  std::optional<std::filesystem::path> edits;
  std::vector<std::string> cameras;  ///< With none, the scene's own.
  int warmup_frames = 64, measured_frames = 64;
  bool denoise = true, json = false;
  Strictness strictness = Strictness::normal;
};

struct CacheCommand {
  enum class Action : std::uint8_t { list, clear };
  Action action = Action::list;
};

struct DemoCommand {
  std::filesystem::path folder;
  DemoOptions options;
  DemoFormat format = DemoFormat::pbrt_v4;
};

struct MergeCommand {
  std::vector<std::filesystem::path> inputs, outputs;
  float exposure_stops = 0;
  std::optional<OcioNames> ocio;
  bool denoise = false, ignore_scene = false;
};

struct Invocation {
  std::variant<RenderCommand, BakeCommand, ViewCommand, InfoCommand, BenchCommand, DemoCommand, CacheCommand,
               MergeCommand>
      command;
  std::optional<int> threads;
};

/// Nothing if the help or the version was asked for, and has been printed. Throws `Error` on bad usage.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace motu::cli
