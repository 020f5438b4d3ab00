// The instances that edits lay over the imported world.
#pragma once
#include <map>

#include "bvh/tree.h"
#include "edit/content.h"

namespace motu {

/// One instance of the overlay. It is always in the world, however deep what it stands for.
struct OverlayEntry {
  ObjectId shown;  ///< Unless it has `content`.
  const ObjectEntry* object;
  std::shared_ptr<const Content> content;  ///< Holds `object`, unless that was imported or assembled.
  std::vector<Transform> keys;             ///< From the object's stored coordinates to the world's.
  EditRecord record;
  InstanceControls controls;
  bool emits;
  bool is_seen;  ///< If not, it is there only for its lights.
  Sweep sweep;   ///< Set by `bound`.

  /// Throws `Error` if it is out of range.
  void bound(const std::byte* block);
};

/// An instance by its path, or with 1 + a shape's id, that shape at that place.
using OverlayKey = std::pair<InstancePath, std::uint64_t>;

/// A tree over the entries, which joins the imported world's under a new root. The entries are in groups of about a
/// hundred neighbours, each with a tree of its own, so that a change builds one small tree and the one over the groups.
/// Copies share what has not changed.
class Overlay {
 public:
  using Entries = std::map<OverlayKey, std::optional<OverlayEntry>>;

  /// Those at or within `path`.
  void list_keys(const InstancePath& path, std::vector<OverlayKey>& keys) const;
  /// Those that emit, by their `EditRecord::light_link`.
  const auto& lamps() const { return lamps_; }

  /// Adds, replaces or removes bounded entries. Returns whether any of them emits or emitted.
  bool update(const std::shared_ptr<const PackedScene>& scene, Entries changes);
  /// Sets all but `edits`. Valid while this or an unchanged copy lives.
  void describe(const PackedScene& scene, GeometryView& geometry) const;

 private:
  using Entry = std::shared_ptr<const OverlayEntry>;
  struct Group;

  void regroup(const std::shared_ptr<const PackedScene>& scene, std::span<const Entry> gone,
               std::span<const Entry> added);
  void join_groups(const std::shared_ptr<const PackedScene>& scene);

  SharedMap<OverlayKey, Entry> entries_;
  SharedMap<std::uint32_t, Entry> lamps_;
  std::uint32_t next_light_link_ = max_object_lines;  ///< Past the index of any imported instance.
  std::vector<std::shared_ptr<const Group>> groups_;
  std::shared_ptr<const EditLines> top_;  ///< Null if there are no groups.
  int top_stack_depth_ = 0;
};

}  // namespace motu
