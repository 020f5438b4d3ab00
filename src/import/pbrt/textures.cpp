#include "import/pbrt/textures.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace motu::pbrt {
namespace {

constexpr int max_texture_depth = 32;

void check_depth(const Place& place, int depth) {
  if (depth > max_texture_depth)
    throw Error(place, "textures refer to themselves or nest too deeply; expected at most {} levels",
                max_texture_depth);
}

Rgb grey(float value) { return {value, value, value}; }
bool is_constant(const ColorInput& input) { return input.texture == TextureId::none; }

bool has_transparency(const Image& image) {
  if (image.channels != 4) return false;
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x)
      if (image.value(x, y, 3) != 1) return true;
  return false;
}

Encoding parse_encoding(const Parameter& parameter) {
  const std::string& text = parameter.text();
  if (text == "linear") return {};
  if (text == "sRGB") return {Encoding::Curve::srgb};
  const float gamma = text.starts_with("gamma ") ? std::strtof(text.c_str() + 6, nullptr) : 0;
  if (!(gamma > 0) || std::isinf(gamma))
    throw Error(parameter.place, "\"encoding\" is {:?}; expected linear, sRGB, or gamma and a number", text);
  return {Encoding::Curve::gamma, gamma};
}

}  // namespace

void Textures::define(const std::string& name, const std::string& value_type, const std::string& kind,
                      Parameters& parameters) {
  const bool is_color = value_type == "spectrum" || value_type == "color";
  if (!is_color && value_type != "float")
    throw Error(parameters.place, "the texture's type is {:?}; expected float or spectrum", value_type);
  if (!context_.v3() && find(name, is_color) != ScopedNames::none)
    throw Error(parameters.place, "the texture {:?} is defined again; pbrt-v4 expects each name once", name);
  bind(parameters);
  const char prefix = is_color ? 's' : 'f';
  const auto [known, is_new] =
      by_fingerprint_.try_emplace(prefix + kind + '"' + parameters.fingerprint(), definitions_.size());
  if (is_new) definitions_.push_back({kind, is_color, parameters});
  names_.define(prefix + name, known->second);
}

int Textures::find(const std::string& name, bool is_color) const { return names_.find((is_color ? 's' : 'f') + name); }

void Textures::bind(Parameters& parameters) const {
  for (Parameter& parameter : parameters.list)
    if (context_.v3() && parameter.type == type::texture)
      parameter.textures = {find(parameter.text(), false), find(parameter.text(), true)};
}

bool Textures::are_defined(const Parameters& parameters, int depth) {
  if (context_.v3()) return true;
  check_depth(parameters.place, depth);
  for (const Parameter& parameter : parameters.list) {
    if (parameter.type != type::texture) continue;
    // Only the parameter's reader knows which type it wants, so look under both.
    const int numbers[] = {find(parameter.text(), false), find(parameter.text(), true)};
    if (std::ranges::max(numbers) == ScopedNames::none) return false;
    for (const int number : numbers) {
      if (number == ScopedNames::none || definitions_[number].all_defined) continue;
      Definition& texture = definitions_[number];
      texture.all_defined = true;  // For now, so that a cycle ends here and is reported by `input`.
      texture.all_defined = are_defined(texture.parameters, depth + 1);
      if (!texture.all_defined) return false;
    }
  }
  return true;
}

Textures::Definition* Textures::find(const Parameters& parameters, std::string_view name, bool is_color) {
  const Parameter* parameter = parameters.find(name, type::texture);
  if (!parameter) return nullptr;
  const int number = context_.v3() ? parameter->textures[is_color] : find(parameter->text(), is_color);
  if (number != ScopedNames::none) return &definitions_[number];
  context_.mistake(parameter->place, "\"{}\" is {:?}; expected the name of a {} texture", name, parameter->text(),
                   is_color ? "spectrum" : "float");
  return nullptr;
}

ColorInput Textures::input(const Parameters& parameters, std::string_view name, bool is_color, const Rgb& otherwise) {
  const Parameter* constant = parameters.find(name, is_color ? type::color : type::real);
  if (Definition* texture = find(parameters, name, is_color)) {
    if (!texture->result) {
      check_depth(parameters.place, ++depth_);
      texture->result = create(*texture);
      --depth_;
    }
    return *texture->result;
  }
  if (!constant) return {otherwise};
  return {is_color ? colors_.reflectance(*constant) : grey(constant->number())};
}

ColorInput Textures::color(const Parameters& parameters, std::string_view name, const Rgb& otherwise) {
  return input(parameters, name, true, otherwise);
}

FloatInput Textures::number(const Parameters& parameters, std::string_view name, float otherwise) {
  const ColorInput result = input(parameters, name, false, grey(otherwise));
  return {result.value.x, result.texture};
}

std::optional<float> Textures::constant(const Parameters& parameters, std::string_view name, float otherwise) {
  const float value = parameters.number(name, otherwise);
  const Definition* texture = find(parameters, name, false);
  if (!texture) return value;
  if (texture->kind == "constant") return texture->parameters.number("value", 1);
  return {};
}

