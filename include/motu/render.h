#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "motu/picture.h"
#include "motu/scene.h"
#include "motu/settings.h"

namespace motu {

std::string_view name_of(Target target);
bool cpu_supports(Target target);
Target best_target();

/// Bounds the threads that loading and rendering use, in the whole process, while it lives.
/// Without one they use the cores that affinity and the cgroup allow.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  struct Control;
  std::unique_ptr<Control> control_;
};

struct RenderStats {
  /// Shares of the threads' time; they add up to 1.
  struct Breakdown {
    double traversal = 0, surface = 0, texture = 0, shading = 0, other = 0;
  };
  /// Over all renders of the scene.
  struct TextureCache {
    std::uint64_t peak_bytes = 0, misses = 0, loaded_bytes = 0, files = 0;
  };
  double seconds = 0;
  int samples_per_pixel = 0;          ///< That every pixel has.
  int resumed_samples = 0;            ///< That every pixel had at the start.
  std::uint64_t rays = 0;             ///< Shadow rays included.
  std::uint64_t reused_hits = 0;      ///< Camera rays that the first-hit cache spared; they are not among `rays`.
  std::uint64_t dropped_samples = 0;  ///< They overflowed a float, and count as black.
  Target target = Target::portable;
  Breakdown breakdown;
  TextureCache texture_cache;

  /// Counts a later render of other pixels of the same scene too.
  void add(const RenderStats& later);
};

/// Told the share of the work that is done, many times a second and by one thread at a time. False cancels.
using RenderProgress = std::function<bool(double share)>;

/// What a `Denoiser` needs to give a crop the pixels that the whole frame would get.
struct DenoiserInput {
  static constexpr int margin = 128;  ///< Pixels.

  Picture surroundings;         ///< The crop and a margin around it, with albedo and normals.
  float typical_luminance = 1;  ///< Of the whole frame.
  /// Set by a `Farm`, whose machines still hold the samples: has them denoise the surroundings. None if cancelled.
  std::function<std::optional<Picture>(const RenderProgress&)> denoise_on_farm;
};

struct RenderResult {
  Picture picture;
  RenderStats stats;
  bool cancelled = false;  ///< If so, the picture holds the samples so far.
  std::optional<DenoiserInput> denoiser_input;
  std::optional<Show::Range> shown_range;     ///< Of a picture that shows depth or cost.
  std::vector<std::string> damaged_textures;  ///< A message for each file; see `despite_damage`.
};

struct FilmSums;
/// Other machines to render on; see `Cluster`.
class Farm;

struct RenderOptions {
  /// Sums to go on from, which a render of the same scene and settings has saved. Where a pixel has more samples than
  /// the settings ask for, all get that many. The time limit is of this render alone.
  const FilmSums* start = nullptr;
  /// Given the sums between two passes if `is_save_due` says so, and at the end, also if the render is cancelled.
  /// Passes take a few seconds. Both are called on the calling thread, and never if no paths are traced.
  std::function<void(FilmSums)> save;
  std::function<bool()> is_save_due;
  std::optional<double> pass_seconds;  ///< How long passes grow, if not to a few seconds. One sample is the least.
  Farm* farm = nullptr;
};

/// Path traces `scene`. On one target, a pixel's bits depend on no thread count, crop or `RenderOptions`.
/// Where the settings show a layer and none `is_sampled`, it traces only one ray a pixel.
/// Renders of one scene that run at the same time must have the same `texture_memory`.
/// Throws `Error` if a setting is out of range, the CPU lacks the target, or a texture turns out to be damaged.
RenderResult render(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress = {},
                    const RenderOptions& options = {});

/// Throws what `render` would throw for these settings, without needing the scene.
void validate(const RenderSettings& settings);

}  // namespace motu
