#include "scene/instance_leaves.h"

#include <tbb/parallel_for.h>

#include <optional>
#include <queue>
#include <unordered_map>

#include "bvh/silhouette.h"
#include "bvh/tree.h"
#include "scene/frames.h"

namespace motu {
namespace {

/// A subtree of an instanced object.
struct Part {
  const std::byte* object;
  Ref start;
  Box box;
  std::uint32_t first_child = 0;  ///< Once it has been opened.
  std::size_t uses = 0;
  std::optional<Silhouette> silhouette;
  float appeal = appeal_of_opening();

  const Node* node() const {
    return kind_of(start) == Kind::node ? reinterpret_cast<const Node*>(object + byte_offset(start)) : nullptr;
  }

  /// Positive unless the children overlap so much that a ray would enter several where it entered the whole once.
  float appeal_of_opening() const {
    if (!node() || !(box.area() > 0)) return 0;
    float children = 0;
    for (int i = 0; i < node()->count; ++i) children += child_box(*node(), i).area();
    return (1.6f - children / box.area()) / static_cast<float>(node()->count);
  }
};

/// One part of one instance.
struct Piece {
  std::uint32_t instance, part;
};

float area_in_parent(const Part& part, const Transform& transform) {
  const Bounds bounds =
      Bounds{to_vec3(part.box.lower).as<double>(), to_vec3(part.box.upper).as<double>()}.under({transform.linear});
  return Box{Float4{}, to_float4((bounds.upper - bounds.lower).as<float>())}.area();
}

/// Replaces the largest pieces by their children, while the allowance of extra leaves lasts.
void open_largest(const DraftObject& parent, bool is_world, std::vector<Part>& parts, std::vector<Piece>& pieces) {
  const auto area_of = [&](const Piece& piece) {
    return parts[piece.part].appeal * area_in_parent(parts[piece.part], parent.instances[piece.instance].transform);
  };
  std::vector<std::pair<float, std::uint32_t>> areas(pieces.size());
  tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t i) { areas[i] = {area_of(pieces[i]), i}; });
  // The share is what 80 bytes an instance leave room for. If the world has few, all may be opened.
  auto spare = static_cast<std::int64_t>(pieces.size() / 28 +
                                         (is_world ? std::min<std::size_t>(node_width * pieces.size(), 1000) : 0));
  std::priority_queue largest(std::less<>(), std::move(areas));
  while (spare > 0 && !largest.empty() && largest.top().first > 0) {
    const std::uint32_t index = largest.top().second;
    largest.pop();
    const Piece whole = pieces[index];
    const Node* node = parts[whole.part].node();  // Only nodes have any appeal.
    if (parts[whole.part].first_child == 0) {
      parts[whole.part].first_child = static_cast<std::uint32_t>(parts.size());
      for (int i = 0; i < node->count; ++i) {
        parts.push_back({parts[whole.part].object, node->child_ref(parts[whole.part].start, i), child_box(*node, i)});
      }
    }
    for (std::uint32_t i = 0; i < node->count; ++i) {
      const auto place = i == 0 ? index : static_cast<std::uint32_t>(pieces.size());
      if (i > 0) pieces.emplace_back();
      pieces[place] = {whole.instance, parts[whole.part].first_child + i};
      largest.emplace(area_of(pieces[place]), place);
    }
    spare -= node->count - 1;
  }
}

}  // namespace

Box placed_box(const Box& turned, const Placement& placement) {
  const Float4 position = to_float4(placement.coarse);
  const Float4 rounding = (abs4(position) + max4(abs4(turned.lower), abs4(turned.upper))) * 0x1p-22f;
  return {position + turned.lower - rounding, position + turned.upper + rounding};
}

InstanceLeaves::InstanceLeaves(const Drafts& drafts, const DraftObject& parent, const std::byte* block,
                               std::vector<Item>& items)
    : drafts_(drafts), parent_(parent) {
  std::vector<Part> parts;
  std::vector<Piece> pieces;
  pieces.reserve(parent.instances.size());
  std::unordered_map<std::uint32_t, std::uint32_t> root_parts;
  for (const DraftPlacement& instance : parent.instances) {
    const auto [root, is_new] = root_parts.try_emplace(instance.content, parts.size());
    const PackedObject& packed = drafts[instance.content].packed;
    if (is_new) parts.push_back({block + packed.line * line_bytes, packed.start, packed.box});
    pieces.push_back({static_cast<std::uint32_t>(pieces.size()), root->second});
  }
  open_largest(parent, &parent == &drafts.front(), parts, pieces);

  for (const Piece& piece : pieces) ++parts[piece.part].uses;
  tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) {
    parts[i].silhouette.emplace(parts[i].object, parts[i].start, parts[i].box, parts[i].uses);
  });
  leaves_.resize(pieces.size());
  const std::size_t first_item = items.size();
  items.resize(first_item + pieces.size());
  tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t i) {
    const Part& part = parts[pieces[i].part];
    leaves_[i] = {pieces[i].instance, part.start};
    const Placement placement = placement_of(parent.instances[pieces[i].instance]);
    Item& item = items[first_item + i];
    item = {.index = static_cast<std::uint32_t>(i), .kind = Kind::instance, .lines = 1};
    item.set_box(placed_box(part.silhouette.value().bounds(transform_of(placement).linear.as<float>()), placement));
  });
}

Placement InstanceLeaves::placement_of(const DraftPlacement& instance) const {
  return make_placement(instance.transform * Transform::translate(drafts_[instance.content].anchor), parent_.anchor);
}

Instance InstanceLeaves::record(std::uint32_t leaf) const {
  const auto [index, start] = leaves_[leaf];
  const DraftPlacement& instance = parent_.instances[index];
  const DraftObject& object = drafts_[instance.content];
  return {placement_of(instance), object.packed.line, start, object.local_frame ? Instance::local_frame : index};
}

}  // namespace motu
