// The camera and the framing of a render pass.
#pragma once
#include <pxr/base/gf/matrix4d.h>
#include <pxr/imaging/hd/renderIndex.h>
#include <pxr/imaging/hd/renderPassState.h>

#include "motu/diagnostics.h"
#include "motu/settings.h"
#include "usd/shot/moment.h"

namespace motu::hydra {

struct Viewpoint {
  PixelBox window;  ///< The data window, in the buffers' pixels. It may reach past them.
  pxr::GfMatrix4d eye_from_world{1}, clip_from_eye{1};

  friend bool operator==(const Viewpoint&, const Viewpoint&) = default;
};

/// A host that gives neither a framing nor a viewport gets the whole of a buffer of that size.
Viewpoint viewpoint_of(const pxr::HdRenderPassState& state, int buffer_width, int buffer_height);

/// The state's camera, which it must have. Its picture is just the viewpoint's window. Throws `Error`.
Camera camera_of(const pxr::HdRenderPassState& state, const pxr::HdRenderIndex& index, const Viewpoint& viewpoint,
                 const usd::Shutter& shutter, Diagnostics& findings);

}  // namespace motu::hydra
