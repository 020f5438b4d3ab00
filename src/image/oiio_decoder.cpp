// Every format but PNG, through OpenImageIO.
#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <fmt/ranges.h>
#include <tiffio.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>

#include "image/decoder.h"
#include "image/primaries.h"
#include "motu/error.h"

namespace motu {
namespace {

using OIIO::TypeDesc;

constexpr double gif_texels_per_byte = 4096;

TypeDesc oiio_type(TexelType type) {
  constexpr TypeDesc types[] = {TypeDesc::UINT8, TypeDesc::UINT16, TypeDesc::HALF, TypeDesc::FLOAT};
  return types[static_cast<int>(type)];
}

TexelType texel_type(TypeDesc stored) {
  for (const TexelType type : {TexelType::u8, TexelType::u16, TexelType::f16})
    if (stored == oiio_type(type)) return type;
  return TexelType::f32;
}

/// The grey or colour channels of the first layer that has them, then its alpha.
std::vector<int> named_channels(const OIIO::ImageSpec& spec, const Location& where) {
  if (spec.nchannels == 1) return {0};
  std::vector<std::string> layers{""};
  for (const std::string& name : spec.channelnames) layers.push_back(name.substr(0, name.rfind('.') + 1));
  for (const std::string& layer : layers) {
    const auto find = [&](const char* name) { return spec.channelindex(layer + name); };
    std::vector<int> channels{find("R"), find("G"), find("B")};
    if (std::ranges::min(channels) < 0) channels = {find("Y")};
    if (channels[0] < 0) continue;
    if (find("A") >= 0) channels.push_back(find("A"));
    return channels;
  }
  throw Error(where, "the image's channels are {}; expected R, G and B, or Y, or a single channel",
              fmt::join(spec.channelnames, ", "));
}

std::vector<int> leading_channels(const OIIO::ImageSpec& spec) {
  std::vector<int> channels(std::min(spec.nchannels, 4));
  std::iota(channels.begin(), channels.end(), 0);
  return channels;
}

Chromaticities chromaticities_of(const OIIO::ImageSpec& spec, const Location& where) {
  std::array<float, 8> stated;
  if (!spec.getattribute("chromaticities", TypeDesc(TypeDesc::FLOAT, 8), stated.data())) return rec709;
  Chromaticities space;
  std::ranges::copy(stated, space.begin());
  if (!std::isnormal(xyz_from_rgb(space).determinant()))
    throw Error(where, "the image's chromaticities are {}; expected three distinct primaries and a white",
                fmt::join(stated, " "));
  return space;
}

/// From "wrapmodes", which is one name, or that for u, a comma, and that for v.
ImageHints wraps_of(const OIIO::ImageSpec& spec) {
  const auto named = [](std::string_view name) -> std::optional<ImageTexture::Wrap> {
    if (name == "periodic") return ImageTexture::Wrap::repeat;
    if (name == "clamp") return ImageTexture::Wrap::clamp;
    if (name == "mirror") return ImageTexture::Wrap::mirror;
    if (name == "black") return ImageTexture::Wrap::black;
    return {};
  };
  const std::string modes = spec.get_string_attribute("wrapmodes");
  const std::size_t comma = modes.find(',');
  return {named(modes.substr(0, comma)), named(modes.substr(comma + 1))};
}

/// Remembers how far reading has got.
class WatchedFile final : public OIIO::Filesystem::IOFile {
 public:
  explicit WatchedFile(const std::filesystem::path& path) : IOFile(path.string(), Read) {}

  std::size_t read(void* to, std::size_t bytes) override {
    last_pread_ = -1;
    return IOFile::read(to, bytes);
  }
  std::size_t pread(void* to, std::size_t bytes, std::int64_t offset) override {
    last_pread_ = offset;
    return IOFile::pread(to, bytes, offset);
  }
  /// libjpeg reads from the handle itself.
  std::uint64_t offset(bool by_handle) const {
    const std::int64_t place = last_pread_ < 0 || by_handle ? std::ftell(handle()) : last_pread_.load();
    return std::min<std::uint64_t>(place, size());
  }

 private:
  std::atomic<std::int64_t> last_pread_ = -1;
};

class OiioDecoder final : public Decoder {
 public:
  OiioDecoder(ImageFile file, const std::string& format) : file_(std::move(file)) {
    const std::filesystem::path& path = file_.path;
    const Location where{path.string()};
    if (file_.packaged) {
      proxy_ = std::make_unique<OIIO::Filesystem::IOMemReader>(file_.packaged->data(), file_.packaged->size());
    } else {
      proxy_ = std::make_unique<WatchedFile>(path);
    }
    if (!proxy_->opened()) throw Error(where, "cannot read the image: {}", proxy_->error());
    // Merely opening a GIF clears a canvas of the size that it claims.
    if (std::uint16_t sides[2]; format == "gif" && proxy_->pread(sides, sizeof sides, 6) == sizeof sides)
      check_size(file_, sides[0], sides[1], gif_texels_per_byte);
    OIIO::ImageSpec wishes;
    wishes.attribute("oiio:UnassociatedAlpha", 1);
    input_ = OIIO::ImageInput::create(format);
    if (!input_) throw_damaged(path, 0, OIIO::geterror());
    input_->set_ioproxy(proxy_.get());
    if (OIIO::ImageSpec found; !input_->open(path.string(), found, wishes))
      throw_damaged(path, offset(is("jpeg")), input_->geterror());
    input_->threads(1);

    const OIIO::ImageSpec& spec = input_->spec();
    check_shape(spec, where);
    channels_ = is("openexr") ? named_channels(spec, where) : leading_channels(spec);
    stored_type_ = texel_type(spec.channelformat(channels_[0]));
    space_ = chromaticities_of(spec, where);
    shape = to_rec709({0, 0, static_cast<int>(channels_.size()), stored_type_}, space_);
    hints = wraps_of(spec);
    shape.width = spec.width;
    shape.height = spec.height;
    // A strip is a whole number of the file's own chunks, so that none is decoded twice.
    strip_rows_ = spec.tile_width > 0                                  ? std::max(spec.tile_height, 1)
                  : spec.decode_compression_metadata().first == "dwab" ? 256
                                                                       : 32;
    if (const int size = spec.tile_width; TileSource::is_tile_size(size) && has_all_levels(size)) tile_size = size;
  }

