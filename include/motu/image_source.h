#pragma once
#include <filesystem>
#include <memory>

#include "motu/textures.h"

namespace motu {

/// An image file for `ImageTexture::source`, with the texels that `read_image` would give. It reads only the header,
/// and keeps nothing open. Throws `Error` if that is damaged or the image is too large.
/// Here and in `read_image`, a path such as "chair.usdz[wood.png]" leads into a package.
std::shared_ptr<const TileSource> open_image(const std::filesystem::path& path);

/// What a file's header says of how to use it.
struct ImageHints {
  std::optional<ImageTexture::Wrap> wrap_u, wrap_v;  ///< In a TIFF or OpenEXR file, as `maketx` writes them.
  std::optional<bool> is_srgb;                       ///< In a PNG or QOI file; false if it is linear.
  bool is_alpha_keyed = false;  ///< A PNG file's alpha comes from its palette or one clear colour, and not a channel.

  friend bool operator==(const ImageHints&, const ImageHints&) = default;
};
/// None unless `source` is from `open_image`.
ImageHints hints_of(const TileSource& source);

/// Whether some texel has an alpha other than 1. It decodes the image only if there is an alpha channel.
bool has_transparency(const TileSource& source);

}  // namespace motu
