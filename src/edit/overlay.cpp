#include "edit/overlay.h"

#include <tbb/parallel_for.h>

#include "scene/branch_tree.h"
#include "scene/frames.h"
#include "scene/instance_leaves.h"

namespace motu {
namespace {

constexpr std::size_t most_in_a_group = 128;
constexpr std::uint8_t lines_of_segment = sizeof(MovingInstance) / line_bytes;

Instance instance_of(const OverlayEntry& entry, const Transform& transform) {
  Placement placement = make_placement(transform, {0, 0, 0});
  placement.visibility = ray_kinds_of(entry.controls.visibility);
  placement.moves = entry.keys.size() > 1;
  placement.relinks = entry.controls.lit_by.has_value();
  placement.edited = true;
  return {placement, entry.object->packed.line, entry.object->packed.start};
}

std::vector<MovingInstance> segments_of(const OverlayEntry& entry) {
  const int count = static_cast<int>(entry.keys.size()) - 1;
  std::vector<MovingInstance> segments;
  for (int i = 0; i < count; ++i) {
    const MotionSegment segment(entry.keys[i], entry.keys[i + 1]);
    segments.push_back(moving_instance(segment, count, instance_of(entry, segment.halfway)));
  }
  return segments;
}

Item leaf_for(const OverlayEntry& entry, std::size_t index) {
  const std::size_t keys = entry.keys.size();
  Item leaf{.index = static_cast<std::uint32_t>(index),
            .kind = keys == 1 ? Kind::instance : Kind::tagged,
            .lines = keys == 2 ? lines_of_segment : std::uint8_t{1},
            .tag = keys == 2 ? RecordTag::moving_instance : RecordTag::segments};
  leaf.set_box(entry.sweep.halfway());
  return leaf;
}

/// The overlay's trees are written as parts of the world's, though the world itself is only read.
std::byte* world_of(const PackedScene& scene) { return const_cast<std::byte*>(scene.view.geometry.world); }

/// Cuts at medians until the parts are small enough.
template <class Entry>
void split_into_groups(std::span<Entry> entries, std::vector<std::span<Entry>>& groups) {
  if (entries.size() <= most_in_a_group) {
    if (!entries.empty()) groups.push_back(entries);
    return;
  }
  const auto centre = [](const Entry& entry) { return entry->sweep.start.lower + entry->sweep.start.upper; };
  Box centres;
  for (const Entry& entry : entries) centres.grow(centre(entry));
  const Float4 extent = centres.extent();
  const int axis = extent[0] == max3(extent) ? 0 : extent[1] == max3(extent) ? 1 : 2;
  const std::size_t half = entries.size() / 2;
  std::ranges::nth_element(entries, entries.begin() + half, {},
                           [&](const Entry& entry) { return centre(entry)[axis]; });
  split_into_groups(entries.first(half), groups);
  split_into_groups(entries.subspan(half), groups);
}

}  // namespace

void OverlayEntry::bound(const std::byte* block) {
  const PackedObject& packed = object->packed;
  for (const Transform& key : keys) {
    const Bounds placed = packed.box.empty() ? Bounds::at(key.translation) : bounds_of(packed.box).under(key);
    if (!is_placeable(key) || !in_range(placed.lower) || !in_range(placed.upper))
      throw Error(
          "the edit makes a transform nearly singular, or puts something beyond 1e12; expected less of a change");
  }
  if (!is_seen) return;
  const Silhouette silhouette(block + packed.line * line_bytes, packed.start, packed.box, 1);
  if (keys.size() > 1) {
    sweep = swept_box(silhouette, packed.box, segments_of(*this));
  } else {
    sweep.start = sweep.end = placed_box(silhouette, instance_of(*this, keys[0]).placement);
  }
}

/// Its lines hold its tree, the segments of instances with more than two keys, and an `EditRecord` for each entry.
struct Overlay::Group {
  Branch root;
  std::vector<Entry> entries;
  std::optional<EditLines> lines;
  PackedTotals totals;
  int levels = 1, stack_depth = 0;

