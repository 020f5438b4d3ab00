#include "texture/programs.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "motu/error.h"

namespace motu {

/// All of a graph's lookups use the same random numbers, and the mean of a product of two such values is not the
/// product of their means. So an operand that multiplies noise has none itself.
bool TexturePrograms::must_be_exact(const Node& node, int operand) const {
  using Op = TextureStep::Op;
  const auto is_noisy = [&](int other) { return nodes_[node.operands[other]].is_noisy; };
  if (node.step.op == Op::product) return operand == 1 && is_noisy(0);
  if (node.step.op == Op::mix) return operand == 2 && (is_noisy(0) || is_noisy(1));
  return node.step.op > Op::sum;
}

std::array<int, TextureStep::max_operands> TexturePrograms::order_of(const Node& node) const {
  std::array order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](int operand) {
    return std::pair(operand < node.operand_count ? -nodes_[node.operands[operand]].slots : 0, operand);
  });
  return order;
}

TexturePrograms::NodeId TexturePrograms::add(const TextureStep& step, std::initializer_list<NodeId> operands) {
  Node node{.step = step,
            .operand_count = static_cast<int>(operands.size()),
            .is_noisy = step.looks_up(),
            .is_solid = step.space >= 0 || step.op == TextureStep::Op::facing};
  std::ranges::copy(operands, node.operands.begin());
  const std::array order = order_of(node);
  for (int i = 0; i < node.operand_count; ++i) {
    const Node& operand = nodes_[node.operands[order[i]]];
    node.nesting = std::max(node.nesting, operand.nesting + 1);
    node.slots = std::max(node.slots, operand.slots + i);
    node.is_noisy |= operand.is_noisy && !must_be_exact(node, order[i]);
    node.is_solid |= operand.is_solid;
  }
  if (node.nesting > TextureStep::max_nesting)
    throw Error("textures nest {} deep; expected at most {}", node.nesting, TextureStep::max_nesting);
  nodes_.push_back(node);
  return static_cast<NodeId>(nodes_.size() - 1);
}

TexturePrograms::NodeId TexturePrograms::projected(NodeId id, std::int32_t space) {
  Node node = nodes_[id];
  if (node.step.op == TextureStep::Op::mix)  // Of a checker or dots.
    node.operands[2] = projected(node.operands[2], space);
  else
    node.step.space = space;
  node.is_solid = true;
  nodes_.push_back(node);
  return static_cast<NodeId>(nodes_.size() - 1);
}

class TexturePrograms::Writer {
 public:
  explicit Writer(const TexturePrograms& programs) : programs_(programs) {}

  /// Returns the number of the step that has the node's value.
  int write(NodeId id, bool exact) {
    const Node& node = programs_.nodes_[id];
    exact = exact && node.is_noisy;
    const std::int64_t key = 2 * std::int64_t{id} + (exact ? 1 : 0);
    if (const auto known = written_.find(key); known != written_.end()) return known->second;

    Line line{.step = node.step, .source_count = node.operand_count};
    line.step.exact = exact;
    for (const int i : programs_.order_of(node))
      if (i < node.operand_count) line.sources[i] = write(node.operands[i], exact || programs_.must_be_exact(node, i));
    const auto number = static_cast<int>(lines_.size());
    if (number == TextureStep::max_steps)
      throw Error("a texture is made of more than {0} textures and constants; expected at most {0}", number);
    for (int i = 0; i < line.source_count; ++i) lines_[line.sources[i]].last_reader = number;
    lines_.push_back(line);
    return written_[key] = number;
  }

  /// A value holds its slot until its last reader, which may put its own result there.
  std::vector<TextureStep> with_slots() const {
    static_assert(TextureStep::max_slots == 64);
    std::uint64_t taken = 0;
    std::vector<TextureStep> steps;
    steps.reserve(lines_.size());
    for (const Line& line : lines_) {
      TextureStep step = line.step;
      for (int i = 0; i < line.source_count; ++i) {
        step.operands[i] = steps[line.sources[i]].result;
        if (lines_[line.sources[i]].last_reader == std::ssize(steps)) taken &= ~(std::uint64_t{1} << step.operands[i]);
      }
      step.result = static_cast<std::uint8_t>(std::countr_one(taken));
      if (step.result == TextureStep::max_slots)
        throw Error("a texture has more than {0} values waiting to be used again; expected at most {0}", step.result);
      taken |= std::uint64_t{1} << step.result;
      steps.push_back(step);
    }
    return steps;
  }

 private:
  struct Line {
    TextureStep step;
    std::array<int, TextureStep::max_operands> sources{};  ///< Numbers of steps.
    int source_count = 0, last_reader = -1;
  };

  const TexturePrograms& programs_;
  std::vector<Line> lines_;
  std::unordered_map<std::int64_t, int> written_;
};

std::vector<TextureStep> TexturePrograms::program_of(NodeId root) const {
  Writer writer(*this);
  writer.write(root, false);
  return writer.with_slots();
}

}  // namespace motu
