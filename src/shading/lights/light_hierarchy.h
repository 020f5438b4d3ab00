#pragma once
#include <functional>
#include <span>
#include <vector>

#include "base/array_view.h"
#include "packed/edit_records.h"
#include "packed/light_records.h"
#include "shading/lights/light_cluster.h"

namespace motu {

/// An object with lights of its own, at one place in the expanded hierarchy.
struct LightPlacement {
  Vec3d origin;
  std::int32_t object, frame;
  bool hittable;
  LightCluster bounds;  ///< In the world, over all time.
};

/// The objects and instances that lead to emitting shapes.
class LightHierarchy {
  struct Parent;
  struct Child;
  struct Mover;

 public:
  /// Placements and the moving instances around them, in the expanded hierarchy.
  static constexpr double max_frames = 1 << 22;

  /// What `expand` starts from.
  struct Sources {
    ArrayView<Parent> parents;
    ArrayView<Child> children;
    ArrayView<Mover> movers;
    std::size_t segments = 0;
  };
  /// An instance of a parent.
  struct Link {
    std::uint32_t index;  ///< Among the parent's instances.
    std::uint64_t id;     ///< In the expanded hierarchy, after its parent's.
    bool hittable;
    bool edited = false;  ///< It has an `EditRecord`, and so is never hidden.
  };

  LightHierarchy() = default;
  /// A copy of one that was expanded, whose world can be given more instances.
  LightHierarchy(const LightTable& table, const Sources& sources);

  /// Children come before their parents, and the world last. `object` numbers its own lights, or is 0 if it has none or
  /// is the world. Returns what `add_instance` takes as `content`.
  std::int32_t add_parent(std::int32_t object);
  /// The same for an object that will get no instances, at any time.
  std::int32_t add_leaf(std::int32_t object);
  /// To the last that `add_parent` added, in the order of `index`.
  void add_instance(const Link& link, std::int32_t content, std::span<const Transform> keys);
  /// The one that `add_instance` adds to, and that `expand` takes for the world.
  std::int32_t open_parent() const { return open_parent_; }
  /// Goes back to a parent that is no other's content.
  void reopen(std::int32_t parent);

  /// Visits the placements in the order in which `light_placement` counts them. `objects` bounds each object's lights.
  /// The world's instances are relative to `anchor`. A placement that `edits` hide has no flux.
  void expand(const Vec3d& anchor, std::span<const LightCluster> objects, const EditView& edits,
              const std::function<void(const LightPlacement&)>& visit);

  /// Sets the members that say where placements are.
  void describe(LightTable& table) const;
  std::size_t bytes() const;
  std::size_t source_bytes() const;
  void visit_arrays(LightTable& table, auto& visit) const {
    visit(table.frames, frames_);
    visit(table.segments, segments_);
    visit(table.links, links_);
  }
  Sources sources() const { return {parents_, children_, movers_, segments_.size()}; }
  void visit_arrays(Sources& sources, auto& visit) const {
    visit(sources.parents.first, parents_);
    visit(sources.children.first, children_);
    visit(sources.movers.first, movers_);
  }

 private:
  /// A transform that changes: each of its entries stays within the slack of that of `middle`.
  struct Sweep {
    Transform middle, slack{Matrix3<double>{} * 0.};

    Sweep operator*(const Sweep& first) const;
    Bounds of(const Bounds& bounds) const;
    bool turns() const { return slack.linear != Matrix3<double>{} * 0.; }
  };
  struct Parent {
    std::int32_t object, placements;
    LightLinks links;
  };
  struct Child {
    Transform transform;  ///< At the first key.
    std::int32_t content, mover;
    Link link;
  };
  struct Mover {
    Sweep sweep;
    std::int32_t first_segment, segment_count;
    double drift, travel;  ///< What its own rounding errors are, and the length that they act on.
  };
  struct Way;
  struct Visitor;

  Mover add_segments(std::span<const Transform> keys);
  std::int32_t add_frame(const Way& way, const Transform& fixed);
  Way enter(Way way, const Child& child);
  void walk(const Parent& parent, const Way& way, const Visitor& visitor);

  std::vector<Parent> parents_;
  std::vector<Child> children_;  ///< One for each link.
  std::vector<Mover> movers_;
  std::vector<LightLinkRecord> links_;
  std::vector<LightFrameRecord> frames_;
  std::vector<LightSegmentRecord> segments_;
  std::int32_t open_parent_ = -1;
};

}  // namespace motu
