// Gives the nodes of a packed scene their stand-ins. See docs/lod.md.
#pragma once
#include "scene/block.h"
#include "scene/draft.h"

namespace motu {

struct StandIns {
  StandInTable table;
  int stack_depth = 0;  ///< Of the deepest.
  std::uint64_t bytes = 0;
};

/// Appends them to `block`, which holds all of `drafts`, and marks their nodes. No thread count changes the bytes.
StandIns add_stand_ins(const Drafts& drafts, Block& block);

}  // namespace motu
