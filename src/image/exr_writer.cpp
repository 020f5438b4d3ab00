#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfDoubleAttribute.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfIO.h>
#include <OpenEXR/ImfOutputFile.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfThreading.h>
#include <nlohmann/json.hpp>
#include <tbb/global_control.h>

#include <cstring>
#include <exception>

#include "image/encoders.h"
#include "image/exr.h"
#include "image/exr_primaries.h"

namespace motu {
namespace {

/// JSON that gives each name its ids. That way round, a million pebbles spell their name once.
std::string manifest_of(const Layer& layer) {
  std::map<std::string, std::vector<std::uint32_t>> ids;
  for (const auto& [id, name] : layer.names) ids[name].push_back(id);
  return nlohmann::json(ids).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

template <class T>
Imf::TypedAttribute<T> attribute_of(const T& value) {
  return {value};
}

Imf::M44fAttribute attribute_of(const Matrix4f& numbers) {
  Imath::M44f matrix;
  std::memcpy(matrix.x, numbers.data(), sizeof numbers);
  return {matrix};
}

Imf::Header header_of(const Picture& picture) {
  const PixelBox& box = picture.window;
  Imf::Header header(picture.width, picture.height, {{box.x0, box.y0}, {box.x1 - 1, box.y1 - 1}});
  header.insert("Software", Imf::StringAttribute("motu"));
  const Primaries primaries = exr_primaries_of(picture);
  const auto point = [&xy = chromaticities_of(primaries)](int i) { return Imath::V2f(Imath::V2d(xy[i], xy[i + 1])); };
  Imf::addChromaticities(header, {point(0), point(2), point(4), point(6)});
  constexpr std::array ids{"lin_rec709_scene", "lin_p3d65_scene", "lin_rec2020_scene", "lin_ap0_scene"};
  Imf::addColorInteropID(header, picture.is_diagram ? "data" : ids[static_cast<std::size_t>(primaries)]);
  for (const auto& entry : picture.metadata) {
    if (entry.first == "pixelAspectRatio") {
      header.pixelAspectRatio() = static_cast<float>(std::get<double>(entry.second));
    } else {
      std::visit([&](const auto& value) { header.insert(entry.first, attribute_of(value)); }, entry.second);
    }
  }
  for (const auto& [aov, layer] : picture.layers)
    if (has_names(aov)) header.insert(manifest_attribute(aov), Imf::StringAttribute(manifest_of(layer)));
  return header;
}

/// Keeps a failure for later: OpenEXR writes its table of rows in a destructor, which would swallow it.
class ExrOutput final : public Imf::OStream {
 public:
  explicit ExrOutput(const WriteAt& write) : OStream("the picture"), write_(write) {}

  void write(const char* bytes, int count) override {
    try {
      if (!failure_) write_(offset_, {bytes, static_cast<std::size_t>(count)});
    } catch (...) {
      failure_ = std::current_exception();
    }
    offset_ += count;
  }
  std::uint64_t tellp() override { return offset_; }
  void seekp(std::uint64_t offset) override { offset_ = offset; }
  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const WriteAt& write_;
  std::uint64_t offset_ = 0;
  std::exception_ptr failure_;
};

Imf::PixelType type_of(const ExrChannel& channel) { return channel.is_float ? Imf::FLOAT : Imf::UINT; }

/// The next ones, which `channels` hold over `box`.
void add_rows(std::span<const ExrChannel> channels, const PixelBox& box, Imf::OutputFile& file) {
  const Imath::Box2i window{{box.x0, box.y0}, {box.x1 - 1, box.y1 - 1}};
  Imf::FrameBuffer frame;
  for (const ExrChannel& channel : channels)
    frame.insert(channel.name, Imf::Slice::Make(type_of(channel), channel.first, window, channel.stride));
  file.setFrameBuffer(frame);
  file.writePixels(box.height());
}

void write_rows(Imf::Header header, std::span<const ExrChannel> channels, ExrPacking packing, const WriteAt& write,
                const std::function<void(Imf::OutputFile&)>& add_all_rows) {
  for (const ExrChannel& channel : channels) header.channels().insert(channel.name, Imf::Channel(type_of(channel)));
  header.compression() = packing == ExrPacking::zip ? Imf::ZIP_COMPRESSION : Imf::NO_COMPRESSION;
  // OpenEXR works in one pool for the whole process, or with no threads on the caller's.
  const auto threads = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  if (packing == ExrPacking::zip) Imf::setGlobalThreadCount(threads > 1 ? static_cast<int>(threads) : 0);
  ExrOutput output(write);
  {
    // Complete only once it is destroyed.
    Imf::OutputFile file(output, header, packing == ExrPacking::zip ? Imf::globalThreadCount() : 0);
    add_all_rows(file);
  }
  output.throw_if_failed();
}

}  // namespace

std::vector<std::string> exr_channel_names(Aov aov) {
  switch (aov) {
    case Aov::albedo:
      return {"albedo.R", "albedo.G", "albedo.B"};
    case Aov::normal:
      return {"N.X", "N.Y", "N.Z"};
    case Aov::position:
      return {"P.X", "P.Y", "P.Z"};
    case Aov::depth:
      return {"Z"};
    default:
      return {std::string(name_of(aov))};
  }
}

std::string manifest_attribute(Aov aov) { return "motu/manifest/" + std::string(name_of(aov)); }

std::vector<ExrChannel> exr_channels(const Picture& picture) {
  std::vector<ExrChannel> channels;
  const auto add = [&]<class T>(const std::vector<std::string>& names, const std::vector<T>& values) {
    for (std::size_t channel = 0; channel < names.size() && !values.empty(); ++channel)
      channels.push_back({names[channel], std::is_floating_point_v<T>, &values[channel], names.size() * sizeof(T)});
  };
  add({"R", "G", "B", "A"}, picture.rgba);
  add({"noisy.R", "noisy.G", "noisy.B", "noisy.A"}, picture.noisy);
  for (const auto& [aov, layer] : picture.layers) {
    if (is_id(aov)) {
      add(exr_channel_names(aov), layer.ids);
    } else {
      add(exr_channel_names(aov), layer.values);
    }
  }
  return channels;
}

void write_exr(const Picture& picture, std::span<const ExrChannel> more, ExrPacking packing, const WriteAt& write) {
  std::optional<Picture> converted;
  if (const Primaries primaries = exr_primaries_of(picture); primaries != Primaries::rec709)
    convert_colors(converted.emplace(picture), Primaries::rec709, primaries);
  std::vector<ExrChannel> channels = exr_channels(converted ? *converted : picture);
  channels.insert(channels.end(), more.begin(), more.end());
  write_rows(header_of(picture), channels, packing, write,
             [&](Imf::OutputFile& file) { add_rows(channels, picture.window, file); });
}

void write_exr(const Picture& outline, const PictureRows& rows, int strip_rows, const WriteAt& write) {
  Picture strip{.rgba = std::vector<float>(4)};
  write_rows(header_of(outline), exr_channels(strip), ExrPacking::zip, write, [&](Imf::OutputFile& file) {
    for (int y = 0; y < outline.height; y += strip_rows) {
      const PixelBox box{0, y, outline.width, std::min(y + strip_rows, outline.height)};
      strip.rgba = rows(box.y0, box.y1);
      add_rows(exr_channels(strip), box, file);
    }
  });
}

std::string encode_exr(const Picture& picture) {
  std::string file;
  write_exr(picture, {}, ExrPacking::zip,
            [&](std::uint64_t offset, std::string_view bytes) { file.replace(offset, bytes.size(), bytes); });
  return file;
}

}  // namespace motu
