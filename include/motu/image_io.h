#pragma once
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "motu/picture.h"
#include "motu/view_transform.h"

namespace motu {

/// Reads a whole image, keeping the file's texel type. An EXR with other primaries becomes Rec.709 floats.
/// Throws `Error` if it is damaged or too large, or holds a NaN.
Image read_image(const std::filesystem::path& path);

/// Whether `write_picture` knows the extension.
bool is_picture_format(const std::filesystem::path& path);

/// Whether the format keeps a picture's layers and metadata. The others keep its colours, and some its alpha.
bool holds_layers(const std::filesystem::path& path);

/// Whether the format keeps linear floats, where the others keep 8 bits for the screen.
bool holds_floats(const std::filesystem::path& path);

/// Throws `Error` unless `write_picture` knows the extension and can create the file. Leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// Writes `.exr` or `.pfm` (linear), or `.png`, `.jpg`, `.tga` or `.qoi` (through `view`). The file appears whole or
/// not at all.
void write_picture(const std::filesystem::path& path, const Picture& picture, const ViewTransform& view = {});

/// The colours of some whole rows, from `y0` to before `y1`, as in `Picture::rgba`.
using PictureRows = std::function<std::vector<float>(int y0, int y1)>;

/// As `write_picture`, for one that is too large to be held in floats. `outline` has the whole frame as its window,
/// Rec.709's primaries, and no colours or layers.
void write_picture(const std::filesystem::path& path, const Picture& outline, const PictureRows& rows,
                   const ViewTransform& view = {});

/// The bytes that `write_picture` would write. Only the extension of `name` counts.
std::string encode_picture(const std::filesystem::path& name, const Picture& picture, const ViewTransform& view = {});

/// The picture's window as a screen shows it: 8-bit RGB, over black. Nothing once `is_wanted`, which many threads ask,
/// has said no.
std::optional<Image> screen_pixels(const Picture& picture, const ViewTransform& view,
                                   const std::function<bool()>& is_wanted);

}  // namespace motu
