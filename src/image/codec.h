// The one door to OpenImageIO, whose headers are slow to compile.
#pragma once
#include <string>
#include <string_view>

#include "motu/image.h"

namespace motu {

/// The bytes of a file that holds `pixels`, as they are, in OpenImageIO's `format`. An EXR is marked as linear Rec.709,
/// with the windows of `frame`; any other format as sRGB with unassociated alpha.
std::string encode_image(std::string_view format, const Image& pixels, const Picture& frame);

}  // namespace motu
