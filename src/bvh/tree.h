#pragma once
#include <functional>
#include <vector>

#include "bvh/box.h"
#include "packed/geometry_records.h"

namespace motu {

/// The wide tree over one object's leaves: planned first, so that its size is known, then written in place.
/// Every subtree is contiguous.
class Tree {
 public:
  using WriteLeaf = std::function<void(const Item& leaf, std::byte* to)>;
  /// Where the root goes, after the object's header.
  static constexpr Ref root = make_ref(1, Kind::node);

  /// Each item is one leaf, with its `kind` and `lines` set. There may be none.
  explicit Tree(std::vector<Item> leaves);

  /// From the object's start to the end of its last leaf.
  std::uint64_t lines() const { return lines_; }
  std::uint64_t node_count() const { return node_count_; }
  /// The most children that can wait on a ray's stack.
  int stack_depth() const { return stack_depth_; }

  /// Writes the nodes, calls `write_leaf` from any thread for each leaf, and returns the bounds.
  Box write(std::byte* object, const WriteLeaf& write_leaf) const;

 private:
  /// Leaves `first` to `first + count`, which the binary tree divides before leaf `middle`.
  struct Range {
    std::uint32_t first, count, middle;
  };
  /// The binary node whose `middle` is its index.
  struct Fork {
    std::uint32_t left_middle, right_middle;
    std::uint64_t left_shares;  ///< Nibble n: of n places in a wide node, those that go left. 0 keeps it whole.
    std::uint64_t lines_below;  ///< Once it is known to be a wide node.
  };
  struct Plan;
  struct Children;
  struct Size;

  Plan plan(std::uint32_t first, std::uint32_t count, int depth);
  void collect(const Range& range, int places, Children& children) const;
  Children children_of(const Range& range) const;
  Size measure(const Range& range);
  Box write_node(const Range& range, std::byte* object, std::uint32_t line, std::uint32_t first_free,
                 const WriteLeaf& write_leaf) const;

  std::vector<Item> leaves_;
  std::vector<Fork> forks_;
  Range whole_{};
  std::uint64_t lines_ = 0, node_count_ = 0;
  int stack_depth_ = 0;
};

/// A child's box as the tracer sees it, to within rounding.
Box child_box(const Node& node, int child);

}  // namespace motu
