#include "scene/directory.h"

#include <tbb/parallel_for.h>

#include <atomic>

#include "scene/written_instance.h"
#include "shading/lights/light_forest.h"

namespace motu {
namespace {

/// A leaf's object in the high half, and its `Ref` in the low. No ref is 0, since a header is there.
using ListedLeaf = std::uint64_t;

/// Puts the instances below `ref` at their indices. Of one that was opened, any leaf will do.
void list_instances(const std::byte* block, const std::byte* object, Ref ref, int forks, std::span<ListedLeaf> leaves) {
  const WrittenChildren children(object, ref);
  const auto list = [&](int i) {
    const Ref child = children.ref(i);
    if (kind_of(child) == Kind::quads) return;
    const Instance* instance = WrittenInstance(object, child).instance;
    if (!instance) return list_instances(block, object, child, forks - 1, leaves);
    if (instance->index == Instance::local_frame) return;
    const auto& shown = *reinterpret_cast<const ObjectHeader*>(block + instance->object_line * line_bytes);
    std::atomic_ref(leaves[instance->index]).store(ListedLeaf{shown.id} << 32 | child, std::memory_order_relaxed);
  };
  if (forks > 0) return tbb::parallel_for(0, children.count(), list);
  for (int i = 0; i < children.count(); ++i) list(i);
}

template <class Entries>
auto* entry_with_id(const Entries& entries, std::uint32_t id) {
  const auto found = std::ranges::partition_point(entries, [&](const auto& entry) { return entry.id < id; });
  return found != entries.end() && found->id == id ? &*found : nullptr;
}

}  // namespace

PlainLight plain_light(const Light& light) {
  const auto plain = []<class Kind>(const Kind& kind) -> PlainLight {
    if constexpr (std::same_as<Kind, EnvironmentLight>) {
      return SkyLight{kind.scale,    kind.encoding,       kind.mapping, kind.world_from_light,
                      kind.controls, kind.map != nullptr, kind.nearest, kind.portal};
    } else {
      return kind;
    }
  };
  return std::visit(plain, light);
}

std::span<const Shape> Directory::shapes_of(const ObjectEntry& object, const std::byte* block) {
  if (object.shape_count == 0) return {};
  const std::byte* start = block + object.shapes_line * line_bytes;
  const std::size_t word = reinterpret_cast<const ObjectHeader*>(start)->shapes;
  return {reinterpret_cast<const Shape*>(start + 4 * word), object.shape_count};
}

std::optional<Shape> Directory::find_shape(std::uint32_t id, const std::byte* block) const {
  if (!has_shape(id)) return {};
  const Shape* found = entry_with_id(lamps, id);
  if (!found) found = entry_with_id(shapes_of(object(shape(id).object), block), id);
  return found ? std::optional(*found) : std::nullopt;
}

std::optional<Bounds> Directory::bounds_of_world_shape(std::uint32_t id) const {
  const WorldShapeEntry* found = entry_with_id(world_shapes, id);
  if (!found) return {};
  return Bounds{found->lower.as<double>(), found->upper.as<double>()};
}

std::span<const Vec2f> Directory::bake_uvs_of(std::uint32_t shape) const {
  const BakeUvEntry* found = entry_with_id(bake_uv_shapes, shape);
  return found ? std::span(bake_uvs.first + found->first, std::size_t{3} * found->triangles) : std::span<const Vec2f>();
}

void DirectoryStore::add_bake_uvs(std::uint32_t shape, std::span<const Vec2f> uvs) {
  if (uvs.empty()) return;
  bake_uv_shapes_.push_back({shape, static_cast<std::uint32_t>(uvs.size() / 3), bake_uvs_.size()});
  bake_uvs_.insert(bake_uvs_.end(), uvs.begin(), uvs.end());
}

void DirectoryStore::add_shape(const ShapeEntry& shape, const Bounds& bounds) {
  if (shape.object == 0 && !bounds.empty()) {
    const auto outward = [](const Vec3d& corner, double side) {
      return (corner + absolute(corner) * (side * 0x1p-23)).as<float>();
    };
    world_shapes_.push_back(
        {static_cast<std::uint32_t>(shapes_.size()), outward(bounds.lower, -1), outward(bounds.upper, 1)});
  }
  shapes_.push_back(shape);
}

void DirectoryStore::add_lamps(const Drafts& drafts, std::span<const std::uint32_t> order) {
  for (const std::uint32_t id : order) {
    std::ranges::copy_if(drafts[id].geometry.shapes, std::back_inserter(lamps_),
                         [](const Shape& shape) { return shape.emitter >= 0; });
  }
  // A shape that went to a local frame has left behind a copy that knows no lights.
  std::ranges::sort(lamps_, {}, [](const Shape& shape) { return std::pair(shape.id, -shape.first_light); });
  lamps_.erase(std::ranges::unique(lamps_, {}, &Shape::id).begin(), lamps_.end());
}

void DirectoryStore::add_objects(const Drafts& drafts, std::span<const std::uint32_t> own, const PackedTotals& totals,
                                 const std::byte* block) {
  std::size_t most_instances = 0;
  for (const std::uint32_t id : own) most_instances += drafts[id].numbered_instances;
  instances_.reserve(most_instances);
  std::vector<std::uint64_t> places(most_instances > 0 ? drafts[own.back()].id + 1 : 0);
  for (const std::uint32_t id : own) {
    const DraftObject& draft = drafts[id];
    const bool is_packed = draft.uses > 0 && !draft.packed.box.empty();
    const auto first_group = static_cast<std::uint32_t>(groups_.size());
    if (is_packed && draft.numbered_instances > 0) add_groups(draft, block, places);
    objects_.push_back({draft.packed, draft.anchor, draft.uses > 0, draft.shapes_line.value_or(draft.packed.line),
                        is_packed ? static_cast<std::uint32_t>(draft.counts.shapes) : 0, first_group,
                        static_cast<std::uint32_t>(groups_.size() - first_group), draft.id_stride, draft.id_count,
                        draft.light_parent, draft.light_frames, draft.bounds, draft.expanded});
    objects_.back().packed.totals.add({{}, totals.has_tags, totals.deforms, totals.moves});
  }
}

/// A counting sort by object. `places` has a zero for each, before and after.
void DirectoryStore::add_groups(const DraftObject& parent, const std::byte* block, std::vector<std::uint64_t>& places) {
  std::vector<ListedLeaf> leaves(parent.numbered_instances);
  list_instances(block, block + parent.packed.line * line_bytes, parent.packed.root, leaves.size() > 1 << 14 ? 3 : 0,
                 leaves);
  const std::size_t first_group = groups_.size();
  for (std::uint32_t index = 0; index < leaves.size(); ++index) {
    if (leaves[index] == 0) continue;
    const auto object = static_cast<std::uint32_t>(leaves[index] >> 32);
    if (places[object] == 0) {
      groups_.push_back({.object = object, .first_index = index});
      places[object] = groups_.size();
    }
    GroupEntry& group = groups_[places[object] - 1];
    ++group.count;
    group.last_index = index;
  }
  const std::span groups = std::span(groups_).subspan(first_group);
  std::ranges::sort(groups, {}, &GroupEntry::object);
  std::uint64_t end = instances_.size();
  for (GroupEntry& group : groups) places[group.object] = group.first = std::exchange(end, end + group.count);
  instances_.resize(end);
  for (const ListedLeaf leaf : leaves)
    if (leaf != 0) instances_[places[leaf >> 32]++] = static_cast<Ref>(leaf);
  for (const GroupEntry& group : groups) places[group.object] = 0;
}

std::size_t DirectoryStore::bytes() const {
  return bytes_in(objects_, groups_, instances_, shapes_, world_shapes_, lamps_, materials_, lights_, bake_uv_shapes_,
                  bake_uvs_);
}

}  // namespace motu
