#pragma once
#include <span>

#include "bvh/box.h"

namespace motu {

struct Split {
  std::size_t left_count;
  float area;            ///< Of all the items' box.
  float children_area;  ///< Of the two sides' boxes together.
};

/// Divides two or more items in two, neither side empty, by the surface area heuristic over bins (Wald 2007).
/// `depth` counts the splits above this one. The result does not depend on the number of threads.
Split split_items(std::span<Item> items, int depth);

/// Builders share out ranges with at least this many items between threads.
constexpr std::size_t parallel_items = 4096;

}  // namespace motu
