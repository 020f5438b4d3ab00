#include "hydra/batch.h"

#include <latch>

#include "motu/denoiser.h"

namespace motu::hydra {

std::shared_ptr<const ProgressiveFrame> render_final_frame(const View& view, const RenderProgress& progress) {
  RenderSettings settings = view.settings;
  settings.despite_damage = true;
  RenderResult result = render(view.scene, settings, progress);
  ProgressiveFrame frame{.tag = view.tag, .is_final = !result.cancelled, .stats = result.stats};
  frame.warnings = std::move(result.damaged_textures);
  try {
    if (result.denoiser_input && !result.cancelled)
      Denoiser().denoise(*std::move(result.denoiser_input), result.picture);
  } catch (const std::runtime_error& failure) {
    frame.warnings.emplace_back(failure.what());
  }
  frame.picture = std::make_shared<const Picture>(std::move(result.picture));
  return std::make_shared<const ProgressiveFrame>(std::move(frame));
}

std::shared_ptr<const PickMap> trace_picks(View view) {
  view.wants_picks = true;
  view.settings.samples_per_pixel = 1;
  view.settings.max_depth = 0;
  view.settings.for_denoising = false;
  std::shared_ptr<const PickMap> picks;
  std::latch done(1);
  {
    ProgressiveRenderer::Options options{.first_hit_cache = false, .records_every_layer = false};
    options.on_picks = [&](std::shared_ptr<const PickMap> finer) { picks = std::move(finer); };
    options.on_frame = [&](const std::shared_ptr<const ProgressiveFrame>& frame) {
      if (frame->is_final) done.count_down();
    };
    ProgressiveRenderer renderer(std::move(options));
    renderer.show(std::move(view));
    done.wait();
  }
  return picks;
}

}  // namespace motu::hydra
