// The primitives of a written object, in one form that can be thinned, simplified and written again.
#pragma once
#include <array>
#include <vector>

#include "bvh/box.h"
#include "bvh/quantise.h"

namespace motu::stand_in {

struct Corner {
  Vec3f position;
  std::uint32_t normal;  ///< These two are zero if its shape has none.
  Vec2f uv;
};

struct Piece {
  enum class Role : std::uint8_t {
    foliage,  ///< It may be left out, if others grow in its place.
    compact,  ///< The same where such are sparse. Side by side they may be a wall, which thinning would open.
    solid,    ///< Part of a large surface, which is simplified.
    exact,    ///< It emits, bounds a medium or tints shadows.
  };

  Box box;                            ///< Before it grows.
  const std::byte* record = nullptr;  ///< A still `Instance` or a `Quadric`. Null for a quad,
  std::array<Corner, 4> corners{};    ///< whose last two are the same in a lone triangle.
  QuadId id{};
  std::uint32_t shape = 0;
  float area = 0;        ///< Before it grows.
  float whole_area = 0;  ///< Of all that it is joined to.
  float growth = 1;      ///< Of its area.
  Role role = Role::foliage;
  bool is_instance = false;
  bool keeps_its_edges = false;  ///< Even as part of a solid.
  bool is_half_hidden = false;   ///< It is a face of something closed, and its other faces hide half of its area.

  bool can_thin() const { return role == Role::foliage || role == Role::compact; }
  bool is_triangle() const { return corners[2].position == corners[3].position; }
};

/// All that is below a node.
struct Pieces {
  std::vector<Piece> list;
  float thinning_error = 0, surface_error = 0;  ///< So far, in the object's units.
  float motion = 0;                             ///< Pieces stand still, and this far from where they may be.
};

/// Calls `visit(Ref, const Box&)` for the leaves below a node, in the order of the tree.
template <class Visit>
void for_each_leaf(const std::byte* object, Ref node, const Visit& visit) {
  const WrittenChildren children(object, node);
  for (int i = 0; i < children.count(); ++i) {
    const Ref child = children.ref(i);
    WrittenChildren(object, child).count() > 0 ? for_each_leaf(object, child, visit) : visit(child, children.box(i));
  }
}

}  // namespace motu::stand_in
