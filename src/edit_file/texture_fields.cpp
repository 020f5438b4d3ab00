#include <strings.h>

#include <algorithm>

#include "edit_file/things.h"

namespace motu::edit_file {
namespace {

constexpr Field texture_scale{"scale", "Scale", "Multiplies the values"};
constexpr Field unfiltered{"nearest", "Nearest texel"};
constexpr Range texture_scale_range{-1e6, 1e6, 0, 2};

Encoding usual_encoding(const std::filesystem::path& file) {
  const auto is = [&](const char* extension) { return strcasecmp(file.extension().c_str(), extension) == 0; };
  if (is(".ptx")) return {Encoding::Curve::gamma, 2.2f};
  return {is(".exr") || is(".hdr") || is(".pfm") ? Encoding::Curve::linear : Encoding::Curve::srgb};
}

void edit_mapping(Fields& fields, UvMapping& mapping) {
  fields.group("Mapping");
  fields.vector({"uv_scale", "UV scale"}, mapping.scale, 0.05);
  fields.vector({"uv_offset", "UV offset"}, mapping.offset, 0.01);
  fields.vector({"uv_shear", "UV shear", "What v adds to u, and u to v"}, mapping.shear, 0.01);
}

void edit_wraps(Fields& fields, ImageTexture& texture) {
  const std::initializer_list<std::string_view> wraps{"repeat", "clamp", "black", "mirror"};
  if (fields.choice({"wrap", "Wrap"}, texture.wrap, wraps)) texture.wrap_v.reset();
  ImageTexture::Wrap along_v = texture.wrap_v.value_or(texture.wrap);
  if (fields.choice({"wrap_v", "Wrap along v"}, along_v, wraps)) texture.wrap_v = along_v;
}

void edit_matrix(Fields& fields, MatrixTexture& texture) {
  const auto edit_column = [&](const Field& field, Rgb& column) {
    Vec3d wide = column.as<double>();
    if (fields.vector(field, wide, 0.01)) column = wide.as<float>();
  };
  fields.color({"input", "Input"}, texture.input);
  edit_column({"from_red", "From red", "What the input's red adds"}, texture.matrix.x);
  edit_column({"from_green", "From green"}, texture.matrix.y);
  edit_column({"from_blue", "From blue"}, texture.matrix.z);
  edit_column({"offset", "Offset"}, texture.offset);
}

}  // namespace

std::string_view kind_of(const Texture& texture) {
  constexpr std::string_view kinds[] = {"image", "ptex", "product", "mix", "checker", "matrix", "math", "udim"};
  static_assert(std::size(kinds) == std::variant_size_v<Texture>);
  return kinds[texture.index()];
}

void edit_encoding(Fields& fields, Encoding& encoding, const std::string& new_file) {
  if (!new_file.empty()) encoding = usual_encoding(new_file);
  fields.choice({"encoding", "Encoding"}, encoding.curve, {"linear", "srgb", "gamma"});
  fields.number({"gamma", "Gamma"}, encoding.gamma, {0.01, 100, 0.2, 3});
  if (encoding.curve != Encoding::Curve::gamma) fields.hide_last();
}

void TextureThing::edit(Fields& fields) {
  fields.group("Texture");
  std::visit(Overloads{[&](ImageTexture& t) {
                         fields.file(file, t.source ? t.source->file.string() : "");
                         fields.number(texture_scale, t.scale, texture_scale_range);
                         fields.flag({"invert", "Invert"}, t.invert);
                         fields.choice({"channel", "Channel"}, t.channel,
                                       {"color", "average", "luminance", "alpha", "red", "green", "blue"});
                         edit_encoding(fields, t.encoding, file);
                         edit_mapping(fields, t.mapping);
                         edit_wraps(fields, t);
                         fields.flag(unfiltered, t.nearest);
                       },
                       [&](PtexTexture& t) {
                         fields.file(file, t.file.string());
                         fields.number(texture_scale, t.scale, texture_scale_range);
                         fields.flag({"average", "Grey", "The mean of the channels"}, t.average);
                         edit_encoding(fields, t.encoding, file);
                         fields.flag(unfiltered, t.nearest);
                       },
                       [&](ProductTexture& t) {
                         fields.color({"a", "First factor"}, t.a);
                         fields.color({"b", "Second factor"}, t.b);
                       },
                       [&](MixTexture& t) {
                         fields.color({"a", "Colour at 0"}, t.a);
                         fields.color({"b", "Colour at 1"}, t.b);
                         fields.number({"amount", "Amount"}, t.amount, {0, 1});
                       },
                       [&](CheckerTexture& t) {
                         fields.color({"even", "Even squares"}, t.even);
                         fields.color({"odd", "Odd squares"}, t.odd);
                         edit_mapping(fields, t.mapping);
                       },
                       [&](MatrixTexture& t) { edit_matrix(fields, t); },
                       [&](MathTexture& t) {
                         fields.choice({"operation", "Operation"}, t.operation,
                                       {"sum", "quotient", "power", "minimum", "maximum", "threshold"});
                         fields.color({"a", "First operand"}, t.a);
                         fields.color({"b", "Second operand"}, t.b);
                       },
                       [&](UdimTexture& t) {
                         fields.color({"fallback", "Outside the tiles"}, t.fallback);
                         edit_mapping(fields, t.mapping);
                       }},
             texture);
}

}  // namespace motu::edit_file
