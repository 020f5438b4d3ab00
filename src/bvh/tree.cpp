// The binary tree is collapsed to the wide tree of least cost (Ylitie et al. 2017).
#include "bvh/tree.h"

#include <tbb/parallel_for.h>

#include <array>

#include "bvh/split.h"

namespace motu {
namespace {

constexpr int node_lines = sizeof(Node) / line_bytes;

/// Covers the rounding of a ray's origin to float, and of the triangle test's and the box test's arithmetic.
Box padded(const Box& box, float parent_extent) {
  const Float4 pad = max4(abs4(box.lower), abs4(box.upper)) * 0x1p-22f + parent_extent * 0x1p-19f;
  return {box.lower - pad, box.upper + pad};
}

/// Stores the boxes in 8 bits a plane, rounding outward. `all` is their union.
void quantise(std::span<const Box> boxes, const Box& all, Node& node) {
  const float extent = max3(all.extent());
  const Box grid = padded(all, extent);
  const Int4 step_bits = ((Int4)max4(grid.extent() / 254.99f, Float4{} + 1e-30f) + 0xffff) & ~0xffff;
  for (int axis = 0; axis < 3; ++axis) {
    node.origin[axis] = grid.lower[axis];
    node.step[axis] = step_bits[axis] >> 16;
  }
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Box box = padded(boxes[i], extent);
    const Int4 lower = __builtin_convertvector((box.lower - grid.lower) / (Float4)step_bits, Int4);
    const Int4 upper = __builtin_convertvector((box.upper - grid.lower) / (Float4)step_bits, Int4) + 1;
    for (int axis = 0; axis < 3; ++axis) {
      auto& rows = axis == 0 ? node.x : axis == 1 ? node.y : node.z;
      rows[0][i] = lower[axis];
      rows[1][i] = upper[axis];
    }
  }
}

template <class Body>
void for_each_child(int children, std::size_t leaves, const Body& body) {
  if (leaves >= parallel_items) return tbb::parallel_for(0, children, body);
  for (int i = 0; i < children; ++i) body(i);
}

}  // namespace

struct Tree::Children {
  std::array<std::uint32_t, node_width> nodes;
  int count = 0;
};

struct Tree::Size {
  std::uint64_t lines_below = 0, nodes = 0;
  int stack_depth = 0;
};

Tree::Tree(std::vector<Item> leaves) : binary_(std::move(leaves)), forks_(binary_.leaf_count() - 1) {
  // Besides its area, a node has a price for its memory, in areas of a typical leaf.
  double logarithms = 0;
  for (std::uint32_t leaf = 0; leaf < binary_.leaf_count(); ++leaf) {
    logarithms += std::bit_cast<std::uint32_t>(binary_.item(leaf).box().area());
  }
  const auto typical_area = std::bit_cast<float>(static_cast<std::uint32_t>(logarithms / binary_.leaf_count()));
  plan(binary_.root(), std::max(4 * typical_area, std::numeric_limits<float>::min()));
  const Size size = measure(binary_.root());
  lines_ = 1 + node_lines + size.lines_below;
  node_count_ = size.nodes;
  stack_depth_ = size.stack_depth + 1;
}

Tree::Costs Tree::plan(std::uint32_t node, float node_price) {
  if (binary_.is_leaf(node)) return {};
  const auto [left_node, right_node] = binary_.children(node);
  Costs left, right, own{};
  both(
      binary_.leaves_below(node), [&] { left = plan(left_node, node_price); },
      [&] { right = plan(right_node, node_price); });

  std::array<std::uint64_t, node_width + 1> left_share{};
  const auto most_places = [&](std::uint32_t child, int places) {
    return static_cast<int>(std::min<std::uint32_t>(places - 1, binary_.leaves_below(child)));
  };
  for (int places = 2; places <= node_width; ++places) {
    const int most = most_places(left_node, places), least = std::min(most, places - most_places(right_node, places));
    own[places] = std::numeric_limits<float>::infinity();
    left_share[places] = least;
    for (int share = least; share <= most; ++share) {
      const float cost = left[share] + right[places - share];
      left_share[places] = cost < own[places] ? share : left_share[places];
      own[places] = std::min(cost, own[places]);
    }
  }
  own[1] = own[node_width] + binary_.item(node).box().area() + node_price;
  for (int places = 2; places <= node_width; ++places) {
    if (places < node_width && own[1] < own[places]) {
      own[places] = own[1];
    } else {
      forks_[node - binary_.leaf_count()].left_shares |= left_share[places] << 4 * places;
    }
  }
  return own;
}