  Group(const std::shared_ptr<const PackedScene>& scene, std::span<const Entry> members)
      : entries(members.begin(), members.end()) {
    std::vector<Item> leaves;
    std::vector<std::uint32_t> first_segments;
    std::uint32_t segment_lines = 0;
    bool any_moves = false;
    for (const Entry& entry : entries) {
      leaves.push_back(leaf_for(*entry, leaves.size()));
      first_segments.push_back(segment_lines);
      if (entry->keys.size() > 2) segment_lines += (entry->keys.size() - 1) * lines_of_segment;
      any_moves |= entry->keys.size() > 1;
      const PackedObject& packed = entry->object->packed;
      totals.add(packed.totals);
      levels = std::max(levels, 1 + packed.levels);
      stack_depth = std::max(stack_depth, packed.stack_depth);
    }
    totals.add({.has_tags = any_moves, .moves = any_moves});
    const auto sweep_of = [&](const Item& leaf) { return entries[leaf.index]->sweep; };
    const Tree tree(std::move(leaves), any_moves ? sweep_of : Tree::SweepOf());
    stack_depth += tree.stack_depth();

    const std::uint64_t record_line = tree.lines() + segment_lines;
    lines.emplace(scene, record_line + lines_for_words(entries.size() * sizeof(EditRecord) / 4));
    std::byte* const world = world_of(*scene);
    const std::uint32_t line = lines->line_from(world);
    auto* const records = reinterpret_cast<EditRecord*>(lines->data() + record_line * line_bytes);
    const Box box = tree.write(world, line, [&](const Item& leaf, std::byte* to) {
      const auto first_segment = static_cast<std::uint32_t>(line + tree.lines() + first_segments[leaf.index]);
      write_leaf(*entries[leaf.index], records[leaf.index], to, world, first_segment);
    });
    root = Branch::of_root(world, *reinterpret_cast<const Node*>(lines->data()), box);
  }

  static void write_leaf(const OverlayEntry& entry, EditRecord& record, std::byte* to, std::byte* world,
                         std::uint32_t first_segment) {
    record = entry.record;
    const auto lead_to_record = [&](Instance& instance) {
      instance.index = reinterpret_cast<std::byte*>(&record) - reinterpret_cast<std::byte*>(&instance);
    };
    if (entry.keys.size() == 1) return lead_to_record(*new (to) Instance(instance_of(entry, entry.keys[0])));
    if (entry.keys.size() > 2) {
      write_segments(to, static_cast<int>(entry.keys.size()) - 1, first_segment);
      to = world + first_segment * line_bytes;
    }
    auto* next = reinterpret_cast<MovingInstance*>(to);
    for (const MovingInstance& segment : segments_of(entry)) lead_to_record((*next++ = segment).instance);
  }

