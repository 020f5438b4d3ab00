// Pictures are in Rec.709, but may ask for their EXR files to be in another space.
#pragma once
#include "image/primaries.h"
#include "motu/picture.h"

namespace motu {

/// What its attribute "motu/primaries" names; else Rec.709.
Primaries exr_primaries_of(const Picture& picture);

/// Converts the colours, the noisy colours and the albedo. There is no chromatic adaptation, as in pbrt.
void convert_colors(Picture& picture, Primaries from, Primaries to);

}  // namespace motu
