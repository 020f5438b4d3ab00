#pragma once
#include <filesystem>

#include "motu/image.h"

namespace motu {

/// Reads a texture or sky, keeping the file's texel type. An EXR with other primaries becomes Rec.709 floats.
/// Throws `Error` if it is damaged or too large.
Image read_image(const std::filesystem::path& path);

/// How a picture is shown in formats that are not linear.
struct ViewTransform {
  float exposure_stops = 0;
};

/// Whether `write_picture` knows the extension.
bool is_picture_format(const std::filesystem::path& path);

/// Throws `Error` unless `write_picture` knows the extension and can create the file. Leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// Writes `.exr` or `.pfm` (linear), or `.png` or `.jpg` (through `view`, to sRGB). The file appears whole or not at
/// all.
void write_picture(const std::filesystem::path& path, const Picture& picture, const ViewTransform& view = {});

}  // namespace motu
