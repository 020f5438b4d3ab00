#pragma once

namespace motu::hydra {

/// UsdImaging drops a network whose last shader has no definition, and a USD without MaterialX or RenderMan has none
/// for theirs. This gives a stand-in to each that motu translates and that lacks one.
void declare_shader_names();

}  // namespace motu::hydra
