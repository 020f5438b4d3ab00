// An open image file. Damage throws `Error`, with the byte offset that reading had reached.
#pragma once
#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "motu/image_source.h"

namespace motu {

class Decoder {
 public:
  Image shape;        ///< Without texels.
  int tile_size = 0;  ///< As in `TileSource`, whose calls these are.
  ImageHints hints;

  virtual ~Decoder() = default;
  /// Only once.
  virtual void read_strips(const std::function<void(const Image&)>& use) = 0;
  virtual Image read_tile(int level, const PixelBox& box) = 0;
};

struct ImageFile {
  std::filesystem::path path;
  std::optional<std::string> packaged;  ///< Its bytes, if it lies within a package.

  std::uint64_t size() const { return packaged ? packaged->size() : std::filesystem::file_size(path); }
  std::unique_ptr<std::istream> stream() const;
};

/// Through OpenImageIO, libpng would print its errors.
std::unique_ptr<Decoder> open_png(const ImageFile& file);
std::unique_ptr<Decoder> open_qoi(const ImageFile& file);
/// `format` is OpenImageIO's name for it.
std::unique_ptr<Decoder> open_other_format(ImageFile file, const std::string& format);

[[noreturn]] void throw_damaged(const std::filesystem::path& path, std::uint64_t offset, std::string_view cause);
/// `texels_per_byte` is the most that the format can pack, so that a short file cannot claim a huge picture.
void check_size(const ImageFile& file, std::int64_t width, std::int64_t height, double texels_per_byte);

}  // namespace motu
