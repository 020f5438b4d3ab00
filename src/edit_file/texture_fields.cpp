#include <strings.h>

#include <algorithm>
#include <cmath>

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
  const std::initializer_list<std::string_view> wraps{"repeat", "clamp", "black", "mirror", "octahedral"};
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

void edit_corners(Fields& fields, BilinearTexture& texture) {
  fields.color({"at_00", "At (0, 0)"}, texture.at_00);
  fields.color({"at_10", "At (1, 0)"}, texture.at_10);
  fields.color({"at_01", "At (0, 1)"}, texture.at_01);
  fields.color({"at_11", "At (1, 1)"}, texture.at_11);
  fields.flag({"repeats", "Repeat"}, texture.repeats);
  edit_mapping(fields, texture.mapping);
}

void edit_space(Fields& fields, Transform& texture_from_world) {
  fields.group("Space");
  fields.vector({"from_x", "From x", "What the world's x adds to the texture's position"}, texture_from_world.linear.x,
                0.01);
  fields.vector({"from_y", "From y"}, texture_from_world.linear.y, 0.01);
  fields.vector({"from_z", "From z"}, texture_from_world.linear.z, 0.01);
  fields.vector({"offset", "Offset"}, texture_from_world.translation, 0.01);
}

void edit_solid(Fields& fields, SolidTexture& texture) {
  fields.choice({"pattern", "Pattern"}, texture.kind,
                {"checks", "fbm", "wrinkled", "windy", "marble", "glaring_marble"});
  double octaves = texture.octaves;
  if (fields.number({"octaves", "Octaves"}, octaves, {0, SolidTexture::max_octaves, 0, 12}))
    texture.octaves = static_cast<int>(std::lround(octaves));
  fields.number({"roughness", "Roughness", "The strength of an octave, over that of the one before"}, texture.roughness,
                {-1e6, 1e6, 0, 1});
  fields.number({"variation", "Variation", "How far noise moves marble's layers"}, texture.variation,
                texture_scale_range);
  edit_space(fields, texture.texture_from_world);
}

}  // namespace

std::string_view kind_of(const Texture& texture) {
  constexpr std::string_view kinds[] = {"image", "ptex",     "product", "mix",   "checker", "matrix",   "math",
                                        "udim",  "bilinear", "dots",    "solid", "facing",  "projected"};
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
  std::visit(
      Overloads{[&](ImageTexture& t) {
                  fields.file(file, t.source ? t.source->file.string() : "");
                  fields.number(texture_scale, t.scale, texture_scale_range);
                  fields.flag({"invert", "Invert"}, t.invert);
                  fields.choice(
                      {"channel", "Channel"}, t.channel,
                      {"color", "average", "luminance", "luma", "alpha", "encoded_alpha", "red", "green", "blue"});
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
                },
                [&](BilinearTexture& t) { edit_corners(fields, t); },
                [&](DotsTexture& t) {
                  fields.color({"inside", "Dots"}, t.inside);
                  fields.color({"outside", "Between the dots"}, t.outside);
                  edit_mapping(fields, t.mapping);
                },
                [&](SolidTexture& t) { edit_solid(fields, t); },
                [&](FacingTexture& t) {
                  Vec3d direction = t.direction.as<double>();
                  const auto has_length = [](const Vec3d& v) { return v.as<float>() != Vec3f{0, 0, 0}; };
                  if (fields.vector({"direction", "Direction"}, direction, 0.01, has_length, "a direction"))
                    t.direction = direction.as<float>();
                },
                [&](ProjectedTexture& t) {
                  fields.choice({"projection", "Projection"}, t.kind, {"planar", "spherical", "cylindrical", "radial"});
                  edit_space(fields, t.texture_from_world);
                }},
      texture);
}

}  // namespace motu::edit_file
