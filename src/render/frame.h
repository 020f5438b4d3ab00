#pragma once
#include "render/sample_buffer.h"

namespace motu {

/// Traces exactly the settings' window and layers. It neither draws a layer nor writes metadata.
/// The paths go to `farmed`, if that is set.
RenderResult trace_frame(const Scene& scene, const RenderSettings& settings, const RenderProgress& progress,
                         const RenderOptions& options = {}, SampleBuffer* farmed = nullptr);

}  // namespace motu
