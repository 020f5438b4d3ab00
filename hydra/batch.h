// For a host that waits for the final picture: all samples in long passes, exactly as `motu render` takes them.
#pragma once
#include "motu/progressive.h"

namespace motu::hydra {

/// If `progress` cancels, the frame has the samples so far, and is not final.
std::shared_ptr<const ProgressiveFrame> render_final_frame(const View& view, const RenderProgress& progress);

/// At the full size. Null if the view cannot be rendered.
std::shared_ptr<const PickMap> trace_picks(View view);

}  // namespace motu::hydra
