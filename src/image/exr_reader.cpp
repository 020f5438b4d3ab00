#include <OpenEXR/IexBaseExc.h>
#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfDoubleAttribute.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfInputFile.h>
#include <OpenEXR/ImfIntAttribute.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfTestFile.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "image/exr.h"
#include "image/exr_primaries.h"
#include "motu/error.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

/// What `write_exr` adds by itself is left out.
Metadata metadata_in(const Imf::Header& header) {
  Metadata metadata;
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    const Imf::Attribute* attribute = &entry.attribute();
    if (const auto* whole = dynamic_cast<const Imf::IntAttribute*>(attribute)) metadata[entry.name()] = whole->value();
    if (const auto* real = dynamic_cast<const Imf::DoubleAttribute*>(attribute)) metadata[entry.name()] = real->value();
    if (const auto* text = dynamic_cast<const Imf::StringAttribute*>(attribute)) metadata[entry.name()] = text->value();
    if (const auto* matrix = dynamic_cast<const Imf::M44fAttribute*>(attribute)) {
      Matrix4f numbers;
      std::memcpy(numbers.data(), matrix->value().x, sizeof numbers);
      metadata[entry.name()] = numbers;
    }
  }
  for (const char* name : {"Software", "colorInteropID", "type", "name", "chunkCount", "version"}) metadata.erase(name);
  for (const Aov aov : {Aov::geometry, Aov::instance}) metadata.erase(manifest_attribute(aov));
  if (header.pixelAspectRatio() != 1) metadata["pixelAspectRatio"] = double{header.pixelAspectRatio()};
  return metadata;
}

std::map<std::uint32_t, std::string> names_in(const Imf::Header& header, Aov aov) {
  std::map<std::uint32_t, std::string> names;
  if (!has_names(aov)) return names;
  const auto* manifest = header.findTypedAttribute<Imf::StringAttribute>(manifest_attribute(aov));
  if (!manifest) return names;
  using Manifest = std::map<std::string, std::vector<std::uint32_t>>;
  for (const auto& [name, ids] : nlohmann::json::parse(manifest->value()).get<Manifest>())
    for (const std::uint32_t id : ids) names[id] = name;
  return names;
}

void check_windows(const Imf::Header& header, const fs::path& path) {
  const Imath::Box2i &frame = header.displayWindow(), &data = header.dataWindow();
  constexpr int reach = 2 * TileSource::max_side;  // With overscan.
  const auto is_sound = [](const Imath::Box2i& box) {
    return std::min(box.min.x, box.min.y) >= -reach && std::max(box.max.x, box.max.y) < reach && !box.isEmpty() &&
           std::int64_t{box.size().x + 1} * (box.size().y + 1) <= TileSource::max_texels;
  };
  if (frame.min != Imath::V2i(0, 0) || !is_sound(frame) || !is_sound(data))
    throw Error(Location{path.string()}, "its display or data window is none that motu renders");
}

template <class Action>
auto unless_damaged(const fs::path& path, const Action& action) {
  try {
    return action();
  } catch (const Iex::BaseExc& error) {
    throw Error(Location{path.string()}, "this file is damaged: {}", error.what());
  } catch (const nlohmann::json::exception&) {
    throw Error(Location{path.string()}, "this file is damaged: the names of its ids cannot be read");
  }
}

}  // namespace

struct ExrReader::File : Imf::InputFile {
  /// Without a handler, OpenEXR also prints what it throws.
  explicit File(const fs::path& path)
      : InputFile(path.c_str(), Imf::ContextInitializer().setErrorHandler([](auto, auto, const char*) {})) {}
};

ExrReader::ExrReader(const fs::path& path) : path_(path) {
  if (access(path.c_str(), R_OK) != 0)
    throw Error(Location{path.string()}, "cannot read this file: {}", std::strerror(errno));
  if (!is_exr_file(path)) throw Error(Location{path.string()}, "this is not an EXR file");
  file_ = unless_damaged(path, [&] { return std::make_unique<File>(path); });
  const Imf::Header& header = unless_damaged(path, [&] { return std::cref(file_->header()); });
  check_windows(header, path);
  const Imath::Box2i& data = header.dataWindow();
  outline_ = {.width = header.displayWindow().max.x + 1,
              .height = header.displayWindow().max.y + 1,
              .window = {data.min.x, data.min.y, data.max.x + 1, data.max.y + 1},
              .metadata = metadata_in(header),
              .is_diagram = Imf::hasColorInteropID(header) && Imf::colorInteropID(header) == "data"};
  for (std::size_t i = 0; i < aov_names.size(); ++i) {
    const auto aov = static_cast<Aov>(i);
    if (std::ranges::all_of(exr_channel_names(aov), [&](const std::string& name) { return has_channel(name); }))
      outline_.layers[aov];
  }
}

ExrReader::~ExrReader() = default;

bool is_exr_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && Imf::isOpenExrFile(path.c_str());
}

bool ExrReader::has_channel(const std::string& name) const { return file_->header().channels().findChannel(name); }

Picture ExrReader::read(std::span<const ExrChannel> more) {
  Picture picture = outline_;
  const PixelBox& window = picture.window;
  const std::size_t pixels = static_cast<std::size_t>(window.width()) * window.height();
  picture.rgba.resize(4 * pixels);
  if (has_channel("noisy.R")) picture.noisy.resize(4 * pixels);
  for (auto& [aov, layer] : picture.layers) {
    if (is_id(aov)) {
      layer.ids.resize(pixels);
    } else {
      layer.values.resize(pixels * channel_count(aov));
    }
  }
  std::vector<ExrChannel> channels = exr_channels(picture);
  channels.insert(channels.end(), more.begin(), more.end());

  unless_damaged(path_, [&] {
    const Imf::Header& header = file_->header();
    Imf::FrameBuffer frame;
    for (const auto& [name, is_float, first, stride] : channels) {
      if (!has_channel(name)) throw Error(Location{path_.string()}, "this file has no channel {}", name);
      frame.insert(name, Imf::Slice::Make(is_float ? Imf::FLOAT : Imf::UINT, first, header.dataWindow(), stride));
    }
    file_->setFrameBuffer(frame);
    file_->readPixels(window.y0, window.y1 - 1);
    for (auto& [aov, layer] : picture.layers) layer.names = names_in(header, aov);
  });
  convert_colors(picture, exr_primaries_of(picture), Primaries::rec709);
  return picture;
}

}  // namespace motu