  /// How much larger its box would be with the entry.
  float growth_by(const OverlayEntry& entry) const {
    Box box = root.item.box();
    box.grow(entry.sweep.whole());
    return box.area() - root.item.box().area();
  }
};

void Overlay::list_keys(const InstancePath& path, std::vector<OverlayKey>& keys) const {
  entries_.visit_from({path, 0}, [&](const OverlayKey& key, const Entry&) {
    if (!is_within(key.first, path)) return false;
    keys.push_back(key);
    return true;
  });
}

bool Overlay::update(const std::shared_ptr<const PackedScene>& scene, Entries changes) {
  std::vector<Entry> gone, added;
  bool touches_lamps = false;
  for (auto& [key, change] : changes) {
    if (const Entry* old = entries_.find(key)) {
      touches_lamps |= (*old)->emits;
      if ((*old)->emits) lamps_.erase((*old)->record.light_link);
      if ((*old)->is_seen) gone.push_back(*old);
    }
    if (!change) {
      entries_.erase(key);
      continue;
    }
    touches_lamps |= change->emits;
    if (change->emits) change->record.light_link = next_light_link_++;
    const auto entry = std::make_shared<const OverlayEntry>(std::move(*change));
    if (entry->emits) lamps_.set(entry->record.light_link, entry);
    if (entry->is_seen) added.push_back(entry);
    entries_.set(key, entry);
  }
  if (gone.empty() && added.empty()) return touches_lamps;
  regroup(scene, gone, added);
  join_groups(scene);
  return touches_lamps;
}

void Overlay::regroup(const std::shared_ptr<const PackedScene>& scene, std::span<const Entry> gone,
                      std::span<const Entry> added) {
  std::map<std::size_t, std::vector<Entry>> changed;  // By the places of their old groups.
  if (groups_.empty() || 8 * (gone.size() + added.size()) > entries_.size()) {
    groups_.clear();
    entries_.for_each([&](const OverlayKey&, const Entry& entry) {
      if (entry->is_seen) changed[0].push_back(entry);
    });
  } else {
    const auto members = [&](auto group) -> std::vector<Entry>& {
      return changed.try_emplace(group - groups_.begin(), (*group)->entries).first->second;
    };
    for (const Entry& entry : gone) {
      const auto holds = [&](const auto& group) {
        return group->growth_by(*entry) <= 0 && std::ranges::find(group->entries, entry) != group->entries.end();
      };
      std::erase(members(std::ranges::find_if(groups_, holds)), entry);
    }
    for (const Entry& entry : added) {
      // Among those that hold it already, the smallest.
      const auto cost = [&](const auto& group) {
        return group->growth_by(*entry) + group->root.item.box().area() / 64;
      };
      members(std::ranges::min_element(groups_, {}, cost)).push_back(entry);
    }
    for (const auto& [place, entries] : changed) groups_[place] = nullptr;
    std::erase(groups_, nullptr);
  }
  std::vector<std::span<Entry>> parts;
  for (auto& [place, entries] : changed) split_into_groups(std::span(entries), parts);
  const std::size_t first = groups_.size();
  groups_.resize(first + parts.size());
  tbb::parallel_for(std::size_t{0}, parts.size(),
                    [&](std::size_t i) { groups_[first + i] = std::make_shared<const Group>(scene, parts[i]); });
}

void Overlay::join_groups(const std::shared_ptr<const PackedScene>& scene) {
  top_ = nullptr;
  if (groups_.empty()) return;
  std::byte* const world = world_of(*scene);
  std::vector<const Branch*> branches;
  branches.reserve(groups_.size() + 1);
  for (const auto& group : groups_) branches.push_back(&group->root);
  const PackedObject& imported = scene->directory.objects[0].packed;
  const Branch imported_root =
      Branch::of_root(world, *reinterpret_cast<const Node*>(world + byte_offset(imported.root)), imported.box);
  if (!imported.box.empty()) branches.push_back(&imported_root);

  const BranchTree tree(std::move(branches), false, TreeRole::whole);
  top_ = std::make_shared<const EditLines>(scene, tree.lines());
  top_stack_depth_ = tree.stack_depth();
  tree.write_over(world, top_->line_from(world));
}

void Overlay::describe(const PackedScene& scene, GeometryView& geometry) const {
  const EditView edits = geometry.edits;
  geometry = scene.view.geometry;
  geometry.edits = edits;
  if (!top_) return;
  geometry.root = make_ref(top_->line_from(geometry.world), Kind::node);
  for (const auto& group : groups_) {
    geometry.levels = std::max(geometry.levels, group->levels);
    geometry.stack_depth = std::max(geometry.stack_depth, group->stack_depth);
    geometry.has_tags |= group->totals.has_tags;
    geometry.deforms |= group->totals.deforms;
    geometry.moves |= group->totals.moves;
  }
  geometry.stack_depth += top_stack_depth_;
}

}  // namespace motu
