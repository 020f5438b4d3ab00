#pragma once
#include "bvh/tree.h"

namespace motu {

/// A tree whose leaves are branches that are written already. They must outlive it.
class BranchTree : public Tree {
 public:
  BranchTree(std::vector<const Branch*> branches, bool moves, TreeRole role)
      : Tree(items_of(branches), moves ? [&](const Item& item) { return branches[item.index]->sweep; } : SweepOf(),
             role),
        branches_(std::move(branches)) {}

  /// As `Tree::write`.
  Box write_over(std::byte* object, std::uint32_t line) const {
    return write(object, line, [&](const Item& item, std::byte* to) { branches_[item.index]->write(object, to); });
  }

 private:
  static std::vector<Item> items_of(const std::vector<const Branch*>& branches) {
    std::vector<Item> items(branches.size());
    for (std::uint32_t i = 0; i < items.size(); ++i) {
      items[i] = branches[i]->item;
      items[i].index = i;
    }
    return items;
  }

  std::vector<const Branch*> branches_;
};

}  // namespace motu
