#include "usd/looks/network.h"

#include <pxr/base/gf/vec4f.h>
#include <pxr/usd/sdf/assetPath.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "usd/looks/shaders.h"
#include "usd/values.h"

namespace motu::usd::looks {
namespace {

constexpr std::size_t max_network_depth = 256;

std::optional<Value> constant_of(const VtValue& given) {
  if (const VtValue number = VtValue::Cast<float>(given); !number.IsEmpty())
    return Value{number.UncheckedGet<float>(), number.UncheckedGet<float>()};
  if (const VtValue triple = VtValue::Cast<GfVec3f>(given); !triple.IsEmpty())
    return Value{from_usd(triple.UncheckedGet<GfVec3f>())};
  if (const VtValue pair = VtValue::Cast<GfVec2f>(given); !pair.IsEmpty())
    return Value{Rgb{pair.UncheckedGet<GfVec2f>()[0], pair.UncheckedGet<GfVec2f>()[1], 0}};
  const VtValue four = VtValue::Cast<GfVec4f>(given);
  if (four.IsEmpty()) return {};
  const auto& rgba = four.UncheckedGet<GfVec4f>();
  return Value{Rgb{rgba[0], rgba[1], rgba[2]}, rgba[3]};
}

/// About square, so that floats find a texel to a small part of its width.
Signal image_of_faces(const FaceValues& faces, TextureGraph& graph) {
  const std::size_t side = faces.at_corners ? 2 : 1, count = faces.values.size() / (side * side);
  if (std::cmp_greater(faces.values.size(), TileSource::max_texels / 2))
    throw Untranslatable(fmt::format("a primvar on more than {} faces", TileSource::max_texels / 2 / (side * side)));
  const bool is_grey = std::ranges::all_of(faces.values, [](const Rgb& v) { return v.x == v.y && v.y == v.z; });
  const std::size_t across = std::bit_ceil(static_cast<std::size_t>(std::sqrt(count))), width = across * side;
  const std::size_t height = (count + across - 1) / across * side, texel_bytes = is_grey ? sizeof(float) : sizeof(Rgb);
  const auto image = std::make_shared<Image>(static_cast<int>(width), static_cast<int>(height), is_grey ? 1 : 3,
                                             TexelType::f32, std::vector<std::byte>(width * height * texel_bytes));
  for (std::size_t i = 0; i < count * side * side; ++i) {
    const std::size_t face = i / (side * side), corner = i % (side * side);
    const std::size_t x = face % across * side + corner % 2, y = face / across * side + corner / 2;
    const Rgb& value = faces.values[i];
    if (std::isfinite(value.x + value.y + value.z))
      std::memcpy(&image->texels[(y * width + x) * texel_bytes], &value, texel_bytes);
  }
  using Layout = ImageTexture::Layout;
  return graph.add(ImageTexture{.image = image, .layout = faces.at_corners ? Layout::face_corners : Layout::faces},
                   {.is_grey = is_grey});
}

}  // namespace

std::optional<Shader> Network::shader(const SdfPath& path) {
  const auto node = source_.nodes.find(path);
  if (node == source_.nodes.end()) return {};
  return Shader(*this, node->first, node->second);
}

std::optional<Shader> Network::terminal(const TfToken& name) {
  const auto found = source_.terminals.find(name);
  return found == source_.terminals.end() ? std::nullopt : shader(found->second.upstreamNode);
}

Output Network::evaluate(const HdMaterialConnection2& connection) {
  const auto& [path, name] = connection;
  if (const auto known = outputs_.find({path, name}); known != outputs_.end()) return known->second;
  const std::optional<Shader> node = shader(path);
  if (!node) return {};
  if (under_way_.size() == max_network_depth || !under_way_.insert(path).second) {
    left_out.emplace_back(node->where(), fmt::format("a loop of shaders, or a chain of over {}", max_network_depth));
    return outputs_[{path, name}] = std::nullopt;
  }
  Output output;
  try {
    output = evaluate_pattern(*node, name.GetString());
  } catch (const Untranslatable& reason) {
    left_out.emplace_back(node->where(), reason.what());
  }
  under_way_.erase(path);
  return outputs_[{path, name}] = output;
}

std::optional<Signal> Network::primvar(const TfToken& name) {
  const auto [known, is_new] = primvars_.try_emplace(name);
  const std::optional<ShapeValue> value = is_new && lookup_ ? lookup_(name) : std::nullopt;
  if (!value) return known->second;
  if (const Rgb* constant = std::get_if<Rgb>(&*value)) {
    if (std::isfinite(constant->x + constant->y + constant->z)) known->second = *constant;
  } else if (const auto& faces = std::get<FaceValues>(*value); faces.values.size() >= (faces.at_corners ? 4 : 1)) {
    const bool varies = std::ranges::adjacent_find(faces.values, std::not_equal_to()) != faces.values.end();
    known->second = varies ? image_of_faces(faces, graph) : Signal(faces.values.front());
  }
  return known->second;
}

std::vector<TfToken> Network::primvars_read() const {
  std::vector<TfToken> names;
  names.reserve(primvars_.size());
  for (const auto& [name, value] : primvars_) names.push_back(name);
  return names;
}

const VtValue* Shader::parameter(const std::string& name) const {
  const auto found = node_.parameters.find(TfToken::Find(name));
  return found == node_.parameters.end() || found->second.IsEmpty() ? nullptr : &found->second;
}

bool Shader::is_connected(const char* name) const {
  const auto found = node_.inputConnections.find(TfToken::Find(name));
  return found != node_.inputConnections.end() && !found->second.empty();
}

Output Shader::input(const char* name, bool is_color) const {
  if (is_connected(name))
    if (Output upstream = network.evaluate(node_.inputConnections.at(TfToken(name)).front())) return upstream;
  const VtValue* const own = parameter(name);
  if (!own) return {};
  Output value = constant_of(*own);
  if (!value || !std::isfinite(dot(value->rgb.offset, {1, 1, 1}) + value->alpha.offset.x)) {
    report(Finding::fallback,
           fmt::format("the input {:?} is the {} {}; expected finite numbers, so it takes its default", name,
                       own->GetTypeName(), TfStringify(*own)));
    return {};
  }
  if (const std::optional<ColorSpace> space = is_color ? color_space(name) : std::nullopt)
    value->rgb = space->convert(value->rgb.offset);
  return value;
}

Signal Shader::signal(const char* name, const Signal& otherwise) const {
  return input(name).value_or(Value{otherwise}).rgb;
}

Signal Shader::color(const char* name, const Signal& otherwise) const {
  return input(name, true).value_or(Value{otherwise}).rgb;
}

float Shader::number(const char* name, float otherwise) const {
  const Signal value = signal(name, otherwise);
  if (!value.is_constant()) throw Untranslatable(fmt::format("an input {:?} of {:?} that varies", name, id()));
  return value.offset.x;
}

std::string Shader::text(const char* name, std::string_view otherwise) const {
  const VtValue* const own = parameter(name);
  if (own && own->IsHolding<TfToken>()) return own->UncheckedGet<TfToken>().GetString();
  if (own && own->IsHolding<std::string>()) return own->UncheckedGet<std::string>();
  if (own)
    report(Finding::fallback, fmt::format("the input {:?} is the {} {}; expected a token, so it takes its default",
                                          name, own->GetTypeName(), TfStringify(*own)));
  return std::string(otherwise);
}

std::string Shader::file(const char* name) const {
  if (is_connected(name)) throw Untranslatable("a file name that comes from a shader");
  const VtValue* const own = parameter(name);
  if (!own || !own->IsHolding<SdfAssetPath>()) return text(name);
  const auto& asset = own->UncheckedGet<SdfAssetPath>();
  return asset.GetResolvedPath().empty() ? asset.GetAssetPath() : asset.GetResolvedPath();
}

std::optional<ColorSpace> Shader::color_space(const char* name) const {
  const std::string given = text(fmt::format("colorSpace:{}", name).c_str());
  if (given.empty() || given == "unknown" || given == "auto") return {};
  const std::optional<ColorSpace> space = find_color_space(given);
  if (!space)
    report(Finding::unsupported, fmt::format("the colour space {:?}, which is ignored; expected one such as "
                                             "srgb_rec709_scene, lin_rec709_scene, lin_ap1_scene or data",
                                             given));
  return space;
}

Signal Shader::coordinates(const char* name) const {
  const Signal usual = Signal::coordinates(TfToken("st"));
  return is_connected(name) ? signal(name, usual) : usual;
}

}  // namespace motu::usd::looks
