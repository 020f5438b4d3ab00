#pragma once
#include <array>
#include <vector>

#include "packed/texture_records.h"

namespace motu {

/// Steps and what they read: a graph without cycles, from any node of which a flat program can be made.
class TexturePrograms {
 public:
  using NodeId = std::int32_t;

  /// `step` has no slots yet. A lookup has no operands.
  NodeId add(const TextureStep& step, std::initializer_list<NodeId> operands = {});
  /// A copy of `node` in which the uvs that it reads itself come from `space`.
  NodeId projected(NodeId node, std::int32_t space);

  /// Whether it needs `TexturePoint::world`.
  bool is_solid(NodeId node) const { return nodes_[node].is_solid; }
  /// Works out each node once, however many read it, and leaves `root` last. Throws `Error` past a limit.
  std::vector<TextureStep> program_of(NodeId root) const;

 private:
  struct Node {
    TextureStep step;
    std::array<NodeId, TextureStep::max_operands> operands{};
    int operand_count = 0;
    int nesting = 0;
    int slots = 1;          ///< That it would take if nothing were shared (Sethi and Ullman 1970).
    bool is_noisy = false;  ///< Unless it is asked to be exact, its value is right only on average.
    bool is_solid = false;
  };
  class Writer;

  bool must_be_exact(const Node& node, int operand) const;
  /// The places of its operands, with those first that take most slots.
  std::array<int, TextureStep::max_operands> order_of(const Node& node) const;

  std::vector<Node> nodes_;
};

}  // namespace motu
