#include "motu/image_source.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <tuple>
#include <utility>

#include "image/decoder.h"
#include "image/package.h"
#include "motu/error.h"
#include "motu/image_io.h"
#include "texture/open_files.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

using namespace std::string_view_literals;

constexpr std::pair<std::string_view, const char*> signatures[] = {
    {"\xff\xd8", "jpeg"}, {"v/1\1", "openexr"}, {"II*\0"sv, "tiff"}, {"MM\0*"sv, "tiff"},
    {"II+\0"sv, "tiff"},  {"MM\0+"sv, "tiff"},  {"#?", "hdr"},       {"P", "pnm"},
    {"BM", "bmp"},        {"GIF8", "gif"},      {"RIFF", "webp"},    {"8BPS", "psd"}};

std::string first_four_bytes(const fs::path& path) {
  const auto refuse = [&](const std::string& reason) {
    throw Error(Location{path.string()}, "cannot read the image: {}", reason);
  };
  if (std::error_code problem; !fs::is_regular_file(path, problem))
    refuse(problem ? problem.message() : "it is not a plain file");
  std::string magic(4, 0);
  if (std::ifstream file(path, std::ios::binary); file) {
    file.read(magic.data(), 4);
  } else {
    if (errno == EMFILE || errno == ENFILE) throw std::system_error(errno, std::generic_category(), path.string());
    refuse(std::generic_category().message(errno));
  }
  return magic;
}

std::unique_ptr<Decoder> open_decoder(const fs::path& path) {
  ImageFile file{path, read_packaged_file(path)};
  const std::string magic = file.packaged ? file.packaged->substr(0, 4) : first_four_bytes(path);
  if (magic == "Ptex")
    throw Error(Location{path.string()}, "this is a Ptex file; expected an image, or a Ptex texture for it");
  if (magic == "\x89PNG") return open_png(file);
  if (magic == "qoif") return open_qoi(file);
  std::string extension = path.extension().string();
  if (file.packaged) extension.erase(extension.find_last_not_of(']') + 1);
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension == ".tga") return open_other_format(std::move(file), "targa");  // It has no signature.
  // Left to itself, OpenImageIO would offer a damaged file to every library that it has, and some of those print.
  for (const auto& [start, format] : signatures)
    if (magic.starts_with(start)) return open_other_format(std::move(file), format);
  throw Error(Location{path.string()},
              "at byte 0: this is not an image; expected PNG, JPEG, OpenEXR, TIFF, HDR, PFM, PNM, TGA, QOI, BMP, GIF, "
              "PSD or WebP");
}

/// Shared by the whole process, and never destroyed, since a static scene may outlive any other static.
OpenFiles<Decoder>& open_files() {
  static auto& files = *new OpenFiles<Decoder>(24);
  return files;
}

class FileSource final : public TileSource {
 public:
  ImageHints hints;

  explicit FileSource(const fs::path& path) {
    file = path;
    const auto decoder = open_decoder(path);
    width = decoder->shape.width;
    height = decoder->shape.height;
    channels = decoder->shape.channels;
    type = decoder->shape.type;
    tile_size = decoder->tile_size;
    hints = decoder->hints;
  }
  ~FileSource() override { open_files().close(this); }
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;

  void read_strips(const std::function<void(const Image&)>& use) const override {
    open_files().use_once([&] { reopen()->read_strips(use); });
  }

  Image read_tile(int level, const PixelBox& box) const override {
    Image tile;
    open_files().borrow(
        this, [&] { return reopen(); }, [&](Decoder& decoder) { tile = decoder.read_tile(level, box); });
    return tile;
  }

 private:
  std::unique_ptr<Decoder> reopen() const {
    auto decoder = open_decoder(file);
    const Image& now = decoder->shape;
    if (std::tie(now.width, now.height, now.channels, now.type, decoder->tile_size) !=
        std::tie(width, height, channels, type, tile_size))
      throw Error(Location{file.string()}, "the image has changed since it was opened");
    return decoder;
  }
};

void refuse_nan(const fs::path& path, const Image& strip, int top) {
  if (strip.type != TexelType::f16 && strip.type != TexelType::f32) return;
  for (int y = 0; y < strip.height; ++y)
    for (int x = 0; x < strip.width; ++x)
      for (int c = 0; c < strip.channels; ++c)
        if (std::isnan(strip.value(x, y, c)))
          throw Error(Location{path.string()}, "the texel in column {} of row {} is NaN; expected a number", x,
                      top + y);
}

}  // namespace

std::unique_ptr<std::istream> ImageFile::stream() const {
  if (packaged) return std::make_unique<std::istringstream>(*packaged);
  return std::make_unique<std::ifstream>(path, std::ios::binary);
}

void throw_damaged(const fs::path& path, std::uint64_t offset, std::string_view cause) {
  // OpenImageIO's messages can run to many lines, of which the first has the cause.
  throw Error(Location{path.string()}, "near byte {}: the image is damaged or cut short{}{}", offset,
              cause.empty() ? "" : ": ", cause.substr(0, cause.find('\n')));
}

void check_size(const ImageFile& file, std::int64_t width, std::int64_t height, double texels_per_byte) {
  const fs::path& path = file.path;
  if (std::min(width, height) < 1 || std::max(width, height) > TileSource::max_side ||
      width * height > TileSource::max_texels)
    throw Error(Location{path.string()},
                "in the header at byte 0: the image is {}x{}; expected 1 to {} texels a side and at most {} in all",
                width, height, TileSource::max_side, TileSource::max_texels);
  if (const std::uint64_t bytes = file.size(); double(width * height) > double(bytes) * texels_per_byte)
    throw_damaged(path, bytes,
                  "the file is too short for " + std::to_string(width) + "x" + std::to_string(height) + " texels");
}

std::shared_ptr<const TileSource> open_image(const fs::path& path) { return std::make_shared<FileSource>(path); }

ImageHints hints_of(const TileSource& source) {
  const auto* const file = dynamic_cast<const FileSource*>(&source);
  return file ? file->hints : ImageHints{};
}

bool has_transparency(const TileSource& source) {
  if (source.channels % 2 == 1) return false;
  bool found = false;
  source.read_strips([&](const Image& strip) {
    for (int y = 0; y < strip.height && !found; ++y)
      for (int x = 0; x < strip.width; ++x) found = found || strip.value(x, y, strip.channels - 1) != 1;
  });
  return found;
}

Image read_image(const fs::path& path) {
  const auto decoder = open_decoder(path);
  Image image = decoder->shape;
  int top = 0;
  decoder->read_strips([&](const Image& strip) {
    // Only now, and only reserved, so that a short file with a large header fails before it costs memory.
    image.texels.reserve(std::size_t{1} * image.width * image.height * image.channels * bytes_of(image.type));
    refuse_nan(path, strip, std::exchange(top, top + strip.height));
    image.texels.insert(image.texels.end(), strip.texels.begin(), strip.texels.end());
  });
  return image;
}

}  // namespace motu
