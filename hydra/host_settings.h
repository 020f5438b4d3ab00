#pragma once
#include <pxr/imaging/hd/renderDelegate.h>
#include <pxr/imaging/hd/renderIndex.h>

#include "motu/diagnostics.h"
#include "motu/settings.h"

namespace motu::hydra {

/// What hosts list in their dialogs.
const pxr::HdRenderSettingDescriptorList& setting_descriptors();

struct HostSettings {
  RenderSettings render;  ///< Without a camera or a size.
  std::optional<int> subdivision_level;
  bool shows_domes = true, is_interactive = true, has_motion_blur = true, has_depth_of_field = true;
};

/// Each setting comes from the host, unless that has left it at its default; else from the stage's RenderSettings prim.
/// One that is out of range is reported, and keeps its default.
HostSettings read_settings(pxr::HdRenderIndex& index, Diagnostics& findings);

}  // namespace motu::hydra