FloatInput Textures::scaled(const Place& place, const FloatInput& input, float factor) {
  const ColorInput result = product(place, {grey(input.value), input.texture}, {grey(factor)});
  return {result.value.x, result.texture};
}

ColorInput Textures::add(const Place& place, const Texture& texture) {
  return {{}, context_.send(place, [&](SceneSink& sink) { return sink.add_texture(texture); })};
}

ColorInput Textures::product(const Place& place, const ColorInput& a, const ColorInput& b) {
  if (is_constant(a) && is_constant(b)) return {a.value * b.value};
  if (is_constant(a) && a.value == grey(1)) return b;
  if (is_constant(b) && b.value == grey(1)) return a;
  return add(place, ProductTexture{a, b});
}

ColorInput Textures::create(const Definition& texture) {
  const Parameters& p = texture.parameters;
  const auto operand = [&](std::string_view name, float otherwise) {
    return input(p, name, texture.is_color, grey(otherwise));
  };
  ColorInput result;
  if (texture.kind == "constant") {
    result = operand("value", 1);
  } else if (texture.kind == "imagemap") {
    result = create_image(texture);
  } else if (texture.kind == "scale") {
    const bool as_v3 = p.has("tex1") || p.has("tex2");
    const ColorInput a = operand(as_v3 ? "tex1" : "tex", 1);
    result = product(p.place, a, as_v3 ? operand("tex2", 1) : input(p, "scale", false, grey(1)));
  } else if (texture.kind == "mix") {
    const MixTexture mix{operand("tex1", 0), operand("tex2", 1), number(p, "amount", 0.5f)};
    if (is_constant(mix.a) && is_constant(mix.b) && mix.amount.texture == TextureId::none)
      result = {mix.a.value * (1 - mix.amount.value) + mix.b.value * mix.amount.value};
    else
      result = add(p.place, mix);
  } else if (texture.kind == "checkerboard") {
    if (p.integer("dimension", 2, 2) != 2) context_.unsupported(p.place, "3D checkerboard, drawn in 2D");
    p.ignore({"aamode"});
    result = add(p.place, CheckerTexture{operand("tex1", 1), operand("tex2", 0), mapping(p)});
  } else {
    context_.unsupported(p.place, "Texture {:?}, drawn as grey", texture.kind);
    return {grey(0.5f)};
  }
  context_.report_unused(p, "Texture", texture.kind);
  return result;
}

UvMapping Textures::mapping(const Parameters& p) {
  if (const std::string_view kind = p.text("mapping", "uv"); kind != "uv") {
    context_.unsupported(p.place, "texture mapping {:?}, drawn with uv", kind);
    p.ignore({"v1", "v2"});
  }
  return {{p.number("uscale", 1), p.number("vscale", 1)}, {p.number("udelta", 0), p.number("vdelta", 0)}};
}

ColorInput Textures::create_image(const Definition& definition) {
  const Parameters& p = definition.parameters;
  const Parameter* file = p.find("filename", type::string);
  if (!file) throw Error(p.place, "the imagemap has no file; expected \"string filename\"");
  ImageTexture texture{.mapping = mapping(p), .scale = p.number("scale", 1), .invert = p.boolean("invert", false)};
  const std::string_view wrap = p.text("wrap", "repeat");
  if (wrap == "clamp")
    texture.wrap = ImageTexture::Wrap::clamp;
  else if (wrap == "black")
    texture.wrap = ImageTexture::Wrap::black;
  else if (wrap == "octahedralsphere")
    context_.unsupported(p.place, "texture wrap {:?}, drawn repeating", wrap);
  else if (wrap != "repeat")
    context_.mistake(p.place, "\"wrap\" is {:?}; expected repeat, clamp or black", wrap);
  texture.nearest = p.text("filter", "") == "point";
  p.ignore({"trilinear", "maxanisotropy"});

  texture.image = context_.image(*file);
  if (!texture.image) {
    p.ignore({"gamma", "encoding"});
    return {grey(0.5f)};
  }
  const std::string extension = lower_case(std::filesystem::path(file->text()).extension().string());
  const bool has_integers = texture.image->type == TexelType::u8 || texture.image->type == TexelType::u16;
  if (p.boolean("gamma", has_integers)) texture.encoding = {Encoding::Curve::srgb};
  // pbrt-v4 heeds this for PNG alone.
  if (const Parameter* encoding = extension == ".png" ? p.find("encoding", type::string) : nullptr)
    texture.encoding = parse_encoding(*encoding);

  if (!definition.is_color) {
    if (context_.v3())
      texture.channel = ImageTexture::Channel::luminance;
    else if (is_one_of(extension, {".png", ".exr", ".qoi"}) && has_transparency(*texture.image))
      texture.channel = ImageTexture::Channel::alpha;
    else
      texture.channel = ImageTexture::Channel::average;
  }
  return add(p.place, texture);
}

}  // namespace motu::pbrt
