#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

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
  double seconds = 0;
  int samples_per_pixel = 0;          ///< That every pixel has.
  std::uint64_t rays = 0;             ///< Shadow rays included.
  std::uint64_t dropped_samples = 0;  ///< They overflowed a float, and count as black.
  Target target = Target::portable;
  Breakdown breakdown;
};

struct RenderResult {
  Picture picture;
  RenderStats stats;
  bool cancelled = false;  ///< If so, the picture holds the samples so far.
};

/// Told the share of the work that is done, many times a second and by one thread at a time. False cancels.
using RenderProgress = std::function<bool(double share)>;

/// Path traces `scene`. On one target, a pixel's bits depend on neither the thread count nor the crop.
/// Throws `Error` if a setting is out of range or the CPU lacks the target.
RenderResult render(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress = {});

/// Throws what `render` would throw for these settings, without needing the scene.
void validate(const RenderSettings& settings);

}  // namespace motu
