// A procedural island that is hard in the ways that the Moana Island is.
#pragma once
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "motu/pbrt_writer.h"
#include "motu/scene_sink.h"
#include "motu/settings.h"

namespace motu {

struct DemoOptions {
  double scale = 0.01;  ///< Counts grow in proportion; 1 has 39 M instances.
  std::uint32_t seed = 0;
  bool wind = true;    ///< Without it nothing moves.
  bool dense = false;  ///< Scale 1 has 261 M unique quads and 10 M curve segments, not 73 M and 3 M.
  /// A bush that has copies is an object that holds instances, as in the Moana Island's source. Without this the world
  /// holds every instance, as in its pbrt exports. The picture is the same.
  bool nested = false;
};

/// Streams the island into `sink`, on the calling thread. Throws `Error` if the scale is out of range.
///
/// The island is made of elements, such as "isBeach". `on_element` hears of each before its contents, and the names of
/// its objects and meshes start with its own and an underscore.
SceneSettings generate_demo(const DemoOptions& options, SceneSink& sink,
                            const std::function<void(std::string_view name)>& on_element = {});

/// Writes the island: `folder`/island.pbrt and the files that it needs. Checks for room first.
void write_demo(const DemoOptions& options, const std::filesystem::path& folder, PbrtDialect dialect = PbrtDialect::v4);

enum class DemoFormat : std::uint8_t { pbrt_v4, pbrt_v3, json, usd };

/// A little more than the island's files take, textures included.
double demo_bytes(const DemoOptions& options, DemoFormat format);

/// Throws `Error` if the scale is out of range, or the island would not fit on the disk that `folder` is or will be on.
void check_room_for_demo(const DemoOptions& options, const std::filesystem::path& folder, DemoFormat format);

}  // namespace motu
