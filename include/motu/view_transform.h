#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/vector.h"

namespace motu {

/// Turns linear Rec.709 into a display's code values, from 0 to 1, in place. Threads may call it at once.
using DisplayEncoder = std::function<void(std::span<Rgb>)>;

/// How a picture is shown in formats that are not linear.
struct ViewTransform {
  float exposure_stops = 0;
  DisplayEncoder display;  ///< With none, the sRGB curve.
};

/// Names in an OpenColorIO config.
struct OcioNames {
  std::string display, view;  ///< If empty, the config's default.
  std::string working_space;  ///< What the config calls linear Rec.709. If empty, it is looked for.

  friend bool operator==(const OcioNames&, const OcioNames&) = default;
};

/// A `ViewTransform` by name, so that another machine can make it.
struct ScreenLook {
  float exposure_stops = 0;
  std::optional<OcioNames> ocio;

  friend bool operator==(const ScreenLook&, const ScreenLook&) = default;
};

/// A view from the config that $OCIO names, or else from OpenColorIO's built-in one. Throws `Error` if the config
/// cannot be read, and on a wrong name, with the right ones. If nothing in the config says how linear Rec.709 relates
/// to it, the picture is taken as its `scene_linear` space and `diagnostics` hears of that.
DisplayEncoder ocio_view(const OcioNames& names, Diagnostics& diagnostics);

struct OcioDisplay {
  std::string name;
  std::vector<std::string> views;
};

/// What that config offers for menus, with the defaults first. Throws `Error` if it cannot be read.
std::vector<OcioDisplay> ocio_displays();

}  // namespace motu
