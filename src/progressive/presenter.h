#pragma once
#include "motu/progressive.h"
#include "render/show.h"

namespace motu {

/// Turns what was traced into frames: fills in what lies outside a region, and draws a layer on a steady scale.
class Presenter {
 public:
  /// The next frame gets a new scale, which those after it keep.
  void refit_scale() { is_fitted_ = false; }
  /// A coarse picture of the whole frame, with every layer that a region's will have.
  void set_backdrop(Picture backdrop) { backdrop_ = std::move(backdrop); }

  /// Leaves `tag`, `is_denoised`, `is_final` and `cancel_seconds` to the caller. It uses `traced` up; but if it throws
  /// `Stopped`, it can be given the same again.
  ProgressiveFrame present(const View& view, Picture& traced, const RenderStats& stats, const std::stop_token& stop);

 private:
  const ColorScale& scale_for(const Show& show, const Picture& picture);

  Picture backdrop_;
  ColorScale scale_{};
  std::optional<Aov> scale_of_;
  bool is_fitted_ = false;
};

}  // namespace motu
