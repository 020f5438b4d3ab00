#pragma once
#include <span>
#include <vector>

#include "bvh/box.h"
#include "bvh/quad_mesh.h"

namespace motu {

/// Groups some of an object's quads into leaves, and writes them.
class QuadLeaves {
 public:
  /// `mesh` and `quads` must outlive this. Slanted slivers may be put in several leaves, up to `spare_quads` times in
  /// all. `shapes` is a table to use in place of the mesh's.
  QuadLeaves(const QuadMesh& mesh, std::span<const Quad> quads, std::size_t spare_quads, const Shape* shapes = nullptr);

  /// Appends one item for each leaf.
  void list(std::vector<Item>& items) const;
  Sweep sweep(const Item& leaf) const;
  std::uint64_t lines() const { return lines_; }
  /// The attributes and later keys that do not fit inside the leaves.
  std::uint64_t outside_words() const { return outside_words_; }

  /// Writes leaf `index` at `to`, and its other attributes among those from word `first_outside` of `object`.
  void write(std::uint32_t index, std::byte* to, std::byte* object, std::uint32_t first_outside) const;

 private:
  /// With the quads and the mesh's vertices that it stands for.
  struct Leaf {
    QuadLeaf header;  ///< `outside` counts from the first leaf's.
    std::array<std::uint16_t, QuadLeaf::max_quads> corners;
    std::array<std::uint32_t, QuadLeaf::max_quads> quads;
    std::array<std::uint32_t, QuadLeaf::max_vertices> vertices;
    std::uint32_t first_piece;
    std::uint16_t piece_count, keys;

    std::uint32_t later_key_words() const { return (keys - 1) * header.key_words(); }
  };

  bool gather(std::span<const Item> pieces, Leaf& leaf) const;
  void group(std::span<Item> pieces, int depth, std::vector<Leaf>& leaves) const;
  std::span<const Item> pieces_of(const Leaf& leaf) const { return {&pieces_[leaf.first_piece], leaf.piece_count}; }

  const QuadMesh& mesh_;
  const Shape* shapes_;
  std::span<const Quad> quads_;
  std::vector<Item> pieces_;  ///< Of quads; those of a leaf stand together.
  std::vector<Leaf> leaves_;
  std::uint64_t lines_ = 0, outside_words_ = 0;
};

}  // namespace motu
