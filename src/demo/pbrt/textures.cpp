#include "demo/pbrt/textures.h"

#include <algorithm>

#include "demo/pbrt/words.h"
#include "motu/error.h"
#include "texture/operands.h"

namespace motu::pbrt_out {
namespace {

std::string mapping_parameters(const UvMapping& mapping, const Layout& layout) {
  layout.require(mapping.shear == Vec2f{0, 0}, "turned or sheared uvs");
  return parameter("float uscale", mapping.scale.x) + parameter("float vscale", mapping.scale.y) +
         parameter("float udelta", mapping.offset.x) + parameter("float vdelta", mapping.offset.y);
}

Rgb grey(float value) { return {value, value, value}; }

std::shared_ptr<const Image> read_whole(const TileSource& source) {
  auto image = std::make_shared<Image>(Image{source.width, source.height, source.channels, source.type});
  source.read_strips(
      [&](const Image& strip) { image->texels.insert(image->texels.end(), strip.texels.begin(), strip.texels.end()); });
  return image;
}

Rgb texel(const ImageTexture& texture, const Image& image, int x, int y) {
  Rgb color = linear_color(image, texture.encoding, x, y);
  if (texture.channel == ImageTexture::Channel::average) color = grey((color.x + color.y + color.z) / 3);
  if (texture.channel == ImageTexture::Channel::luminance) color = grey(luminance(color));
  if (texture.channel == ImageTexture::Channel::luma)
    color = grey(texture.encoding.to_linear(luminance(linear_color(image, {}, x, y))));
  const float alpha = image.channels % 2 == 0 ? image.value(x, y, image.channels - 1) : 1;
  if (texture.channel == ImageTexture::Channel::alpha) color = grey(alpha);
  if (texture.channel == ImageTexture::Channel::encoded_alpha) color = grey(texture.encoding.to_linear(alpha));
  if (texture.channel >= ImageTexture::Channel::red)
    color = grey(color[static_cast<int>(texture.channel) - static_cast<int>(ImageTexture::Channel::red)]);
  color *= texture.scale;
  for (int c = 0; texture.invert && c < 3; ++c) color[c] = std::max(0.f, 1 - color[c]);
  return color;
}

}  // namespace

Textures::Entry& Textures::entry(TextureId id) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= entries_.size())
    throw Error("there is no texture {}; {} have been added", static_cast<int>(id), entries_.size());
  return entries_[index];
}

TextureId Textures::add(const Texture& texture) {
  for_each_operand(texture, [&](TextureId id) { entry(id); });
  Texture kept = texture;
  if (const auto* image = std::get_if<ImageTexture>(&kept); image && !image->image && !image->source)
    throw Error("an image texture has no image");
  if (auto* ptex = std::get_if<PtexTexture>(&kept)) write_ptex(*ptex);
  entries_.push_back({std::move(kept)});
  return static_cast<TextureId>(entries_.size() - 1);
}

void Textures::write_ptex(PtexTexture& texture) {
  if (!texture.contents) {
    texture.file = std::filesystem::absolute(texture.file);
    return;
  }
  const std::filesystem::path file = texture.file.lexically_normal();
  if (file.is_absolute() || file.extension() != ".ptx" || *file.begin() == "..")
    throw Error("a Ptex file in memory is called {:?}; expected a .ptx within the scene's folder", file.string());
  if (const auto known = ptex_files_.find(file); known == ptex_files_.end()) {
    create_folder((layout_.folder / file).parent_path());
    write_bytes(layout_.folder / file, *texture.contents);
    ptex_files_.emplace(file, texture.contents);
  } else if (known->second.lock() != texture.contents) {
    throw Error("two Ptex files in memory are called {:?}; expected a name for each", file.string());
  }
  texture.contents.reset();
}

std::string Textures::number(std::string_view name, const FloatInput& input) {
  return input_parameter(name, {grey(input.value), input.texture}, scalars);
}

std::string Textures::input_parameter(std::string_view name, const ColorInput& input, Kind kind) {
  if (input.texture == TextureId::none)
    return kind == colors ? parameter(fmt::format("rgb {}", name), input.value)
                          : parameter(fmt::format("float {}", name), input.value.x);
  const std::string texture = fmt::format("{}-{}", kind == colors ? "color" : "value", static_cast<int>(input.texture));
  if (Entry& found = entry(input.texture); !found.is_defined[kind]) {
    definitions_.print("Texture \"{}\" \"{}\" {}\n", texture, kind == colors ? "spectrum" : "float",
                       std::visit([&](const auto& t) { return describe(t, kind); }, found.texture));
    found.is_defined[kind] = true;
  }
  return fmt::format(R"( "texture {}" "{}")", name, texture);
}

std::string Textures::ptex_directive(TextureId id, std::string_view name) {
  const auto* const ptex = std::get_if<PtexTexture>(&entry(id).texture);
  return ptex ? fmt::format("Texture \"{}\" \"spectrum\" {}\n", name, describe(*ptex, colors)) : "";
}

