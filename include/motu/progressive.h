// Rendering for someone who is watching. docs/progressive.md gives the order of the work, and the reasons.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "motu/render.h"
#include "motu/view_transform.h"

namespace motu {

/// What to outline: the hits whose instance ids are in a range, and that are on one shape if that is given.
struct Highlight {
  std::uint64_t first_instance = 0, instance_count = UINT64_MAX;
  std::optional<std::uint32_t> shape;

  friend bool operator==(const Highlight&, const Highlight&) = default;
};

struct View {
  Scene scene;
  /// Accumulation ends at its `samples_per_pixel` or `time_limit`. Its `crop` is a region to refine, `for_denoising`
  /// denoises, and frames have those of its `layers` that are sampled. Damaged textures stop nothing.
  RenderSettings settings;
  std::optional<Highlight> highlight;
  std::uint64_t tag = 0;  ///< Comes back with each frame that shows this view.
  /// With this, a farm's machines may encode a frame themselves; see `ProgressiveFrame::jpeg`.
  std::optional<ScreenLook> look;
  bool wants_picks = false;  ///< See `PickMap`.
};

struct ProgressiveFrame {
  std::uint64_t tag = 0;
  /// The whole frame, at the resolution that it was rendered at, which may be below the settings'. It has its metadata,
  /// and `noisy` if it is denoised, so it can be saved as it is. Where a new view changes nothing in the picture, its
  /// first frame has the same pointer as the frame before. One black pixel if the view cannot be rendered.
  std::shared_ptr<const Picture> picture;
  /// If set, the frame through `look`, and `picture` has no pixels. Never so in a final frame.
  std::shared_ptr<const std::string> jpeg;
  ScreenLook look;
  std::optional<Show::Range> shown_range;
  bool is_coarse = false, is_denoised = false;
  bool is_final = false;              ///< No more will come for this view.
  bool reused_hits = false;           ///< Camera rays of its last sample came from the first-hit cache.
  RenderStats stats;                  ///< Of the last pass, but for `samples_per_pixel`.
  std::vector<std::string> warnings;  ///< Damaged textures, or why the view cannot be rendered or denoised.
  /// In the first frame of a view that cancelled some work: from `show` until all threads had left that.
  std::optional<double> cancel_seconds;
};

/// 255 where the ray through a pixel's centre meets the highlight, and else 0. Top row first. It holds until the next
/// one comes, also for later views.
struct HighlightMask {
  std::uint64_t tag = 0;
  int width = 0, height = 0;  ///< 0 if nothing is highlighted any more.
  std::vector<std::uint8_t> pixels;
};

/// What the ray through one point of the picture meets.
struct Pick {
  Vec3d position{0, 0, 0};
  double depth = 0;  ///< Along the camera's axis.
  std::uint64_t instance = 0;
  std::uint32_t shape = 0, primitive = 0, face = 0;  ///< As in `RayHit`.
};

/// What the rays through all pixels' centres meet, top row first; a miss has an infinite depth. One comes with a view's
/// first frame and finer ones follow, that of the full size before the final frame. It holds until the next one comes.
struct PickMap {
  std::uint64_t tag = 0;
  int width = 0, height = 0;
  std::vector<Pick> pixels;
};

/// `x` and `y` run from 0 to 1 from the top left. It sees through cut-outs. Any thread may call it at any time.
/// Throws `Error` if they or the camera are out of range.
std::optional<Pick> pick(const Scene& scene, const RenderSettings& settings, double x, double y);

/// Renders a view on threads of its own, from coarse to fine and then one sample after another. After n samples its
/// picture has the bits of a `render` with n. Any thread may call it.
class ProgressiveRenderer {
 public:
  struct Options {
    double frame_seconds = 0.033;  ///< What the first frame of a new view should take.
    /// As the picture converges, a pass takes as many samples as fit in this time, which is more efficient than one.
    double longest_pass_seconds = 0;
    bool first_hit_cache = true;
    /// Without this it traces only the layers that a view needs, so a view that needs more starts again.
    bool records_every_layer = true;
    Farm* farm = nullptr;  ///< If set, it traces the paths. It must outlive the renderer.
    // These are called on one thread of the renderer's, which waits for them. They must not throw.
    std::function<void(std::shared_ptr<const ProgressiveFrame>)> on_frame;
    std::function<void(std::shared_ptr<const HighlightMask>)> on_mask;
    std::function<void(std::shared_ptr<const PickMap>)> on_picks;
    /// For each pass that makes no frame at once, as between two denoised ones.
    std::function<void(std::uint64_t tag, const RenderStats&)> on_sample;
  };

  explicit ProgressiveRenderer(Options options);
  ~ProgressiveRenderer();
  ProgressiveRenderer(const ProgressiveRenderer&) = delete;
  ProgressiveRenderer& operator=(const ProgressiveRenderer&) = delete;

  /// Returns at once, and cancels the refinement in flight. The view gets at least one frame, unless a later one
  /// overtakes it. The samples so far are kept if it differs from the last only in the highlight, the tag, the
  /// denoising, the layers, what is shown or when to stop. Throws what `validate` does.
  void show(View view);
  /// While it is paused it does no work, and keeps its samples.
  void set_paused(bool paused);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
