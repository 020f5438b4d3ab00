#pragma once
#include "motu/render.h"

namespace motu {

// As headers and checkpoints spell them, so none may change.
std::string name_of(Integrator integrator);
std::string name_of(Camera::Panorama panorama);
std::string text_of(const Bake& bake);
std::string text_of(const Matrix3<float>& matrix);  ///< Row by row.

/// What is needed to render `result` again, and to place a compositor's camera. Nothing in it depends on the clock.
Metadata metadata_of(const RenderSettings& settings, const RenderResult& result);

}  // namespace motu
