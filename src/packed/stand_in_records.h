// A stand-in is a small, coarse tree that distant diffuse rays enter in place of a node. All of them follow the objects
// in the block. Their leaves are ordinary ones, of the node's own object. See docs/lod.md.
#pragma once
#include <cstdint>

#include "motu/vector.h"

namespace motu {

constexpr int coarsest_stand_in = 15;

/// How far a stand-in of that grade may stray from what it stands for, in the longest steps of its node's grid.
MOTU_FN constexpr float stand_in_steps(int grade) {
  return static_cast<float>(1 << (grade + 1) / 2) * (grade % 2 ? 1 : 1.4142f);
}

struct StandInSlot {
  std::uint32_t node, root;  ///< Lines of the block. A free slot has zeros.
  /// It has a simplified surface. A path that went on from there could be behind the fine one, and let light in.
  std::uint32_t is_for_shadows;
};

/// A hash table, with linear probing.
struct StandInTable {
  std::uint32_t slots_line = 0;
  std::uint32_t slot_count = 0;  ///< 0 if there are none.

  /// That of the node at `line`, or else the free one where it would be.
  template <class Slot>
  MOTU_FN Slot& find(Slot* slots, std::uint32_t line) const {
    const std::uint32_t hash = line * 0x9e3779b1u;
    auto i = static_cast<std::uint32_t>(std::uint64_t{hash} * slot_count >> 32);
    while (slots[i].node != line && slots[i].node != 0) i = i + 1 == slot_count ? 0 : i + 1;
    return slots[i];
  }
};

}  // namespace motu
