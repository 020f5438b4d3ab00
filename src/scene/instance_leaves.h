#pragma once
#include "scene/draft.h"

namespace motu {

/// The leaves that stand for one object's instances, whose own objects are in the block already.
/// A large instance is opened: each of several subtrees gets a leaf (re-braiding, Benthin et al. 2017).
class InstanceLeaves {
 public:
  /// Appends one item for each leaf to `items`. `drafts` must outlive this.
  InstanceLeaves(const Drafts& drafts, const DraftObject& parent, const std::byte* block, std::vector<Item>& items);

  std::size_t size() const { return leaves_.size(); }
  Instance record(std::uint32_t leaf) const;

 private:
  struct Leaf {
    std::uint32_t instance;
    Ref start;
  };

  Placement placement_of(const DraftPlacement& instance) const;

  const Drafts& drafts_;
  const DraftObject& parent_;
  std::vector<Leaf> leaves_;
};

/// Bounds in the parent of what has the bounds `turned` about the placement's position.
Box placed_box(const Box& turned, const Placement& placement);

}  // namespace motu
