// A dome's texture, in any of UsdLux's formats, as a lat-long map.
#pragma once
#include <string_view>

#include "motu/image.h"
#include "motu/vector.h"

namespace motu::usd {

/// From `EnvironmentLight`'s lat-long map to OpenEXR's: y is up, the middle column is +z, and a quarter of the way
/// across is +x.
constexpr Matrix3<double> dome_from_map{{0, 0, -1}, {1, 0, 0}, {0, 1, 0}};

/// Integers are sRGB, and floats linear.
Encoding light_texture_encoding(TexelType type);

/// `format` is a value of `texture:format`; any other throws `Error`. A map that is resampled has linear floats.
Image as_lat_long(Image image, std::string_view format);

}  // namespace motu::usd
