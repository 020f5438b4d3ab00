// Lightmaps: light and occlusion over surfaces, in their uvs or in Ptex. See docs/baking.md.
#pragma once
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "motu/checkpoint.h"
#include "motu/denoiser.h"
#include "motu/view_transform.h"

namespace motu {

/// A shape, in one of the places that show it.
struct BakePart {
  std::string name;  ///< The shape's own, or else its object's, or else its material's.
  std::uint32_t shape, copy;
};

// All of these take settings that have a `bake`. Of their camera only the middle of the shutter counts, and they have
// no use for a crop, a filter, layers, an integrator or the film's scale and colours. They throw `Error` if a pattern
// matches nothing, or as `render` does.

/// All that the patterns and the copy choose, but for curves.
std::vector<BakePart> bake_parts(const Scene& scene, const RenderSettings& settings);
/// The UDIM tiles that the uvs reach.
std::set<int> bake_tiles(const Scene& scene, const RenderSettings& settings);
/// Throws `Error` if uvs are missing or overlap, or Ptex faces are of several meshes.
void check_bake(const Scene& scene, const RenderSettings& settings);

struct BakeOptions {
  static constexpr int most_padding = 256;

  int padding = 16;  ///< How far colours spread, in texels: into what other geometry encloses, and then off the charts.
  Denoiser* denoiser = nullptr;
  Farm* farm = nullptr;

  /// Keeps the first band of the map. Band 2 of work.exr is kept in work.band2.exr, and so on.
  std::optional<std::filesystem::path> checkpoint;
  SceneIdentity identity;  ///< For that.
  CheckpointOptions checkpointing;

  std::size_t band_texels =
      1 << 22;  ///< About how many are traced at a time. The map does not depend on it, unless it is denoised.
};

/// A finished map. An image waits in a temporary file, so that its size takes no memory.
class BakedMap {
 public:
  struct State;

  RenderStats stats;
  bool cancelled = false;                     ///< If so, it has the samples so far.
  std::vector<std::string> damaged_textures;  ///< As in `RenderResult`.
  std::vector<std::string> unsaved;           ///< Why checkpoints could not be saved.
  Metadata metadata;                          ///< For an EXR.
  std::shared_ptr<const State> state;         ///< For the library's own use.

  /// Alpha is 1 on the charts and their padding, and 0 elsewhere. Throws `Error` for Ptex.
  Picture picture() const;
  /// A Ptex file; or else any format of `write_picture`. In 8 bits, only light goes through `view`, and normals are
  /// halved and raised by a half. The file appears whole or not at all.
  void write(const std::filesystem::path& path, const ViewTransform& view = {}) const;
};

/// Whether the extension is .ptx or .ptex.
bool is_ptex_name(const std::filesystem::path& path);

/// On one target, a texel's bits depend on no thread count, farm or checkpoint.
BakedMap bake(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress = {},
              const BakeOptions& options = {});

}  // namespace motu
