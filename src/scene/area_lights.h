#pragma once
#include "motu/scene_sink.h"
#include "scene/draft.h"
#include "shading/lights/light_store.h"

namespace motu {

/// Makes lights of the emitting shapes of the world, or of one of its local frames, and tells the shapes so.
/// The object must be baked, so that a shadow ray stops short of the very surface that rays hit.
/// If not `hittable`, the object is one that no ray sees.
void add_area_lights(DraftObject& object, bool hittable, LightStore& lights);

}  // namespace motu
