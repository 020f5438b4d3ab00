// Each returns the bytes of a file.
#pragma once
#include <string>

#include "motu/picture.h"

namespace motu {

/// All of the picture, in 32 bits a channel.
std::string encode_exr(const Picture& picture);

/// `pixels` as they are, with unassociated alpha. `format` is "png", "jpeg" or "targa".
std::string encode_8_bit(const std::string& format, const Image& pixels, bool is_srgb);

/// Likewise, in the Quite OK Image format.
std::string encode_qoi(const Image& pixels);

}  // namespace motu
