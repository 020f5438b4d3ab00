#include "bvh/quad_leaves.h"

#include "bvh/spatial_splits.h"
#include "bvh/split.h"

namespace motu {
namespace {

/// The place of `value` among the first `count`, added if it is new; the array's size if there is no room.
template <std::size_t size>
std::size_t find_or_add(std::array<std::uint32_t, size>& values, std::size_t& count, std::uint32_t value) {
  std::size_t place = count;
  for (std::size_t i = 0; i < count; ++i) place = values[i] == value ? i : place;  // Without a branch to guess.
  if (place == count && count < size) values[count++] = value;
  return place;
}

}  // namespace

QuadLeaves::QuadLeaves(const QuadMesh& mesh, std::span<const Quad> quads, std::size_t spare_quads, const Shape* shapes)
    : mesh_(mesh),
      shapes_(shapes ? shapes : mesh.shapes.data()),
      quads_(quads),
      pieces_(cut_slivers(mesh, quads, spare_quads)) {
  if (pieces_.empty()) return;
  group(pieces_, 0, leaves_);
  for (Leaf& leaf : leaves_) {
    QuadLeaf& header = leaf.header;
    lines_ += header.lines();
    outside_words_ += leaf.later_key_words();
    header.outside = static_cast<std::uint32_t>(outside_words_);
    outside_words_ += std::max(0, header.attribute_words() - header.inside_words());
  }
}

/// False if the pieces do not fit in one leaf.
bool QuadLeaves::gather(std::span<const Item> pieces, Leaf& leaf) const {
  std::size_t quad_count = 0, vertex_count = 0;
  for (const Item& piece : pieces) {
    if (piece.cuts == 0 && quad_count < QuadLeaf::max_quads) {
      leaf.quads[quad_count++] = piece.index;
    } else if (find_or_add(leaf.quads, quad_count, piece.index) == QuadLeaf::max_quads) {
      return false;
    }
  }
  const std::uint32_t first_shape = quads_[leaf.quads[0]].shape;
  const int keys = mesh_.keys(first_shape);
  bool mixed = first_shape >= QuadLeaf::small_shapes, small = true, filtered = false, normals = false, uvs = false;
  for (std::size_t i = 0; i < quad_count; ++i) {
    const Quad& quad = quads_[leaf.quads[i]];
    if (mesh_.keys(quad.shape) != keys) return false;
    leaf.corners[i] = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const std::size_t vertex = find_or_add(leaf.vertices, vertex_count, quad.vertices[corner]);
      if (vertex == QuadLeaf::max_vertices) return false;
      leaf.corners[i] |= vertex << 4 * corner;
    }
    const Shape& shape = shapes_[quad.shape];
    mixed |= quad.shape != first_shape;
    small &= quad.shape <= QuadLeaf::mixed_shapes && quad.id.triangle >> QuadLeaf::small_shape_bits == 0;
    filtered |= !shape.stops_every_ray();
    normals |= shape.has_normals;
    uvs |= shape.uvs == Shape::Uvs::stored;
  }
  leaf.header = {.vertex_count = static_cast<std::uint32_t>(vertex_count),
                 .quad_count = static_cast<std::uint32_t>(quad_count),
                 .has_normals = normals,
                 .has_uvs = uvs,
                 .deforms = keys > 1,
                 .filtered = filtered,
                 .shape = !mixed  ? first_shape
                          : small ? QuadLeaf::small_shapes
                                  : QuadLeaf::mixed_shapes};
  leaf.first_piece = static_cast<std::uint32_t>(pieces.data() - pieces_.data());
  leaf.piece_count = static_cast<std::uint16_t>(pieces.size());
  leaf.keys = static_cast<std::uint16_t>(keys);
  return true;
}