std::string Textures::image_file(TextureId id) {
  const auto* const image = std::get_if<ImageTexture>(&entry(id).texture);
  layout_.require(image && image->mapping == UvMapping{} && image->layout == ImageTexture::Layout::uv,
                  "normal map but an image over the plain uvs");
  return write_image(*image, colors);
}

/// Decoding, the choice of channel, scale and inversion go into the texels, since the dialects differ in all of them.
std::string Textures::write_image(const ImageTexture& texture, Kind kind) {
  const std::string part = fmt::format("texture-{}.pfm", image_count_++);
  const std::shared_ptr<const Image> image = texture.image ? texture.image : read_whole(*texture.source);
  write_pfm(layout_.path_of(part), image->width, image->height, [&](int x, int y) {
    const Rgb color = texel(texture, *image, x, y);
    return kind == colors ? color : grey(color.x);
  });
  return layout_.quoted(part);
}

std::string Textures::refuse(std::string_view feature) const {
  layout_.require(false, feature);
  return {};
}

std::string Textures::describe(const ImageTexture& texture, Kind kind) {
  layout_.require(!(layout_.v3() && texture.nearest), "image texture without interpolation");
  layout_.require(texture.layout == ImageTexture::Layout::uv, "image of values on faces");
  layout_.require(texture.wrap != ImageTexture::Wrap::mirror && texture.wrap_v.value_or(texture.wrap) == texture.wrap,
                  "mirrored image, nor one that wraps differently along u and v");
  layout_.require(!(layout_.v3() && texture.wrap == ImageTexture::Wrap::octahedral), "octahedral wrap");
  constexpr std::array wraps{"repeat", "clamp", "black", "", "octahedralsphere"};
  return fmt::format(R"("imagemap" "string filename" {} "string wrap" "{}"{}{})", write_image(texture, kind),
                     wraps.at(static_cast<int>(texture.wrap)), texture.nearest ? R"( "string filter" "point")" : "",
                     mapping_parameters(texture.mapping, layout_));
}

std::string Textures::describe(const PtexTexture& texture, Kind kind) {
  std::string text = fmt::format(R"("ptex" "string filename" [ {:?} ])", texture.file.string());
  layout_.require(!texture.channel && (!texture.average || kind == scalars), "choice of Ptex channels");
  const auto [curve, gamma] = texture.encoding;
  if (layout_.v3()) {
    layout_.require(curve != Encoding::Curve::srgb && texture.scale == 1, "Ptex that is scaled or in sRGB");
    return text + parameter("float gamma", curve == Encoding::Curve::gamma ? gamma : 1);
  }
  text += curve == Encoding::Curve::gamma  ? fmt::format(R"( "string encoding" "gamma {}")", gamma)
          : curve == Encoding::Curve::srgb ? R"( "string encoding" "sRGB")"
                                           : R"( "string encoding" "linear")";
  return texture.scale == 1 ? text : text + parameter("float scale", texture.scale);
}

std::string Textures::describe(const ProductTexture& texture, Kind kind) {
  std::string text = R"("scale")";
  if (layout_.v3()) {
    text += input_parameter("tex1", texture.a, kind);
    return text + input_parameter("tex2", texture.b, kind);
  }
  const auto is_number = [&](const ColorInput& input) {
    return kind == scalars || (input.texture == TextureId::none && input.value == grey(input.value.x));
  };
  layout_.require(is_number(texture.a) || is_number(texture.b), "product of two colours");
  const bool swapped = !is_number(texture.b);
  text += input_parameter("tex", swapped ? texture.b : texture.a, kind);
  return text + input_parameter("scale", swapped ? texture.a : texture.b, scalars);
}

std::string Textures::describe(const MixTexture& texture, Kind kind) {
  std::string text = R"("mix")" + input_parameter("tex1", texture.a, kind);
  text += input_parameter("tex2", texture.b, kind);
  return text + number("amount", texture.amount);
}

std::string Textures::describe(const CheckerTexture& texture, Kind kind) {
  std::string text = R"("checkerboard")" + input_parameter("tex1", texture.even, kind);
  text += input_parameter("tex2", texture.odd, kind);
  return text + mapping_parameters(texture.mapping, layout_);
}

std::string Textures::describe(const BilinearTexture& texture, Kind kind) {
  layout_.require(!texture.repeats, "bilinear blend that repeats");
  return R"("bilerp")" + input_parameter("v00", {texture.at_00}, kind) + input_parameter("v10", {texture.at_10}, kind) +
         input_parameter("v01", {texture.at_01}, kind) + input_parameter("v11", {texture.at_11}, kind) +
         mapping_parameters(texture.mapping, layout_);
}

/// pbrt has the two names the other way round.
std::string Textures::describe(const DotsTexture& texture, Kind kind) {
  std::string text = R"("dots")" + input_parameter("outside", texture.inside, kind);
  text += input_parameter("inside", texture.outside, kind);
  return text + mapping_parameters(texture.mapping, layout_);
}

}  // namespace motu::pbrt_out
