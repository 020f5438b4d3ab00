// The part of `TextureStore` for textures that have no texels of their own.
#include "texture/arithmetic.h"
#include "texture/checks.h"
#include "texture/texture_store.h"

namespace motu {
namespace {

using Op = TextureStep::Op;

/// Each graph has a whole program of its own, so many small textures on top of a large one could fill the memory.
constexpr std::size_t max_steps_in_all = 1 << 24;

/// Where there is an origin it is subtracted first, which keeps the detail of a texture that lies far out in the world.
TextureSpace space_of(const Transform& texture_from_world) {
  const Vec3d origin = texture_from_world.linear.inverse() * -texture_from_world.translation;
  const Vec3f coarse = origin.as<float>();
  TextureSpace space{.linear = texture_from_world.linear.as<float>()};
  if (std::isfinite(coarse.x + coarse.y + coarse.z)) {
    space.coarse = coarse;
    space.fine = (origin - coarse.as<double>()).as<float>();
  } else {
    space.offset = texture_from_world.translation.as<float>();
  }
  for (const Vec3f& part : {space.linear.x, space.linear.y, space.linear.z, space.offset})
    check_triple("transform", part);
  return space;
}

}  // namespace

void TextureStore::append(const ProductTexture& texture) {
  append_graph(programs_.add({Op::product}, {node_of(texture.a), node_of(texture.b)}));
}

void TextureStore::append(const MixTexture& texture) {
  const float amount = texture.amount.value;
  append_graph(programs_.add({Op::mix}, {node_of(texture.a), node_of(texture.b),
                                         node_of({{amount, amount, amount}, texture.amount.texture})}));
}

void TextureStore::append(const CheckerTexture& texture) {
  const NodeId parity = programs_.add({Op::parity, count_of(records_)});
  append_graph(programs_.add({Op::mix}, {node_of(texture.even), node_of(texture.odd), parity}), texture.mapping);
}

void TextureStore::append(const DotsTexture& texture) {
  const NodeId dots = programs_.add({Op::dots, count_of(records_)});
  append_graph(programs_.add({Op::mix}, {node_of(texture.outside), node_of(texture.inside), dots}), texture.mapping);
}

void TextureStore::append(const BilinearTexture& texture) {
  append_graph(programs_.add({Op::bilinear, count_of(records_)}, {node_of({texture.at_00}), node_of({texture.at_10}),
                                                                  node_of({texture.at_01}), node_of({texture.at_11})}),
               texture.mapping);
  if (texture.repeats) records_.back().flags |= TextureRecord::repeat;
}

void TextureStore::append(const MatrixTexture& texture) {
  const auto& [x, y, z] = texture.matrix;
  for (const Rgb& column : {x, y, z}) check_triple("matrix", column);
  check_triple("offset", texture.offset);
  append_graph(programs_.add({Op::matrix, 0, texture.offset},
                             {node_of(texture.input), node_of({x}), node_of({y}), node_of({z})}));
}

void TextureStore::append(const MathTexture& texture) {
  static_assert(step_of(MathTexture::Operation::threshold) == Op::threshold);
  append_graph(programs_.add({step_of(texture.operation)}, {node_of(texture.a), node_of(texture.b)}));
}

void TextureStore::append(const UdimTexture& texture) {
  check_triple("fallback", texture.fallback);
  if (std::ssize(texture.tiles) > UdimTexture::max_tiles)
    throw Error("a texture has {} UDIM tiles; expected at most {}", texture.tiles.size(), UdimTexture::max_tiles);
  for (const TextureId tile : texture.tiles)
    if (tile != TextureId::none && operand(tile).flags & (TextureRecord::graph | TextureRecord::ptex))
      throw Error("a UDIM tile is texture {}; expected an image", static_cast<std::int32_t>(tile));
  append_graph(programs_.add({Op::udim, count_of(records_), texture.fallback}), texture.mapping);
  records_.back().first_level = count_of(udim_tiles_);
  udim_tiles_.push_back(count_of(texture.tiles));
  for (const TextureId tile : texture.tiles) udim_tiles_.push_back(static_cast<std::int32_t>(tile));
}

void TextureStore::append(const SolidTexture& texture) {
  if (texture.octaves < 0 || texture.octaves > SolidTexture::max_octaves)
    throw Error("a texture has {} octaves; expected 0 to {}", texture.octaves, SolidTexture::max_octaves);
  check_finite("roughness", {texture.roughness});
  check_finite("variation", {texture.variation});
  check_finite("blur", {texture.blur});
  TextureSpace space = space_of(texture.texture_from_world);
  space.pattern = texture.kind;
  space.octaves = texture.octaves;
  space.roughness = texture.roughness;
  space.variation = texture.variation;
  space.blur = texture.blur;
  append_graph(programs_.add({.op = Op::solid, .space = count_of(spaces_)}));
  spaces_.push_back(space);
}

void TextureStore::append(const FacingTexture& texture) {
  check_triple("direction", texture.direction);
  if (texture.direction == Vec3f{0, 0, 0}) throw Error("a texture's direction is 0 0 0; expected some length");
  append_graph(programs_.add({Op::facing, 0, normalize(texture.direction.as<double>()).as<float>()}));
}

void TextureStore::append(const ProjectedTexture& texture) {
  operand(texture.input);
  if (!std::visit([](const auto& input) { return requires { input.mapping; }; },
                  definitions_[static_cast<std::size_t>(texture.input)])) {
    throw Error(
        "texture {} is projected; expected one that reads uvs: an image, tiles, checks, dots or a bilinear blend",
        static_cast<std::int32_t>(texture.input));
  }
  TextureSpace space = space_of(texture.texture_from_world);
  space.projection = texture.kind;
  // Depth must not widen the footprint.
  if (texture.kind == ProjectedTexture::Kind::planar) space.linear.x.z = space.linear.y.z = space.linear.z.z = 0;
  append_graph(programs_.projected(node_of({.texture = texture.input}), count_of(spaces_)));
  spaces_.push_back(space);
}

const TextureRecord& TextureStore::operand(TextureId id) const {
  if (static_cast<std::size_t>(id) >= size())
    throw Error("a texture refers to texture {}; expected one of the {} added before it", static_cast<std::int32_t>(id),
                size());
  return records_[static_cast<std::size_t>(id)];
}

TextureStore::NodeId TextureStore::node_of(const ColorInput& input) {
  if (input.texture == TextureId::none) {
    check_triple("constant", input.value);
    return programs_.add({Op::constant, 0, input.value});
  }
  operand(input.texture);
  const auto [known, is_new] = nodes_.try_emplace(input.texture);
  if (is_new) known->second = programs_.add({Op::image, static_cast<std::int32_t>(input.texture)});
  return known->second;
}

void TextureStore::append_graph(NodeId root, const UvMapping& mapping) {
  check_mapping(mapping);
  const std::vector<TextureStep> program = programs_.program_of(root);
  if (steps_.size() + program.size() > max_steps_in_all)
    throw Error("the scene's textures take more than {0} steps in all; expected at most {0}", max_steps_in_all);
  const bool is_solid = programs_.is_solid(root);
  has_solids_ |= is_solid;
  nodes_[TextureId{count_of(records_)}] = root;
  records_.push_back({.flags = TextureRecord::graph | (is_solid ? TextureRecord::solid : 0),
                      .first_step = count_of(steps_),
                      .step_count = count_of(program)});
  place(records_.back(), mapping);
  steps_.insert(steps_.end(), program.begin(), program.end());
}

}  // namespace motu
