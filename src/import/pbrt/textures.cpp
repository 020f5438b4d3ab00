#include "import/pbrt/textures.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdlib>

#include "motu/image_source.h"
#include "motu/ptex.h"
#include "packed/texture_records.h"
#include "texture/operands.h"

namespace motu::pbrt {
namespace {

constexpr int max_texture_depth = TextureStep::max_nesting;

void check_depth(const Place& place, int depth) {
  if (depth > max_texture_depth)
    throw Error(place, "textures refer to themselves or nest too deeply; expected at most {} levels",
                max_texture_depth);
}

Rgb grey(float value) { return {value, value, value}; }
bool is_constant(const ColorInput& input) { return input.texture == TextureId::none; }

/// Which of the two textures that may share a name a parameter means.
bool takes_color(std::string_view name, bool of_color) {
  if (is_one_of(name, {"tex", "tex1", "tex2", "value", "inside", "outside", "eta"})) return of_color;
  return is_one_of(name, {"reflectance", "transmittance", "albedo", "k", "Kd", "Ks", "Kr", "Kt", "opacity", "color",
                          "scatterdistance", "sigma_a", "conductor.eta", "conductor.k", "sigma_a", "sigma_s", "mfp",
                          "reflect", "transmit"});
}

/// Whether the transform in force can bear on a texture.
bool is_placed(const std::string& kind, const Parameters& parameters) {
  return parameters.has("mapping") || parameters.has("dimension") ||
         is_one_of(kind, {"fbm", "wrinkled", "windy", "marble", "directionmix"});
}

/// A float texture depends on its file's channels, and on whether any texel is transparent.
Context::Use use_of_texture(bool is_color) { return is_color ? Context::Use::presence : Context::Use::contents; }

std::string extension_of(const Parameter& file) {
  return lower_case(std::filesystem::path(file.text()).extension().string());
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
    return context_.mistake(parameters.place, "the texture's type is {:?}; expected float or spectrum", value_type);
  if (!context_.v3() && find(name, is_color) != ScopedNames::none)
    throw Error(parameters.place, "the texture {:?} is defined again; pbrt-v4 expects each name once", name);
  bind(parameters);
  parameters.append_fingerprint(key_of(kind, is_color) += '"');
  const Transform transform = transforms_.current().front();
  if (is_placed(kind, parameters)) append_bytes_of(key_, transform);
  const auto [known, is_new] = by_fingerprint_.try_emplace(key_, definitions_.size());
  if (is_new) definitions_.push_back({kind, is_color, parameters, transform});
  names_.define(key_of(name, is_color), known->second);
}

std::string& Textures::key_of(const std::string& name, bool is_color) const {
  return key_.assign(1, is_color ? 's' : 'f').append(name);
}

int Textures::find(const std::string& name, bool is_color) const { return names_.find(key_of(name, is_color)); }

std::array<int, 2> Textures::meanings(const Parameter& parameter) const {
  return {find(parameter.text(), false), find(parameter.text(), true)};
}

void Textures::bind(Parameters& parameters) const {
  for (Parameter& parameter : parameters.list)
    if (context_.v3() && parameter.type == type::texture) parameter.textures = meanings(parameter);
}

bool Textures::are_defined(const Parameters& parameters, bool of_color, int depth) {
  if (context_.v3()) return true;
  check_depth(parameters.place, depth);
  for (const Parameter& parameter : parameters.list) {
    if (parameter.type != type::texture) continue;
    const int number = find(parameter.text(), takes_color(parameter.name, of_color));
    if (number == ScopedNames::none) return false;
    Definition& texture = definitions_[number];
    if (texture.all_defined) continue;
    texture.all_defined = true;  // For now, so that a cycle ends here and is reported by `input`.
    texture.all_defined = are_defined(texture.parameters, texture.is_color, depth + 1);
    if (!texture.all_defined) return false;
  }
  return true;
}

Textures::Definition* Textures::find(const Parameters& parameters, std::string_view name, bool is_color) {
  const Parameter* parameter = parameters.find(name, type::texture);
  if (!parameter) return nullptr;
  const int number = context_.v3() ? parameter->textures[is_color] : find(parameter->text(), is_color);
  const char* const type = is_color ? "spectrum" : "float";
  if (number == ScopedNames::none) {
    context_.mistake(parameter->place, "\"{}\" is {:?}; expected the name of a {} texture", name, parameter->text(),
                     type);
    return nullptr;
  }
  Definition& texture = definitions_[number];
  if (texture.result) return &texture;
  const Parameters& own = texture.parameters;
  if (!creator_of(texture.kind, is_color)) {
    context_.report(context_.unknown_kind(), own.place, "pbrt has no {} Texture {:?}, so it is left out", type,
                    texture.kind);
    return nullptr;
  }
  const int dimension = texture.kind == "checkerboard" ? own.integer("dimension", 2, INT_MIN) : 2;
  if (dimension == 2 || dimension == 3) return &texture;
  context_.mistake(own.place, "\"dimension\" is {}; expected 2 or 3", dimension);
  return nullptr;
}

ColorInput Textures::result_of(Definition& texture) {
  if (!texture.result) {
    check_depth(texture.parameters.place, ++depth_);
    texture.result = (this->*creator_of(texture.kind, texture.is_color))(texture);
    context_.report_unused(texture.parameters, "Texture", texture.kind);
    --depth_;
  }
  return *texture.result;
}

ColorInput Textures::input(const Parameters& parameters, std::string_view name, bool is_color, const Rgb& otherwise) {
  Definition* texture = find(parameters, name, is_color);
  if (!texture) return {constant(parameters, name, is_color, otherwise)};
  parameters.find(name, is_color ? type::color : type::real);  // It is hidden, but no mistake.
  return result_of(*texture);
}

ColorInput Textures::operand(const Definition& definition, std::string_view name, float otherwise) {
  return input(definition.parameters, name, definition.is_color, grey(otherwise));
}

Rgb Textures::constant(const Parameters& parameters, std::string_view name, bool is_color, const Rgb& otherwise) {
  const Parameter* parameter = parameters.find(name, is_color ? type::color : type::real);
  if (!parameter) return otherwise;
  return is_color ? colors_.reflectance(*parameter) : grey(parameter->number());
}

ColorInput Textures::color(const Parameters& parameters, std::string_view name, const Rgb& otherwise) {
  return input(parameters, name, true, otherwise);
}

FloatInput Textures::number(const Parameters& parameters, std::string_view name, float otherwise) {
  const ColorInput result = input(parameters, name, false, grey(otherwise));
  return {result.value.x, result.texture};
}

FloatInput Textures::scaled(const Place& place, const FloatInput& input, float factor) {
  return product(place, input, FloatInput{factor});
}

FloatInput Textures::product(const Place& place, const FloatInput& a, const FloatInput& b) {
  const ColorInput result = product(place, ColorInput{grey(a.value), a.texture}, ColorInput{grey(b.value), b.texture});
  return {result.value.x, result.texture};
}

Textures::Multiple Textures::unscaled(const Parameters& parameters, std::string_view name) {
  float factor = 1;
  Definition* texture = find(parameters, name, true);
  for (int depth = 0; texture && texture->kind == "scale"; ++depth) {
    const Parameters& p = texture->parameters;
    if (context_.v3() || !p.find("tex", type::texture) || p.find("scale", type::texture)) break;
    check_depth(p.place, depth);
    factor *= p.number("scale", 1);
    texture = find(p, "tex", true);
  }
  return {texture ? result_of(*texture).texture : TextureId::none, factor};
}

std::string_view Textures::ptex_name(TextureId texture) const {
  const auto name = ptex_names_.find(texture);
  return name == ptex_names_.end() ? std::string_view{} : name->second;
}

ColorInput Textures::add(const Place& place, const Texture& texture) {
  const TextureId id = context_.send(place, [&](SceneSink& sink) { return sink.add_texture(texture); });
  bool solid = std::holds_alternative<SolidTexture>(texture) || std::holds_alternative<ProjectedTexture>(texture);
  for_each_operand(texture, [&](TextureId operand) {
    if (const std::string_view name = ptex_name(operand); !name.empty()) ptex_names_.try_emplace(id, name);
    solid |= is_solid(operand);
  });
  if (solid) solids_.try_emplace(id, texture);
  return {{}, id};
}

ColorInput Textures::product(const Place& place, const ColorInput& a, const ColorInput& b) {
  if (is_constant(a) && is_constant(b)) return {a.value * b.value};
  if (is_constant(a) && a.value == grey(1)) return b;
  if (is_constant(b) && b.value == grey(1)) return a;
  const ProductTexture texture{a, b};
  ColorInput& result = products_[std::bit_cast<decltype(products_)::key_type>(texture)];
  if (is_constant(result)) result = add(place, texture);
  return result;
}

Textures::Creator Textures::creator_of(const std::string& kind, bool is_color) {
  if (!is_color && is_one_of(kind, {"uv", "marble"})) return nullptr;
  static constexpr std::pair<std::string_view, Creator> creators[] = {{"ptex", &Textures::create_ptex},
                                                                      {"imagemap", &Textures::create_image},
                                                                      {"constant", &Textures::create_constant},
                                                                      {"scale", &Textures::create_scale},
                                                                      {"mix", &Textures::create_mix},
                                                                      {"directionmix", &Textures::create_direction_mix},
                                                                      {"checkerboard", &Textures::create_checks},
                                                                      {"dots", &Textures::create_dots},
                                                                      {"bilerp", &Textures::create_bilinear},
                                                                      {"uv", &Textures::create_bilinear},
                                                                      {"fbm", &Textures::create_noise},
                                                                      {"wrinkled", &Textures::create_noise},
                                                                      {"windy", &Textures::create_noise},
                                                                      {"marble", &Textures::create_noise}};
  for (const auto& [name, creator] : creators)
    if (name == kind) return creator;
  return nullptr;
}

ColorInput Textures::create_constant(const Definition& definition) {
  if (context_.v3()) return {constant(definition.parameters, "value", definition.is_color, grey(1))};
  return operand(definition, "value", 1);
}

ColorInput Textures::create_scale(const Definition& definition) {
  const Parameters& p = definition.parameters;
  if (context_.v3() || p.has("tex1") || p.has("tex2")) {
    const ColorInput first = operand(definition, "tex1", 1);
    return product(p.place, first, operand(definition, "tex2", 1));
  }
  const ColorInput first = operand(definition, "tex", 1), second = input(p, "scale", false, grey(1));
  if (is_constant(first) != is_constant(second) && (is_constant(second) || !definition.is_color)) {
    // pbrt-v4 moves a constant into an image's own scale, which comes before its inversion.
    const Definition* varying = find(p, is_constant(second) ? "tex" : "scale", definition.is_color);
    if (varying->kind == "imagemap" && varying->parameters.boolean("invert", false))
      return create_scaled_image(*varying, (is_constant(second) ? second : first).value.x);
  }
  return product(p.place, first, second);
}

ColorInput Textures::create_mix(const Definition& definition) {
  const Parameters& p = definition.parameters;
  const MixTexture mix{operand(definition, "tex1", 0), operand(definition, "tex2", 1), number(p, "amount", 0.5f)};
  if (is_constant(mix.a) && is_constant(mix.b) && mix.amount.texture == TextureId::none)
    return {mix.a.value * (1 - mix.amount.value) + mix.b.value * mix.amount.value};
  return add(p.place, mix);
}

ImageTexture::Channel Textures::channel_of(const ImageTexture& texture, const Parameter& file,
                                           std::string_view filter) {
  using enum ImageTexture::Channel;
  const bool is_linear = texture.encoding == Encoding{};
  if (context_.v3()) return is_linear ? luminance : luma;
  // Only pbrt-v4's bilinear lookups choose by the file's channels. Its EWA filter makes one for a shape's alpha.
  if (filter == "point") return red;
  if (is_one_of(extension_of(file), {".png", ".exr", ".qoi"}) && texture.source->channels == 4 &&
      context_.has_transparency(file, *texture.source))
    return is_linear ? alpha : encoded_alpha;
  return filter == "ewa" || filter == "EWA" ? red : average;
}

ColorInput Textures::create_scaled_image(const Definition& definition, float factor) {
  const Parameters& p = definition.parameters;
  const Parameter* file = p.find("filename", type::string);
  if (!file) throw Error(p.place, "the imagemap has no file; expected \"string filename\"");
  ImageTexture texture{.mapping = uv_mapping(p),
                       .scale = p.number("scale", 1) * factor,
                       .invert = !context_.v3() && p.boolean("invert", false)};
  const std::string_view wrap = p.text("wrap", "repeat");
  if (wrap == "clamp")
    texture.wrap = ImageTexture::Wrap::clamp;
  else if (wrap == "black")
    texture.wrap = ImageTexture::Wrap::black;
  else if (wrap == "octahedralsphere")
    texture.wrap = ImageTexture::Wrap::octahedral;
  else if (wrap != "repeat")
    context_.mistake(p.place, "\"wrap\" is {:?}; expected repeat, clamp, black or octahedralsphere", wrap);
  const std::string_view filter = context_.v3() ? "bilinear" : p.text("filter", "bilinear");
  if (!is_one_of(filter, {"point", "bilinear", "trilinear", "ewa", "EWA"}))
    context_.report(Finding::fallback, p.place, "\"filter\" is {:?}; expected point, bilinear, trilinear or ewa",
                    filter);
  texture.nearest = filter == "point";
  p.ignore({"trilinear", "maxanisotropy"});

  texture.source = context_.image_source(*file, use_of_texture(definition.is_color));
  if (!texture.source) {
    p.ignore({"gamma", "encoding", "v1", "v2"});
    return {grey(0.5f)};
  }
  if (p.boolean("gamma", is_integer(texture.source->type))) texture.encoding = {Encoding::Curve::srgb};
  if (const Parameter* encoding = context_.v3() ? nullptr : p.find("encoding", type::string)) {
    const Encoding asked = parse_encoding(*encoding);
    if (extension_of(*file) == ".png") texture.encoding = asked;  // pbrt-v4 heeds it for no other format.
  }
  if (!definition.is_color) texture.channel = channel_of(texture, *file, filter);
  return add_mapped(definition, texture);
}

TextureId Textures::image(const Parameter& file, ImageTexture::Wrap wrap, bool as_data) {
  ImageTexture texture{.wrap = wrap, .source = context_.image_source(file, Context::Use::presence)};
  if (!texture.source) return TextureId::none;
  if (is_integer(texture.source->type) && !(as_data && extension_of(file) == ".png"))
    texture.encoding = {Encoding::Curve::srgb};
  return add(file.place, texture).texture;
}

ColorInput Textures::create_ptex(const Definition& definition) {
  const Parameters& p = definition.parameters;
  const Parameter* file = p.find("filename", type::string);
  if (!file) throw Error(p.place, "the ptex texture has no file; expected \"string filename\"");
  PtexTexture texture{.encoding = {Encoding::Curve::gamma, 2.2f}};
  if (context_.v3()) {
    texture.encoding.gamma = p.positive("gamma", texture.encoding.gamma);
  } else {
    if (const Parameter* encoding = p.find("encoding", type::string)) texture.encoding = parse_encoding(*encoding);
    texture.scale = p.number("scale", 1);
  }
  if (texture.encoding == Encoding{Encoding::Curve::gamma, 1}) texture.encoding = {};

  const std::optional<std::filesystem::path> path = context_.find_file(*file, use_of_texture(definition.is_color));
  if (!path) return {grey(0.5f)};
  const std::optional<PtexHeader> header = context_.ptex_header(file->place, *path);
  if (!header) return {grey(0.5f)};
  texture.file = *path;
  texture.average = header->format.channels >= 3 && !definition.is_color;
  ColorInput& result = ptex_files_[{context_.identity_of(*path), texture.encoding.curve, texture.encoding.gamma,
                                    texture.scale, texture.average}];
  if (is_constant(result)) {
    result = add(p.place, texture);
    ptex_names_[result.texture] = path->stem().string();
  }
  return result;
}

}  // namespace motu::pbrt
