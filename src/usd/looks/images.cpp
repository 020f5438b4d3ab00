// What the texture nodes of USD and of MaterialX have in common.
#include <pxr/usd/usdShade/udimUtils.h>

#include "motu/image_source.h"
#include "usd/looks/shaders.h"

namespace motu::usd::looks {
namespace {

using Source = std::shared_ptr<const TileSource>;

Encoding encoding_of(const TileSource& source, const std::optional<ColorSpace>& space) {
  if (space) return space->encoding;
  // Grey images are data, though paint programs mark them as sRGB too.
  const bool is_srgb = source.channels >= 3 && hints_of(source).is_srgb.value_or(source.type == TexelType::u8);
  return {is_srgb ? Encoding::Curve::srgb : Encoding::Curve::linear};
}

bool has_alpha(const Source& source) { return source && source->channels % 2 == 0; }

Signal add_image(TextureGraph& graph, const Source& source, ImageTexture texture, const ImageReading& reading) {
  const bool is_alpha = texture.channel == ImageTexture::Channel::alpha;
  texture.source = source;
  texture.nearest = reading.nearest;
  if (!is_alpha) texture.encoding = encoding_of(*source, reading.space);
  return graph.add(texture, {.is_grey = is_alpha || source->channels < 3, .uv_set = reading.coordinates.uv_set});
}

Value read_single_image(const Source& source, const ImageReading& reading, TextureGraph& graph) {
  constexpr auto black = ImageTexture::Wrap::black;
  const ImageHints own = hints_of(*source);
  const auto wrap_u = reading.wrap_u.value_or(own.wrap_u.value_or(black));
  const auto wrap_v = reading.wrap_v.value_or(own.wrap_v.value_or(black));
  ImageTexture texture{.mapping = reading.coordinates.mapping(), .wrap = wrap_u};
  if (wrap_v != wrap_u) texture.wrap_v = wrap_v;
  Value value{add_image(graph, source, texture, reading)};
  texture.channel = ImageTexture::Channel::alpha;
  // A black border is transparent.
  if (has_alpha(source) || wrap_u == black || wrap_v == black) value.alpha = add_image(graph, source, texture, reading);
  return value;
}

Signal read_tiles(const std::vector<Source>& sources, ImageTexture::Channel channel, const Signal& outside,
                  const ImageReading& reading, TextureGraph& graph) {
  UdimTexture set{.fallback = outside.offset, .mapping = reading.coordinates.mapping()};
  const ImageTexture tile{.wrap = ImageTexture::Wrap::clamp, .channel = channel};
  bool is_grey = outside.is_grey();
  for (const Source& source : sources) {
    set.tiles.push_back(source ? add_image(graph, source, tile, reading).texture : TextureId::none);
    is_grey = is_grey && (!source || graph.facts(set.tiles.back()).is_grey);
  }
  return graph.add(std::move(set), {.is_grey = is_grey, .uv_set = reading.coordinates.uv_set});
}

}  // namespace

Output read_image_node(const Shader& shader, const ImageReading& reading) {
  Network& network = shader.network;
  Value value;
  if (pxr::UsdShadeUdimUtils::IsUdimIdentifier(reading.file)) {
    const std::vector<Source> tiles = network.files.tiles(reading.file, network.findings, shader.where());
    if (tiles.empty()) return {};
    // The change of primaries comes after the lookup, and must leave this as it is.
    const Signal outside = reading.outside.rgb.transformed(reading.space.value_or(ColorSpace{}).to_working.inverse());
    value.rgb = read_tiles(tiles, ImageTexture::Channel::color, outside, reading, network.graph);
    if (std::ranges::any_of(tiles, has_alpha) || !reading.outside.alpha.is(1))
      value.alpha = read_tiles(tiles, ImageTexture::Channel::alpha, reading.outside.alpha, reading, network.graph);
  } else if (const Source source = network.files.image(reading.file, network.findings, shader.where())) {
    value = read_single_image(source, reading, network.graph);
  } else {
    return {};
  }
  if (reading.space && !value.rgb.is_grey()) value.rgb = value.rgb.transformed(reading.space->to_working);
  return value;
}

std::optional<ImageTexture::Wrap> read_wrap(const Shader& shader, const char* name,
                                            std::optional<ImageTexture::Wrap> otherwise) {
  const std::string wrap = shader.text(name);
  if (wrap == "repeat" || wrap == "periodic") return ImageTexture::Wrap::repeat;
  if (wrap == "clamp") return ImageTexture::Wrap::clamp;
  if (wrap == "mirror") return ImageTexture::Wrap::mirror;
  if (wrap == "black" || wrap == "constant") return ImageTexture::Wrap::black;
  if (!wrap.empty() && wrap != "useMetadata")
    shader.report(
        Finding::fallback,
        fmt::format("the input {:?} is {:?}; expected a wrap such as clamp or mirror, so it takes its default", name,
                    wrap));
  return otherwise;
}

Value select_output(const Value& value, std::string_view output) {
  const std::size_t channel = output.size() == 1 ? std::string_view("rgba").find(output) : std::string_view::npos;
  if (channel == std::string_view::npos) return value;
  const Signal number = value.channel(static_cast<int>(channel));
  return {number, number};
}

}  // namespace motu::usd::looks