void QuadLeaves::group(std::span<Item> pieces, int depth, std::vector<Leaf>& leaves) const {
  Leaf leaf{};
  const bool fits = pieces.size() <= 2 * std::size_t{QuadLeaf::max_quads} && gather(pieces, leaf);
  if (pieces.size() == 1) return leaves.push_back(leaf);
  // So few that do not fit share hardly any vertices, and fill a leaf with half as many quads.
  const bool are_loose = !fits && pieces.size() <= QuadLeaf::max_quads;
  const Split split = split_items(pieces, are_loose ? QuadLeaf::max_vertices / 4 : QuadLeaf::max_quads, depth);
  // A leaf takes as long to test full as empty, so quads stay together unless there is much air between them.
  if (fits && split.children_area >= 0.5f * split.area) return leaves.push_back(leaf);
  if (pieces.size() < 8 * parallel_items) {
    group(pieces.first(split.left_count), depth + 1, leaves);
    return group(pieces.subspan(split.left_count), depth + 1, leaves);
  }
  std::vector<Leaf> right;
  tbb::parallel_invoke([&] { group(pieces.first(split.left_count), depth + 1, leaves); },
                       [&] { group(pieces.subspan(split.left_count), depth + 1, right); });
  leaves.insert(leaves.end(), right.begin(), right.end());
}

void QuadLeaves::list(std::vector<Item>& items) const {
  for (std::uint32_t i = 0; i < leaves_.size(); ++i) {
    Box box;
    for (const Item& piece : pieces_of(leaves_[i])) box.grow(piece.box());
    items.push_back(
        {to_vec3(box.lower), i, to_vec3(box.upper), Kind::quads, static_cast<std::uint8_t>(leaves_[i].header.lines())});
  }
}

Sweep QuadLeaves::sweep(const Item& leaf) const {
  const std::span<const Item> pieces = pieces_of(leaves_[leaf.index]);
  const int keys = leaves_[leaf.index].keys;
  if (keys == 1) return {leaf.box(), leaf.box()};
  std::vector<Box> boxes(keys);
  for (int key = 0; key < keys; ++key) {
    for (const Item& piece : pieces) boxes[key].grow(piece_box(mesh_, quads_[piece.index], piece, key));
  }
  return Sweep::through(boxes);
}

void QuadLeaves::write(std::uint32_t index, std::byte* to, std::byte* object, std::uint32_t first_outside) const {
  const Leaf& contents = leaves_[index];
  QuadLeaf header = contents.header;
  header.outside += first_outside;
  const QuadLeaf& leaf = *new (to) QuadLeaf(header);
  std::copy_n(contents.corners.begin(), leaf.quad_count, const_cast<std::uint16_t*>(leaf.corners()));
  if (leaf.deforms) const_cast<std::int32_t&>(leaf.key_count()) = contents.keys;
  const auto set = [&](int word, auto value) {
    const_cast<std::uint32_t&>(leaf.attribute(object, word)) = std::bit_cast<std::uint32_t>(value);
  };
  std::array<std::uint32_t, QuadLeaf::max_vertices> vertex_shapes{};
  for (int i = 0; i < leaf.quad_count; ++i) {
    const Quad& quad = quads_[contents.quads[i]];
    QuadId id = quad.id;
    if (leaf.shape == QuadLeaf::small_shapes) id.triangle |= quad.shape << QuadLeaf::small_shape_bits;
    if (leaf.shape == QuadLeaf::mixed_shapes) set(i, quad.shape);
    set(leaf.first_id() + i, id);
    for (int corner = 0; leaf.deforms && corner < 4; ++corner)
      vertex_shapes[contents.corners[i] >> 4 * corner & 15] = quad.shape;
  }
  for (int i = 0; i < leaf.vertex_count; ++i) {
    const std::uint32_t vertex = contents.vertices[i];
    for (int key = 0; key < contents.keys; ++key) {
      const KeyVertex at = mesh_.at_key(vertex_shapes[i], vertex, key);
      auto* coordinates = const_cast<float*>(leaf.key_coordinates(object, key));
      for (int axis = 0; axis < 3; ++axis) coordinates[axis * leaf.vertex_count + i] = at.position[axis];
      if (leaf.has_normals) const_cast<std::uint32_t&>(leaf.normal(object, key, i)) = at.normal;
    }
    if (leaf.has_uvs && vertex < mesh_.uvs.size()) {
      set(leaf.first_uv() + 2 * i, mesh_.uvs[vertex].x);
      set(leaf.first_uv() + 2 * i + 1, mesh_.uvs[vertex].y);
    }
  }
}

}  // namespace motu
