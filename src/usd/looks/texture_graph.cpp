#include <algorithm>
#include <cmath>

#include "packed/texture_records.h"
#include "texture/operands.h"
#include "usd/looks/look_textures.h"
#include "usd/looks/signals.h"

namespace motu::usd::looks {

Signal TextureGraph::add(Texture texture, Facts facts) {
  auto found = std::ranges::find_if(
      nodes_, [&](const Entry& known) { return known.texture == texture && known.facts.uv_set == facts.uv_set; });
  if (found == nodes_.end()) {
    Entry added{std::move(texture), std::move(facts)};
    const bool is_tiles = std::holds_alternative<UdimTexture>(added.texture);
    for_each_operand(added.texture, [&](TextureId operand) {
      added.steps += is_tiles ? 0 : entry(operand).steps;
      added.nesting = std::max(added.nesting, entry(operand).nesting + 1);
    });
    if (added.nesting > 0) added.steps += 3;  // The most that its constants take.
    if (added.steps > TextureStep::max_steps || added.nesting > TextureStep::max_nesting)
      throw Untranslatable(fmt::format("a chain of more than {} operations on textures, or more than {} steps in all",
                                       TextureStep::max_nesting, TextureStep::max_steps));
    found = nodes_.insert(found, std::move(added));
  }
  Signal signal;
  signal.matrix = {};
  signal.graph = this;
  signal.texture = static_cast<TextureId>(found - nodes_.begin());
  return signal;
}

std::optional<Signal> TextureGraph::one_channel_of(TextureId id, int channel) {
  if (facts(id).is_grey) return {};
  Entry copy = entry(id);
  if (auto* image = std::get_if<ImageTexture>(&copy.texture)) {
    image->channel = static_cast<ImageTexture::Channel>(static_cast<int>(ImageTexture::Channel::red) + channel);
  } else if (auto* ptex = std::get_if<PtexTexture>(&copy.texture)) {
    const int alpha = copy.facts.ptex->format.alpha_channel;
    ptex->channel = alpha >= 0 && channel >= alpha ? channel + 1 : channel;
  } else if (auto* set = std::get_if<UdimTexture>(&copy.texture)) {
    for_each_operand(copy.texture, [&](TextureId& tile) {
      if (const std::optional<Signal> alone = one_channel_of(tile, channel)) tile = alone->texture;
    });
    set->fallback = Rgb{1, 1, 1} * set->fallback[channel];
  } else {
    return {};
  }
  copy.facts.is_grey = true;
  if (copy.facts.stand_in) copy.facts.stand_in = Rgb{1, 1, 1} * (*copy.facts.stand_in)[channel];
  return add(std::move(copy.texture), std::move(copy.facts));
}

std::optional<Signal> TextureGraph::raised(TextureId id, float exponent) {
  Entry copy = entry(id);
  auto* const ptex = std::get_if<PtexTexture>(&copy.texture);
  if (!ptex || ptex->encoding != Encoding{} || !(exponent > 0 && exponent < 100)) return {};
  // Files give 1 / 2.2 to a few digits, and each gamma takes a table.
  ptex->encoding = {Encoding::Curve::gamma, std::max(std::round(exponent * 1000), 1.f) / 1000};
  if (copy.facts.stand_in) copy.facts.stand_in = power(*copy.facts.stand_in, exponent).offset;
  return add(std::move(copy.texture), std::move(copy.facts));
}

std::optional<Signal> TextureGraph::scaled(TextureId id, float factor) {
  Entry copy = entry(id);
  if (auto* image = std::get_if<ImageTexture>(&copy.texture)) {
    image->scale *= factor;
  } else if (auto* ptex = std::get_if<PtexTexture>(&copy.texture)) {
    ptex->scale *= factor;
  } else {
    return {};
  }
  return add(std::move(copy.texture), std::move(copy.facts));
}

ColorInput TextureGraph::color(const Signal& signal) {
  if (!signal.uv_set.IsEmpty()) throw Untranslatable("a colour or number that is made from texture coordinates");
  const Rgb all = signal.matrix * Rgb{1, 1, 1} + signal.offset;
  if (!std::isfinite(all.x + all.y + all.z)) throw Untranslatable("a value that is not finite");
  if (signal.is_constant()) return {signal.offset};

  // Under a texture the value is not shown, but it is what an editor finds when the texture is taken away.
  const Rgb stand_in = facts(signal.texture).stand_in.value_or(Rgb{0.5f, 0.5f, 0.5f});
  const float factor = signal.matrix.x.x;
  if (signal.matrix == Matrix3<float>{} * factor && signal.offset == Rgb{0, 0, 0}) {
    if (factor == 1) return {stand_in, signal.texture};
    if (const std::optional<Signal> copy = scaled(signal.texture, factor)) return {stand_in, copy->texture};
  }
  const MatrixTexture mapped{{.texture = signal.texture}, signal.matrix, signal.offset};
  return {stand_in, add(mapped, {.is_grey = signal.is_grey()}).texture};
}

FloatInput TextureGraph::number(const Signal& signal, float low, float high) {
  const ColorInput input = color(signal.channel(0));
  return {std::clamp(input.value.x, low, high), input.texture};
}

TextureId TextureGraph::texture(const Signal& signal) {
  const ColorInput input = color(signal);
  return signal.is_constant() ? add(ProductTexture{input, {{1, 1, 1}}}, {}).texture : input.texture;
}

std::optional<UvMapping> TextureGraph::mapping_of(const Signal& signal) const {
  if (!signal.graph) return {};
  const Texture& source = entry(signal.texture).texture;
  if (const auto* image = std::get_if<ImageTexture>(&source)) return image->mapping;
  if (const auto* set = std::get_if<UdimTexture>(&source)) return set->mapping;
  return {};
}

std::vector<pxr::TfToken> TextureGraph::move_into(Look& look) {
  std::vector<TextureId> kept(nodes_.size(), TextureId::none);
  std::vector<bool> by_face;  // For each that is kept.
  std::vector<pxr::TfToken> uv_sets;
  const std::function<void(TextureId&)> keep = [&](TextureId& id) {
    TextureId& place = kept[static_cast<std::size_t>(id)];
    if (place == TextureId::none) {
      auto& [texture, facts, steps, nesting] = nodes_[static_cast<std::size_t>(id)];
      const auto* const image = std::get_if<ImageTexture>(&texture);
      const ImageTexture::Layout layout = image ? image->layout : ImageTexture::Layout::uv;
      bool reads_faces = facts.ptex || layout != ImageTexture::Layout::uv;
      for_each_operand(texture, [&](TextureId& operand) {
        keep(operand);
        reads_faces |= by_face[static_cast<std::size_t>(operand)];
      });
      look.needs.face_ids |= reads_faces;
      look.needs.face_coordinates |= facts.ptex || layout == ImageTexture::Layout::face_corners;
      if (facts.ptex) {
        const LookNeeds::Ptex file{std::get<PtexTexture>(texture).file, facts.ptex->faces,
                                   facts.ptex->format.triangles};
        if (std::ranges::count(look.needs.ptex, file) == 0) look.needs.ptex.push_back(file);
      }
      if (!facts.uv_set.IsEmpty() && std::ranges::count(uv_sets, facts.uv_set) == 0) uv_sets.push_back(facts.uv_set);
      place = static_cast<TextureId>(look.textures.size());
      look.textures.push_back(std::move(texture));
      by_face.push_back(reads_faces);
    }
    id = place;
  };
  const TextureId& color = main_color(look.material).texture;
  if (color != TextureId::none) look.needs.uv_set = facts(color).uv_set;
  for_each_input(look, keep);
  nodes_.clear();

  look.has_shape_color = color != TextureId::none && by_face[static_cast<std::size_t>(color)];
  if (look.needs.uv_set.IsEmpty() && !uv_sets.empty()) look.needs.uv_set = uv_sets.front();
  std::erase(uv_sets, look.needs.uv_set);
  return uv_sets;
}

}  // namespace motu::usd::looks
