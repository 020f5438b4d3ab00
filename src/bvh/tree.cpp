// A binary tree by the surface area heuristic, collapsed to the wide tree of least cost (Ylitie et al. 2017).
#include "bvh/tree.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <array>
#include <numeric>

#include "bvh/split.h"
#include "bvh/tune.h"

namespace motu {
namespace {

constexpr int node_lines = sizeof(Node) / line_bytes;

/// Covers the rounding of a ray's origin to float, and of the triangle test's and the box test's arithmetic.
Box padded(const Box& box, float parent_extent) {
  const Float4 pad = max4(abs4(box.lower), abs4(box.upper)) * 0x1p-22f + parent_extent * 0x1p-19f;
  return {box.lower - pad, box.upper + pad};
}

/// Stores the boxes in 8 bits a plane, rounding outward, and returns their union.
Box quantise(std::span<const Box> boxes, Node& node) {
  Box all;
  for (const Box& box : boxes) all.grow(box);
  if (boxes.empty()) return all;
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
  return all;
}

template <class Body>
void for_each_child(int children, std::size_t leaves, const Body& body) {
  if (leaves >= parallel_items) return tbb::parallel_for(0, children, body);
  for (int i = 0; i < children; ++i) body(i);
}

}  // namespace

struct Tree::Plan {
  std::uint32_t middle = 0;
  /// Entry n: the least summed area of wide nodes, if the subtree may take n places in its parent.
  std::array<float, node_width + 1> cost{};
};

struct Tree::Children {
  std::array<Range, node_width> ranges;
  int count = 0;
};

struct Tree::Size {
  std::uint64_t lines_below = 0, nodes = 0;
  int stack_depth = 0;
};

Tree::Tree(std::vector<Item> leaves) : leaves_(std::move(leaves)), forks_(leaves_.size() + 1) {
  const auto count = static_cast<std::uint32_t>(leaves_.size());
  whole_ = {0, count, plan(0, count, 0).middle};
  const Size size = measure(whole_);
  lines_ = 1 + node_lines + size.lines_below;
  node_count_ = size.nodes;
  stack_depth_ = size.stack_depth + 1;
}

Tree::Plan Tree::plan(std::uint32_t first, std::uint32_t count, int depth) {
  if (count <= 1) return {};
  const Split split = split_items({&leaves_[first], count}, depth);
  const auto left_count = static_cast<std::uint32_t>(split.left_count), right_count = count - left_count;
  Plan left, right;
  const auto plan_left = [&] { left = plan(first, left_count, depth + 1); };
  const auto plan_right = [&] { right = plan(first + left_count, right_count, depth + 1); };
  if (count >= parallel_items) {
    tbb::parallel_invoke(plan_left, plan_right);
  } else {
    plan_left();
    plan_right();
  }

  Plan own{first + left_count};
  std::array<std::uint64_t, node_width + 1> left_share{};
  const int width = TUNE(WIDTH, node_width);
  for (int places = 2; places <= width; ++places) {
    const int most = static_cast<int>(std::min<std::uint32_t>(places - 1, left_count));
    const int least = std::min(most, places - static_cast<int>(std::min<std::uint32_t>(places - 1, right_count)));
    own.cost[places] = std::numeric_limits<float>::infinity();
    left_share[places] = least;
    for (int share = least; share <= most; ++share) {
      const float cost = left.cost[share] + right.cost[places - share];
      if (cost < own.cost[places]) {
        own.cost[places] = cost;
        left_share[places] = share;
      }
    }
  }
  own.cost[1] = own.cost[width] + std::max(split.area, std::numeric_limits<float>::min());
  Fork& fork = forks_[own.middle] = {left.middle, right.middle, 0, 0};
  for (int places = 2; places <= width; ++places) {
    if (places < width && own.cost[1] < own.cost[places]) {
      own.cost[places] = own.cost[1];
    } else {
      fork.left_shares |= left_share[places] << 4 * places;
    }
  }
  return own;
}

void Tree::collect(const Range& range, int places, Children& children) const {
  const Fork& fork = forks_[range.middle];
  const int left_share = range.count > 1 ? static_cast<int>(fork.left_shares >> 4 * places & 15) : 0;
  if (left_share == 0) {
    children.ranges[children.count++] = range;
    return;
  }
  const std::uint32_t left_count = range.middle - range.first;
  collect({range.first, left_count, fork.left_middle}, left_share, children);
  collect({range.middle, range.count - left_count, fork.right_middle}, places - left_share, children);
}

Tree::Children Tree::children_of(const Range& range) const {
  Children children;
  if (range.count > 0) collect(range, TUNE(WIDTH, node_width), children);
  return children;
}

Tree::Size Tree::measure(const Range& range) {
  const Children children = children_of(range);
  std::array<Size, node_width> sizes;
  for_each_child(children.count, range.count, [&](int i) {
    const Range& child = children.ranges[i];
    if (child.count > 1) sizes[i] = measure(child);
    sizes[i].lines_below += child.count > 1 ? node_lines : leaves_[child.first].lines;
  });
  Size total{.nodes = 1};
  for (int i = 0; i < children.count; ++i) {
    total.lines_below += sizes[i].lines_below;
    total.nodes += sizes[i].nodes;
    total.stack_depth = std::max(total.stack_depth, children.count - 1 + sizes[i].stack_depth);
  }
  forks_[range.middle].lines_below = total.lines_below;
  return total;
}

Box Tree::write(std::byte* object, const WriteLeaf& write_leaf) const {
  return write_node(whole_, object, 1, 1 + node_lines, write_leaf);
}

Box Tree::write_node(const Range& range, std::byte* object, std::uint32_t line, std::uint32_t first_free,
                     const WriteLeaf& write_leaf) const {
  const Children children = children_of(range);
  Node node{};
  node.first_child = make_ref(first_free, Kind::node);
  node.count = children.count;
  std::array<std::uint32_t, node_width> child_line, below;
  std::uint32_t next = first_free;
  for (int i = 0; i < children.count; ++i) {
    const bool inner = children.ranges[i].count > 1;
    const Item& leaf = leaves_[children.ranges[i].first];
    child_line[i] = next;
    node.child[i] = make_ref(next - first_free, inner ? Kind::node : static_cast<Kind>(leaf.kind));
    next += inner ? node_lines : leaf.lines;
  }
  for (int i = 0; i < children.count; ++i) {
    below[i] = next;
    if (children.ranges[i].count > 1) next += forks_[children.ranges[i].middle].lines_below;
  }

  std::array<Box, node_width> boxes;
  for_each_child(children.count, range.count, [&](int i) {
    const Range& child = children.ranges[i];
    if (child.count > 1) {
      boxes[i] = write_node(child, object, child_line[i], below[i], write_leaf);
    } else {
      write_leaf(leaves_[child.first], object + child_line[i] * line_bytes);
      boxes[i] = leaves_[child.first].box();
    }
  });
  const Box bounds = quantise({boxes.data(), static_cast<std::size_t>(children.count)}, node);

  // A ray that wants any hit tries the last child first: make that the likeliest to block it.
  if (const int mode = TUNE(ORDER, 1)) {
    std::array<int, node_width> order;
    std::iota(order.begin(), order.end(), 0);
    const auto rank = [&](int i) {
      const float n = children.ranges[i].count, a = boxes[i].area();
      return mode == 1 ? -n : mode == 2 ? a : mode == 3 ? -a : mode == 4 ? a / n : mode == 5 ? n / a : n;
    };
    std::stable_sort(order.begin(), order.begin() + children.count, [&](int a, int b) { return rank(a) < rank(b); });
    const Node unsorted = node;
    for (int i = 0; i < children.count; ++i) {
      node.child[i] = unsorted.child[order[i]];
      for (int side = 0; side < 2; ++side) {
        node.x[side][i] = unsorted.x[side][order[i]];
        node.y[side][i] = unsorted.y[side][order[i]];
        node.z[side][i] = unsorted.z[side][order[i]];
      }
    }
  }
  std::memcpy(object + line * line_bytes, &node, sizeof node);
  return bounds;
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