void Tree::collect(std::uint32_t node, int places, Children& children) const {
  const int left_share =
      binary_.is_leaf(node) ? 0 : static_cast<int>(forks_[node - binary_.leaf_count()].left_shares >> 4 * places & 15);
  if (left_share == 0) {
    children.nodes[children.count++] = node;
    return;
  }
  collect(binary_.children(node)[0], left_share, children);
  collect(binary_.children(node)[1], places - left_share, children);
}

Tree::Children Tree::children_of(std::uint32_t node) const {
  Children children;
  collect(node, node_width, children);
  // A ray that wants any hit tries the last child first: let that be the one with the least below it.
  const auto rank = [&](std::uint32_t child) { return std::pair(~binary_.leaves_below(child), child); };
  std::ranges::sort(std::span(children.nodes).first(children.count), {}, rank);
  return children;
}

Tree::Size Tree::measure(std::uint32_t node) {
  const Children children = children_of(node);
  std::array<Size, node_width> sizes;
  for_each_child(children.count, binary_.leaves_below(node), [&](int i) {
    const std::uint32_t child = children.nodes[i];
    if (!binary_.is_leaf(child)) sizes[i] = measure(child);
    sizes[i].lines_below += binary_.is_leaf(child) ? binary_.item(child).lines : node_lines;
  });
  Size total{.nodes = 1};
  for (int i = 0; i < children.count; ++i) {
    total.lines_below += sizes[i].lines_below;
    total.nodes += sizes[i].nodes;
    total.stack_depth = std::max(total.stack_depth, children.count - 1 + sizes[i].stack_depth);
  }
  if (!binary_.is_leaf(node))
    forks_[node - binary_.leaf_count()].lines_below = static_cast<std::uint32_t>(total.lines_below);
  return total;
}

Box Tree::write(std::byte* object, const WriteLeaf& write_leaf) const {
  write_node(binary_.root(), object, 1, 1 + node_lines, write_leaf);
  return binary_.item(binary_.root()).box();
}

void Tree::write_node(std::uint32_t node, std::byte* object, std::uint32_t line, std::uint32_t first_free,
                      const WriteLeaf& write_leaf) const {
  const Children children = children_of(node);
  Node& wide = *new (object + line * line_bytes) Node{.first_child = make_ref(first_free - line, Kind::node)};
  wide.count = children.count;
  std::array<Box, node_width> boxes;
  std::array<std::uint32_t, node_width> child_line, below;
  std::uint32_t next = first_free;
  for (int i = 0; i < children.count; ++i) {
    const bool is_leaf = binary_.is_leaf(children.nodes[i]);
    const Item& item = binary_.item(children.nodes[i]);
    boxes[i] = item.box();
    child_line[i] = next;
    wide.child[i] = make_ref(next - first_free, is_leaf ? item.kind : Kind::node);
    next += is_leaf ? item.lines : node_lines;
  }
  quantise(std::span(boxes).first(children.count), binary_.item(node).box(), wide);
  for (int i = 0; i < children.count; ++i) {
    below[i] = next;
    if (!binary_.is_leaf(children.nodes[i])) next += forks_[children.nodes[i] - binary_.leaf_count()].lines_below;
  }
  for_each_child(children.count, binary_.leaves_below(node), [&](int i) {
    if (binary_.is_leaf(children.nodes[i])) {
      write_leaf(binary_.item(children.nodes[i]), object + child_line[i] * line_bytes);
    } else {
      write_node(children.nodes[i], object, child_line[i], below[i], write_leaf);
    }
  });
}

Box child_box(const Node& node, int child) {
  const Float4 origin{node.origin[0], node.origin[1], node.origin[2], 0};
  const auto step = (Float4)(Int4{node.step[0], node.step[1], node.step[2], 0} << 16);
  const auto corner = [&](int side) {
    const Int4 planes{node.x[side][child], node.y[side][child], node.z[side][child], 0};
    return origin + step * __builtin_convertvector(planes, Float4);
  };
  return {corner(0), corner(1)};
}

}  // namespace motu
