// The nodes of MaterialX's standard library that images are usually wired through, with the defaults of version 1.39.
// An id is "ND_CATEGORY_TYPE", and some have a second type.
#include <pxr/base/tf/stringUtils.h>

#include "usd/looks/shaders.h"

namespace motu::usd::looks {
namespace {

/// One node, read as its type says.
struct TypedNode {
  const Shader& shader;
  std::string type;
  std::string_view output;

  bool is_color() const { return type.starts_with("color"); }
  bool has_alpha() const { return type.find('4') != std::string::npos; }

  Value in(const char* name, float otherwise) const {
    return shader.input(name, is_color()).value_or(Value{otherwise, otherwise});
  }
  /// `function` of the operands' colours, and of their alphas.
  template <class Function, class... Values>
  Value apply(const Function& function, const Values&... operands) const {
    const Signal rgb = function(operands.rgb...);
    return {rgb, has_alpha() ? function(operands.alpha...) : rgb};
  }
  template <class Function>
  Value binary(const Function& function, float second_default) const {
    const Value first = in("in1", 0);
    return apply(function, first, in("in2", second_default));
  }
};

Value number_value(const Signal& number) { return {number, number}; }

Output image(const TypedNode& node, const Signal& coordinates) {
  const Shader& shader = node.shader;
  Output otherwise = shader.input("default", node.is_color());
  ImageReading reading{.file = shader.file("file"),
                       .coordinates = coordinates,
                       .wrap_u = read_wrap(shader, "uaddressmode", ImageTexture::Wrap::repeat),
                       .wrap_v = read_wrap(shader, "vaddressmode", ImageTexture::Wrap::repeat),
                       .space = node.is_color() ? shader.color_space("file") : ColorSpace{},
                       .nearest = shader.text("filtertype") == "closest"};
  if (otherwise && otherwise->rgb.is_constant() && otherwise->alpha.is_constant()) reading.outside = *otherwise;
  if (reading.file.empty()) return node.in("default", 0);
  const Output texel = read_image_node(shader, reading);
  if (!texel) return otherwise;
  return node.type == "float" ? number_value(texel->channel(0)) : *texel;
}

Output tiled_image(const TypedNode& node) {
  const Shader& shader = node.shader;
  const Signal tiled = shader.coordinates("texcoord") * shader.signal("uvtiling", 1) - shader.signal("uvoffset", 0);
  return image(node, tiled / shader.signal("realworldimagesize", 1) * shader.signal("realworldtilesize", 1));
}

/// MaterialX turns clockwise.
Output placed_2d(const TypedNode& node) {
  const Shader& shader = node.shader;
  const Signal pivot = shader.signal("pivot", 0), scale = shader.signal("scale", 1),
               offset = shader.signal("offset", 0);
  const Signal about_pivot = shader.coordinates("texcoord") - pivot;
  const float degrees = -shader.number("rotate", 0);
  if (shader.number("operationorder", 0) == 0) return Value{turned(about_pivot / scale, degrees) - offset + pivot};
  return Value{turned(about_pivot - offset, degrees) / scale + pivot};
}

Output geometric_property(const TypedNode& node) {
  const pxr::TfToken name(node.shader.text("geomprop"));
  if (node.type == "string" || node.type == "filename") refuse_shader(node.shader);
  if (node.type == "vector2" && !name.IsEmpty()) return Value{Signal::coordinates(name)};
  const std::optional<Signal> found = name.IsEmpty() ? std::nullopt : node.shader.network.primvar(name);
  if (!found) return node.in("default", 0);
  return node.type == "float" ? number_value(*found) : Value{*found};
}

Output uv_set_by_index(const TypedNode& node) {
  const float index = node.shader.number("index", 0);
  return Value{Signal::coordinates(pxr::TfToken(index == 0 ? "st" : fmt::format("st{}", index)))};
}

Output normal_map(const TypedNode& node) {
  if (node.shader.text("space", "tangent") != "tangent") throw Untranslatable("a normal map in object space");
  const Output stored = node.shader.input("in");
  if (!stored) return {};
  const Signal strength = node.shader.signal("scale", 1) * Rgb{1, 1, 0} + Rgb{0, 0, 1};
  return Value{.rgb = (stored->rgb * 2 - 1) * strength, .is_mapped_normal = true};
}

Output separated(const TypedNode& node) {
  const std::size_t letter = std::string_view("xyzwrgba").find(node.output.empty() ? ' ' : node.output.back());
  if (letter == std::string_view::npos) throw Untranslatable(fmt::format("the output {:?}", node.output));
  return number_value(node.in("in", 0).channel(static_cast<int>(letter % 4)));
}

Output extracted(const TypedNode& node) {
  const float index = node.shader.number("index", 0);
  if (index < 0 || index > 3) throw Untranslatable(fmt::format("extracting channel {}", index));
  return number_value(node.in("in", 0).channel(static_cast<int>(index)));
}

Value from_channels(const std::array<Signal, 4>& channels) {
  return {channels[0] * Rgb{1, 0, 0} + channels[1] * Rgb{0, 1, 0} + channels[2] * Rgb{0, 0, 1}, channels[3]};
}

Output combined(const TypedNode& node) {
  const Shader& shader = node.shader;
  if (node.type.ends_with("VV")) refuse_shader(shader);
  if (node.type.ends_with("CF") || node.type.ends_with("VF"))
    return Value{node.in("in1", 0).rgb, shader.scalar("in2", 0)};
  return from_channels(
      {shader.scalar("in1", 0), shader.scalar("in2", 0), shader.scalar("in3", 0), shader.scalar("in4", 0)});
}

Output swizzled(const TypedNode& node) {
  const Value from = node.in("in", 0);
  const std::string letters = node.shader.text("channels");
  std::array<Signal, 4> channels{0, 0, 0, 1};
  for (std::size_t i = 0; i < std::min<std::size_t>(letters.size(), 4); ++i) {
    const std::size_t letter = std::string_view("xyzwrgba").find(letters[i]);
    channels[i] = letter == std::string_view::npos ? Signal(letters[i] == '1' ? 1 : 0)
                                                   : from.channel(static_cast<int>(letter % 4));
  }
  return letters.size() == 1 ? number_value(channels[0]) : from_channels(channels);
}

Output converted(const TypedNode& node) {
  Output value = node.shader.input("in", node.is_color());
  if (value && !node.has_alpha()) value->alpha = 1;
  return value;
}

Output mixed(const TypedNode& node) {
  if (node.type != "float" && !node.is_color() && !node.type.starts_with("vector")) refuse_shader(node.shader);
  const Value amount = node.in("mix", 0), back = node.in("bg", 0);
  return node.apply(blend, back, node.in("fg", 0), amount);
}

Output remapped(const TypedNode& node) {
  const auto remap = [](const Signal& x, const Signal& from, const Signal& to, const Signal& low, const Signal& high) {
    return low + (x - from) * ((high - low) / (to - from));
  };
  const std::array operands{node.in("in", 0), node.in("inlow", 0), node.in("inhigh", 1), node.in("outlow", 0),
                            node.in("outhigh", 1)};
  return std::apply([&](const auto&... values) { return node.apply(remap, values...); }, operands);
}

Output clamped(const TypedNode& node) {
  const Value value = node.in("in", 0), raised = node.apply(maximum, value, node.in("low", 0));
  return node.apply(minimum, raised, node.in("high", 1));
}

Output luminance_of(const TypedNode& node) {
  const Value value = node.in("in", 0);
  return Value{value.rgb.weighted_sum(node.shader.signal("lumacoeffs", Rgb{0.2722287f, 0.6740818f, 0.0536895f}).offset),
               value.alpha};
}

}  // namespace

Output materialx_pattern(const Shader& shader, std::string_view output) {
  using Node = const TypedNode&;
  static const std::map<std::string, Output (*)(Node)> categories{
      {"image", [](Node node) { return image(node, node.shader.coordinates("texcoord")); }},
      {"tiledimage", tiled_image},
      {"normalmap", normal_map},
      {"texcoord", uv_set_by_index},
      {"geompropvalue", geometric_property},
      {"geomcolor",
       [](Node node) -> Output {
         return Value{node.shader.network.primvar(pxr::TfToken("displayColor")).value_or(0)};
       }},
      {"normal", [](Node) -> Output { return {}; }},  // What the inputs that take these have anyway.
      {"tangent", [](Node) -> Output { return {}; }},
      {"place2d", placed_2d},
      {"rotate2d",
       [](Node node) -> Output {
         return Value{turned(node.shader.signal("in", 0), -node.shader.number("amount", 0))};
       }},
      {"constant", [](Node node) -> Output { return node.in("value", 0); }},
      {"dot", [](Node node) { return node.shader.input("in", node.is_color()); }},
      {"convert", converted},
      {"extract", extracted},
      {"swizzle", swizzled},
      {"separate2", separated},
      {"separate3", separated},
      {"separate4", separated},
      {"combine2", combined},
      {"combine3", combined},
      {"combine4", combined},
      {"add", [](Node node) -> Output { return node.binary(std::plus(), 0); }},
      {"subtract", [](Node node) -> Output { return node.binary(std::minus(), 0); }},
      {"multiply", [](Node node) -> Output { return node.binary(std::multiplies(), 1); }},
      {"divide", [](Node node) -> Output { return node.binary(std::divides(), 1); }},
      {"power", [](Node node) -> Output { return node.binary(power, 1); }},
      {"min", [](Node node) -> Output { return node.binary(minimum, 0); }},
      {"max", [](Node node) -> Output { return node.binary(maximum, 0); }},
      {"invert",
       [](Node node) -> Output {
         const Value value = node.in("in", 0);
         return node.apply(std::minus(), node.in("amount", 1), value);
       }},
      {"mix", mixed},
      {"remap", remapped},
      {"clamp", clamped},
      {"luminance", luminance_of}};
  const std::vector<std::string> words = pxr::TfStringSplit(shader.id(), "_");
  const auto category = words.size() < 2 ? categories.end() : categories.find(words[1]);
  const TypedNode node{shader, words.size() > 2 ? words[2] : "", output};
  if (category == categories.end() || node.type.starts_with("matrix")) refuse_shader(shader);
  return category->second(node);
}

}  // namespace motu::usd::looks
