// Which of a written object's quads hang together. That tells a leaf of a tree from a patch of the ground.
#pragma once
#include <span>

#include "scene/stand_ins/pieces.h"

namespace motu::stand_in {

/// A sliver that was cut is in several leaves. This picks one of them, given a leaf's box.
bool owns_quad(const QuadLeaf& leaf, int quad, const Box& box);
float quad_area(const QuadLeaf& leaf, int quad);

class Components {
 public:
  struct Component {
    float area = 0;
    std::uint32_t triangles = 0, vertices = 0;

    /// By Euler's formula.
    bool is_closed() const { return vertices >= 4 && triangles >= 2 * vertices - 4; }
  };

  /// Quads that have a corner at the same position are joined.
  Components(const std::byte* object, Ref root);

  std::span<const Component> all() const { return components_; }
  /// For each vertex of that leaf, its place in `all`.
  const std::uint32_t* of_leaf(Ref leaf) const;

 private:
  std::vector<std::pair<Ref, std::uint32_t>> leaves_;  ///< With their first vertices; sorted.
  std::vector<std::uint32_t> of_vertex_;
  std::vector<Component> components_;
};

}  // namespace motu::stand_in
