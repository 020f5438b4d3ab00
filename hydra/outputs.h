// Hydra's AOVs, from a frame and what its pixels' rays met.
#pragma once
#include <pxr/imaging/hd/aov.h>

#include "hydra/render_buffer.h"
#include "hydra/scene/live_scene.h"
#include "hydra/viewpoint.h"
#include "motu/progressive.h"

namespace motu::hydra {

enum class Output : std::uint8_t {
  color,
  albedo,
  normal,
  eye_normal,
  // These come from a `PickMap`.
  depth,
  camera_depth,
  position,
  eye_position,
  prim_id,
  instance_id,
  element_id,
};

std::optional<Output> output_named(const TfToken& name);
HdAovDescriptor descriptor_of(Output output);
inline bool needs_picks(Output output) { return output >= Output::depth; }
/// The layer that frames must have for it.
std::optional<Aov> layer_of(Output output);

/// All that outputs are made of. The frame and the picks may each be missing, or smaller than the window.
struct Snapshot {
  Viewpoint viewpoint;
  std::shared_ptr<const ProgressiveFrame> frame;
  std::shared_ptr<const PickMap> picks;
};

/// `clear_value` goes outside the data window and where rays miss, and under the colour.
void paint(Output output, const Snapshot& snapshot, const LiveScene& scene, const VtValue& clear_value,
           const Canvas& canvas);

}  // namespace motu::hydra
