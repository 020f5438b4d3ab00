// Frames for a screen, encoded quickly. Files are written by `write_picture`.
#pragma once
#include <string>

#include "motu/image.h"

namespace motu {

/// `rgb` has three channels of 8 bits. A picture that will be enlarged keeps all its colour.
/// If `restart_blocks` is not 0, a restart marker follows each run of that many blocks.
std::string encode_jpeg(const Image& rgb, bool will_be_enlarged, int restart_blocks = 0);

/// Of the squares that it is encoded in, in pixels.
constexpr int jpeg_block_side(bool will_be_enlarged) { return will_be_enlarged ? 8 : 16; }

}  // namespace motu
