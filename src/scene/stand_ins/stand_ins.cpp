#include "scene/stand_ins/stand_ins.h"

#include <tbb/parallel_for.h>

#include <map>
#include <ranges>

#include "scene/stand_ins/coarsen.h"
#include "scene/stand_ins/leaf_reader.h"
#include "scene/stand_ins/written_pieces.h"

namespace motu {
namespace stand_in {
namespace {

/// Of the bytes below a node: for its own stand-in, which leaves room for those above it; and for all of them.
constexpr double own_share = 0.16, whole_share = 0.245;
constexpr std::size_t slots_for_each = 2;
/// Where more than these remain, no stand-in further up would be worth its memory.
constexpr std::size_t most_pieces = 1 << 14;

struct Made {
  std::size_t node_offset;  ///< Of its `Node`, in bytes from the object's start.
  int grade;
  bool is_for_shadows;
  WrittenPieces tree;
};

struct Subtree {
  Pieces pieces;
  bool is_given_up = false, has_exact = false;
  double fine_bytes = sizeof(Node), coarse_bytes = 0;
  std::vector<Made> made;

  void add(Subtree&& child) {
    pieces.list.insert(pieces.list.end(), child.pieces.list.begin(), child.pieces.list.end());
    pieces.thinning_error = std::max(pieces.thinning_error, child.pieces.thinning_error);
    pieces.surface_error = std::max(pieces.surface_error, child.pieces.surface_error);
    pieces.motion = std::max(pieces.motion, child.pieces.motion);
    is_given_up |= child.is_given_up;
    has_exact |= child.has_exact;
    fine_bytes += child.fine_bytes;
    coarse_bytes += child.coarse_bytes;
    std::ranges::move(child.made, std::back_inserter(made));
  }
};

/// Goes up one object's tree. Each node coarsens what its children have left.
class ObjectCoarsener {
 public:
  ObjectCoarsener(const std::byte* object, Ref root, const ObjectRoles& roles)
      : object_(object), reader_(object, root, roles) {}

  const LeafReader& reader() const { return reader_; }

  Subtree visit(Ref node, int depth = 0) const {
    const WrittenChildren children(object_, node);
    Subtree all;
    Box box;
    std::vector<Ref> inner;
    for (int i = 0; i < children.count(); ++i) {
      box.grow(children.box(i));
      if (WrittenChildren(object_, children.ref(i)).count() > 0) {
        inner.push_back(children.ref(i));
      } else {
        all.fine_bytes += static_cast<double>(reader_.read(children.ref(i), children.box(i), all.pieces));
      }
    }
    all.has_exact = std::ranges::count(all.pieces.list, Piece::Role::exact, &Piece::role) > 0;
    std::vector<Subtree> below(inner.size());
    const auto visit_inner = [&](std::size_t i) { below[i] = visit(inner[i], depth + 1); };
    if (constexpr int parallel_levels = 4; depth < parallel_levels) {
      tbb::parallel_for(std::size_t{0}, inner.size(), visit_inner);
    } else {
      for (std::size_t i = 0; i < inner.size(); ++i) visit_inner(i);
    }
    for (Subtree& child : below) all.add(std::move(child));

    all.is_given_up |= all.pieces.list.size() > most_pieces;
    if (all.is_given_up) all.pieces.list = std::vector<Piece>();
    const bool is_thinned = thin(all.pieces, box), is_simplified = simplify(all.pieces, box);
    if (is_thinned || is_simplified) offer(node, box, all);
    return all;
  }

 private:
  /// Makes the node a stand-in, if that is small and close enough.
  void offer(Ref node, const Box& box, Subtree& all) const {
    const Pieces& pieces = all.pieces;
    const double budget = std::min(own_share * all.fine_bytes, whole_share * all.fine_bytes - all.coarse_bytes);
    constexpr double least_piece_bytes = 24;
    const std::size_t offset = byte_offset(node) + (kind_of(node) == Kind::node ? 0 : offsetof(MovingNode, node));
    const float step = max3(grid_step(*reinterpret_cast<const Node*>(object_ + offset)));
    const float coarsest = stand_in_steps(coarsest_stand_in) * step;
    float error = std::max(pieces.thinning_error, pieces.surface_error) + pieces.motion;
    if (pieces.list.empty() || static_cast<double>(pieces.list.size()) * least_piece_bytes > budget || error > coarsest)
      return;

    WrittenPieces tree(pieces.list, box, reader_.shapes());
    const auto bytes = static_cast<double>(tree.lines() * line_bytes + slots_for_each * sizeof(StandInSlot));
    error = std::max(error, tree.overhang());
    if (bytes > budget || error > coarsest) return;
    int grade = 1;
    while (stand_in_steps(grade) * step < error) ++grade;
    all.coarse_bytes += bytes;
    all.made.push_back({offset, grade, pieces.surface_error > 0, std::move(tree)});
  }

  const std::byte* object_;
  LeafReader reader_;
};

void append(const Made& made, std::uint32_t object_line, Block& block, std::vector<StandInSlot>& slots) {
  // A leaf counts the way to its attributes from its object's start.
  if (block.size() / line_bytes + made.tree.lines() - object_line > max_object_lines) return;
  std::byte* object = block.data() + object_line * line_bytes;
  const std::uint32_t line = block.append(made.tree.lines());
  made.tree.copy_to(object, line - object_line);
  reinterpret_cast<Node*>(object + made.node_offset)->stand_in = made.grade;
  slots.push_back({object_line + static_cast<std::uint32_t>(made.node_offset / line_bytes), line, made.is_for_shadows});
}

void append_table(std::span<const StandInSlot> slots, Block& block, StandInTable& table) {
  table.slot_count = static_cast<std::uint32_t>(slots_for_each * slots.size());
  table.slots_line = block.append((table.slot_count * sizeof(StandInSlot) + line_bytes - 1) / line_bytes);
  auto* written = reinterpret_cast<StandInSlot*>(block.data() + table.slots_line * line_bytes);
  for (const StandInSlot& slot : slots) table.find(written, slot.node) = slot;
}

}  // namespace
}  // namespace stand_in

StandIns add_stand_ins(const Drafts& drafts, Block& block) {
  using namespace stand_in;
  std::map<int, std::vector<const PackedObject*>> by_height;
  for (const DraftObject& object : drafts)
    if (!object.packed.box.empty()) by_height[object.packed.levels].push_back(&object.packed);

  const std::size_t first_byte = block.size();
  StandIns all;
  ObjectRoles roles;
  std::vector<StandInSlot> slots;
  for (const auto& objects : by_height | std::views::values) {
    std::vector<std::pair<Piece::Role, std::vector<Made>>> results(objects.size());
    tbb::parallel_for(std::size_t{0}, objects.size(), [&](std::size_t i) {
      const ObjectCoarsener coarsener(block.data() + objects[i]->line * line_bytes, objects[i]->root, roles);
      Subtree whole = coarsener.visit(objects[i]->root);
      const bool is_exact = whole.has_exact || std::isinf(whole.pieces.motion);
      results[i] = {is_exact ? Piece::Role::exact : coarsener.reader().role(), std::move(whole.made)};
    });
    for (std::size_t i = 0; i < objects.size(); ++i) {
      roles[objects[i]->line] = results[i].first;
      for (const Made& made : std::exchange(results[i].second, {})) {
        append(made, objects[i]->line, block, slots);
        all.stack_depth = std::max(all.stack_depth, made.tree.stack_depth());
      }
    }
  }
  if (slots.empty()) return {};
  append_table(slots, block, all.table);
  all.bytes = block.size() - first_byte;
  return all;
}

}  // namespace motu