  void read_strips(const std::function<void(const Image&)>& use) override {
    for (int top = 0; top < shape.height; top += std::min(strip_rows_, shape.height))
      use(read_tile(0, {0, top, shape.width, top + std::min(strip_rows_, shape.height - top)}));
  }

  Image read_tile(int level, const PixelBox& box) override {
    // Tiles at a level's edge are read from the current level, whichever the call names.
    if (!input_->seek_subimage(0, level)) throw_damaged(file_.path, offset(false), input_->geterror());
    const OIIO::ImageSpec spec = input_->spec_dimensions(0, level);
    const TypeDesc type = oiio_type(stored_type_);
    const auto [first, last] = std::ranges::minmax(channels_);
    const std::size_t count = std::size_t{1} * box.width() * box.height(), size = type.size();
    const std::size_t stride = (last + 1 - first) * size;
    // Not cleared, so that a short file with a large header fails before it costs memory.
    const auto stored = std::make_unique_for_overwrite<std::byte[]>(count * stride);
    const int x = spec.x + box.x0, y = spec.y + box.y0;
    const bool read = spec.tile_width > 0 ? input_->read_tiles(0, level, x, x + box.width(), y, y + box.height(),
                                                               spec.z, spec.z + 1, first, last + 1, type, stored.get())
                                          : input_->read_scanlines(0, level, y, y + box.height(), spec.z, first,
                                                                   last + 1, type, stored.get());
    // A truncated JPEG is "read", with grey for what is missing, but leaves a message.
    if (!read || input_->has_error()) throw_damaged(file_.path, offset(is("jpeg")), input_->geterror());

    Image image{box.width(), box.height(), shape.channels, stored_type_};
    if (stride == channels_.size() * size && std::ranges::is_sorted(channels_)) {
      image.texels.assign(stored.get(), stored.get() + count * stride);
    } else {
      image.texels.resize(count * channels_.size() * size);
      for (std::size_t texel = 0, to = 0; texel < count; ++texel)
        for (const int channel : channels_)
          std::memcpy(&image.texels[size * to++], &stored[texel * stride + (channel - first) * size], size);
    }
    return to_rec709(std::move(image), space_);
  }

 private:
  bool is(std::string_view format) const { return input_->format_name() == format; }

  std::uint64_t offset(bool by_handle) const {
    return file_.packaged ? proxy_->tell() : static_cast<const WatchedFile&>(*proxy_).offset(by_handle);
  }

  void check_shape(const OIIO::ImageSpec& spec, const Location& where) const {
    if (spec.deep || spec.depth != 1 || spec.nchannels < 1)
      throw Error(where, "the image is deep, a volume or without channels; expected a flat picture");
    // These are given memory for the whole picture before any of it is read.
    check_size(file_, spec.width, spec.height, is("pnm") ? 8 : is("targa") ? 64 : is("jpeg") ? 1024 : HUGE_VAL);
    if (spec.tile_width > 0) check_size(file_, spec.tile_width, spec.tile_height, HUGE_VAL);
    // A photograph's orientation tag is ignored, as in pbrt. In a Radiance file it is the order of the rows.
    if (is("hdr") && spec.get_int_attribute("Orientation", 1) != 1)
      throw Error(where, "the image is stored flipped or turned; expected the usual order, \"-Y height +X width\"");
  }

  bool has_all_levels(int size) {
    bool all = true;
    for (int level = 0; all && std::max(shape.width, shape.height) >> level > 0; ++level) {
      const OIIO::ImageSpec spec = input_->spec_dimensions(0, level);
      all = spec.width == std::max(shape.width >> level, 1) && spec.height == std::max(shape.height >> level, 1) &&
            spec.tile_width == size && spec.tile_height == size && spec.nchannels > std::ranges::max(channels_);
    }
    input_->geterror();  // A missing level is not damage.
    return all;
  }

  ImageFile file_;
  std::unique_ptr<OIIO::Filesystem::IOProxy> proxy_;
  std::unique_ptr<OIIO::ImageInput> input_;
  std::vector<int> channels_;
  TexelType stored_type_{};
  Chromaticities space_{};
  int strip_rows_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_other_format(ImageFile file, const std::string& format) {
  // OpenImageIO lets libtiff print when it reads through a proxy. The reads still fail.
  static std::once_flag quiet;
  std::call_once(quiet, [] {
    TIFFSetErrorHandler(nullptr);
    TIFFSetWarningHandler(nullptr);
  });
  return std::make_unique<OiioDecoder>(std::move(file), format);
}

}  // namespace motu
