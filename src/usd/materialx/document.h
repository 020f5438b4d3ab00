#pragma once
#include <pxr/usd/sdf/layer.h>

#include <string>
#include <string_view>

namespace motu::usd {

/// The materials of a MaterialX document of version 1.38 or later, at the paths that USD's own reader gives them: under
/// /MaterialX/Materials, with the surface's inputs on the material. An included document becomes a sublayer.
/// Throws `Error`, with `file` and the line, if `text` is malformed.
pxr::SdfLayerRefPtr translate_materialx(std::string_view text, const std::string& file);

}  // namespace motu::usd
