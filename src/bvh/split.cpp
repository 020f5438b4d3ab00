#include "bvh/split.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <array>

namespace motu {
namespace {

constexpr int axes = 3;
/// Deeper than this only contrived input goes; halving from there on bounds the recursion.
constexpr int max_heuristic_depth = 80;

/// Twice the centre.
Float4 sort_keys(const Box& box) { return box.lower + box.upper; }

/// Folds `add(total, item)` over the items; `Total::grow` must be exact and associative.
template <class Total, class Add>
Total fold(std::span<const Item> items, Add add) {
  const auto over = [&](const tbb::blocked_range<std::size_t>& range, Total total) {
    for (std::size_t i = range.begin(); i != range.end(); ++i) add(total, items[i]);
    return total;
  };
  const tbb::blocked_range<std::size_t> all(0, items.size(), 8 * parallel_items);
  if (!all.is_divisible()) return over(all, Total{});
  return tbb::parallel_reduce(all, Total{}, over, [](Total a, const Total& b) {
    a.grow(b);
    return a;
  });
}

struct Bin {
  Box box;
  std::uint32_t count = 0;

  void grow(const Bin& other) {
    box.grow(other.box);
    count += other.count;
  }
  float cost(float per_group) const {
    return box.area() *
           static_cast<float>(static_cast<std::int32_t>((static_cast<float>(count) - 0.5f) * per_group) + 1);
  }
};

template <int count>
struct Bins {
  std::array<std::array<Bin, count>, axes> along;

  void grow(const Bins& other) {
    for (int axis = 0; axis < axes; ++axis) {
      for (int i = 0; i < count; ++i) along[axis][i].grow(other.along[axis][i]);
    }
  }
};

Split halve(std::span<const Item> items) {
  const auto bounds = [](std::span<const Item> part) {
    return fold<Box>(part, [](Box& box, const Item& item) { box.grow(item.box()); });
  };
  const std::size_t half = items.size() / 2;
  const Box left = bounds(items.first(half)), right = bounds(items.subspan(half));
  Box all = left;
  all.grow(right);
  return {half, all.area(), left.area() + right.area()};
}

template <int count>
Split split_binned(std::span<Item> items, int group) {
  const float per_group = 1.f / static_cast<float>(group);
  const Box keys = fold<Box>(items, [](Box& box, const Item& item) { box.grow(sort_keys(item.box())); });
  const Float4 scale = keys.extent() > 1e-30f ? (count * 0.9999f) / keys.extent() : Float4{};
  const auto bins_of = [&](const Box& box) {
    return __builtin_convertvector((sort_keys(box) - keys.lower) * scale, Int4);
  };
  const auto bins = fold<Bins<count>>(items, [&](Bins<count>& total, const Item& item) {
    const Bin own{item.box(), 1};
    const Int4 bin = bins_of(own.box);
    for (int axis = 0; axis < axes; ++axis) total.along[axis][bin[axis]].grow(own);
  });

  float best_cost = std::numeric_limits<float>::infinity();
  int best_axis = -1, best_cut = 0;
  for (int axis = 0; axis < axes; ++axis) {
    if (scale[axis] == 0) continue;  // Otherwise the first and last bins are filled.
    std::array<float, count> right_cost;
    Bin left, right;
    for (int cut = count - 1; cut > 0; --cut) {
      right.grow(bins.along[axis][cut]);
      right_cost[cut] = right.cost(per_group);
    }
    for (int cut = 1; cut < count; ++cut) {
      left.grow(bins.along[axis][cut - 1]);
      const float cost = left.cost(per_group) + right_cost[cut];
      if (cost < best_cost) {
        best_cost = cost;
        best_axis = axis;
        best_cut = cut;
      }
    }
  }
  if (best_axis < 0) return halve(items);

  Box left, right;
  for (int i = 0; i < count; ++i) (i < best_cut ? left : right).grow(bins.along[best_axis][i].box);
  const float children_area = left.area() + right.area();
  left.grow(right);
  const auto middle = std::partition(items.begin(), items.end(),
                                     [&](const Item& item) { return bins_of(item.box())[best_axis] < best_cut; });
  return {static_cast<std::size_t>(middle - items.begin()), left.area(), children_area};
}

}  // namespace

Split split_items(std::span<Item> items, int group, int depth) {
  if (items.size() == 2 || depth > max_heuristic_depth) return halve(items);
  if (items.size() <= 6) return split_binned<4>(items, group);
  if (items.size() <= 24) return split_binned<8>(items, group);
  return items.size() <= 200 ? split_binned<16>(items, group) : split_binned<32>(items, group);
}

}  // namespace motu
